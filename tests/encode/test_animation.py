"""Animations, played back by Pillow and FFmpeg."""

import io
import sys
import tracemalloc
from itertools import accumulate

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

from compositor.encode.animation import encode_animation
from compositor.encode.formats import ANIMATIONS, check_encodable
from compositor.encode.timeline import Playback
from compositor.errors import InvalidInput, Unavailable
from compositor.frame import Frame
from tests.assets.helpers import difference, noise, opened

COLORS = np.uint8([(200, 30, 40, 255), (30, 60, 200, 255), (20, 160, 70, 255), (240, 220, 30, 255)])
DOWN, ACROSS = np.mgrid[:120, :160]
GRADIENT = np.dstack([ACROSS * 1.5, DOWN * 2, 255 - (ACROSS + DOWN) * 0.8, DOWN * 0 + 255]).astype(np.uint8)


def flat(color, height=32, width=48):
    return np.full((height, width, 4), color, np.uint8)


def encoded(frames, format, seconds=0.1, **options):
    return b"".join(
        encode_animation(zip(frames, np.broadcast_to(seconds, len(frames)), strict=True), format, **options)
    )


def played(data):
    """The frames, and the second at which each ends."""
    if data[4:12] == b"ftypisom" or data.startswith(b"\x1aE"):
        with av.open(io.BytesIO(data)) as file:
            frames = list(file.decode(video=0))
            ends = [*(frame.time for frame in frames[1:]), file.duration / 1e6]
            return np.array([frame.to_ndarray(format="rgba") for frame in frames]), ends
    shots = [
        (frame.convert("RGBA"), frame.info["duration"])
        for frame in ImageSequence.Iterator(Image.open(io.BytesIO(data)))
    ]
    return np.array([image for image, _ in shots]), list(accumulate(delay / 1000 for _, delay in shots))


@pytest.mark.parametrize("format", ANIMATIONS)
def test_colours_and_uneven_times_come_back(format):
    frames, ends = played(encoded([flat(color) for color in COLORS], format, [0.1, 0.25, 0.04, 0.5]))
    assert difference(frames, COLORS[:, None, None]) <= 4
    assert ends == pytest.approx([0.1, 0.35, 0.39, 0.89], abs=0.001)


@pytest.mark.parametrize("fps", [24, 30, 60, 200])
@pytest.mark.parametrize("format", ANIMATIONS)
def test_rounding_does_not_add_up(format, fps):
    _, ends = played(encoded([flat((level, 0, 0, 255), 16, 16) for level in range(fps)], format, 1 / fps))
    assert 0.999 < ends[-1] < 1.021, (
        "only the last frame may be drawn out, to the shortest that browsers play"
    )
    assert min(np.diff(ends)) > {"gif": 0.019, "webp": 0.0105}.get(format, 0), "browsers would slow it down"
    assert len(ends) == fps or (fps > 50 and format in ("gif", "webp"))


@pytest.mark.parametrize("plays", [0, 1, 3])
@pytest.mark.parametrize("format", ["gif", "webp", "avif"])
def test_the_number_of_plays(format, plays):
    library, source = opened(encoded([flat(color) for color in COLORS], format, playback=Playback(plays)))
    assert library.timing(source).plays == plays


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("format", ["gif", "webp"])
def test_seeded_drawings_with_clear_parts_are_exact_at_full_quality(format, seed):
    random, frames = np.random.default_rng(seed), [flat(0, 41, 53)]
    for _ in range(12):
        (top, left), frame = random.integers(0, 40, 2), frames[-1].copy()
        frame[top : top + 15, left : left + 20] = random.choice([0, 1, 1]) * np.append(
            random.integers(0, 256, 3), 255
        )
        frames.append(frame)
    data = encoded(frames, format, quality=100)
    shown, ends = played(data)
    library, source = opened(data)
    for index, frame in enumerate(frames):
        ours = library.pixels(library.frame(source, library.timing(source).index_at(index / 10)), (53, 41))
        for pixels in shown[np.searchsorted(ends, index / 10 + 0.05)], ours:
            assert np.array_equal(pixels * (pixels[..., 3:] > 0), frame)


@pytest.mark.parametrize("format", ["webp", "avif"])
def test_translucency_that_begins_later_is_kept(format):
    frames, _ = played(encoded([flat(COLORS[0]), flat((30, 60, 200, 100))], format))
    assert difference(frames[:, 9, 9, 3], [255, 100]) <= 2


def test_an_avif_animation_has_the_range_that_chromium_assumes():
    assert b"nclx\0\1\0\x0d\0\6\0" in encoded([flat(color) for color in COLORS], "avif")


def test_a_gif_holds_noise():
    pixels = noise(200, 300, 4) | np.uint8([0, 0, 0, 255])
    (shown,), _ = played(Frame(pixels).encode("gif"))
    assert np.abs(shown.astype(int) - pixels).mean() < 12


def test_what_stands_still_in_a_gif_never_changes():
    frames = np.repeat(GRADIENT[None], 20, 0)
    for index, frame in enumerate(frames):  # New colours all the time, so that the palette is renewed.
        frame[40:70, 5 * index : 5 * index + 30, :3] = (
            noise(30, 30, 3, seed=index) // 4 + noise(3, seed=index) // 2
        )
    data = encoded(frames, "gif")
    shown, _ = played(data)
    untouched = (frames == frames[0]).all((0, 3))
    assert (shown[:, untouched] == shown[0, untouched]).all()
    assert np.abs(shown.astype(int) - frames)[..., :3].mean() < 5
    assert len(data) < 5 * len(Frame(frames[0]).encode("gif"))


def test_a_gif_s_palette_is_as_good_as_median_cut_and_keeps_flat_colours(corpus):
    for path in corpus.glob("photos/*/*.jpg"):
        image = Image.open(path)
        image.draft(None, (400, 300))
        pixels = np.array(image.resize((400, 300)).convert("RGBA"))
        pixels[:50, :, :3], pixels[100:103, 100:103, :3] = 255, (0, 255, 0)
        (ours,), _ = played(Frame(pixels).encode("gif"))
        theirs = np.asarray(Image.fromarray(pixels[..., :3]).quantize(255).convert("RGBA"))
        assert ((ours - pixels.astype(int)) ** 2).mean() < ((theirs - pixels.astype(int)) ** 2).mean()
        assert (ours[:50] == 255).all()
        assert difference(ours[101, 101], (0, 255, 0, 255)) <= 4


def test_a_gif_takes_up_a_small_thing_of_a_new_colour():
    frames = [np.roll(GRADIENT, shift, 1) for shift in range(3)]
    frames[2][50:53, 50:53] = 255
    assert difference(played(encoded(frames, "gif"))[0][2, 51, 51], 255) <= 4


@pytest.mark.parametrize("format", ANIMATIONS)
def test_a_lower_quality_is_smaller(format):
    frames = [
        np.roll(GRADIENT, shift, 1) // 2 + noise(120, 160, 4) // 8 | COLORS[0] & (0, 0, 0, 255)
        for shift in range(3)
    ]
    frames = np.uint8(frames)
    assert len(encoded(frames, format, quality=20)) < 0.8 * len(encoded(frames, format, quality=95))


@pytest.mark.parametrize("format", ["mp4", "webm"])
def test_video_is_on_white_with_even_sides_and_says_its_colour(format):
    data = encoded([flat((0, 0, 0, 0), 31, 45)] * 2, format)
    assert played(data)[0].shape == (2, 32, 46, 4)
    assert difference(played(data)[0], 255) <= 2
    with av.open(io.BytesIO(data)) as file:
        context = file.streams.video[0].codec_context
        assert (context.pix_fmt, context.colorspace, context.color_primaries) == ("yuv420p", 1, 1)
    assert format != "mp4" or data.index(b"moov") < data.index(b"mdat")
    assert data == encoded([flat((0, 0, 0, 0), 31, 45)] * 2, format)


@pytest.mark.parametrize("format", ANIMATIONS)
def test_frames_are_not_gathered(format):
    def peak(count):
        tracemalloc.start()
        frames = ((flat((index % 256, 0, 0, 255), 128, 128), 0.04) for index in range(count))
        sum(map(len, encode_animation(frames, format)))
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(200) < peak(20) + 20 * 128 * 128 * 4


@pytest.mark.parametrize("format", ANIMATIONS)
def test_one_frame_or_all_alike(format):
    for count in 1, 3:
        data = encoded([flat(COLORS[0])] * count, format)
        assert difference(played(data)[0], COLORS[0]) <= 4


def test_what_is_not_an_animation_is_refused():
    for frames, format, cause in [
        ([], "gif", "at least one frame"),
        ([flat(0)], "png", "needs one of gif"),
        ([flat(0), flat(0, 8, 8)], "gif", "of one size"),
        ([np.zeros((4, 4), np.float32)], "gif", "ids and depth"),
        ([flat(0, 1, 9000)], "mp4", "at most 8,192"),
    ]:
        with pytest.raises(InvalidInput, match=cause):
            encoded(frames, format)


def test_video_without_its_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    monkeypatch.delitem(sys.modules, "compositor.encode.video", raising=False)
    with pytest.raises(Unavailable, match=r"\[video\]"):
        check_encodable("mp4", (16, 16))
