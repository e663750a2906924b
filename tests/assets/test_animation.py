import io
import struct

import numpy as np
import pytest
from PIL import Image, ImageSequence

from compositor.assets.formats import gif
from compositor.errors import DamagedFile, LimitExceeded
from tests.assets.helpers import difference, opened, saved

FORMATS = ["GIF", "PNG", "WEBP", "AVIF"]
COLORS = [(255, 0, 0, 255), (0, 0, 255, 255), (0, 128, 0, 255), (255, 255, 0, 255)]


def animation(frames, format, **options):
    first, *others = (Image.fromarray(frame) for frame in frames)
    return saved(
        first, format, save_all=True, append_images=others, **{"duration": 100, "lossless": True} | options
    )


def moving(count=4, background=(0, 0, 0, 0)):
    frames = np.full((count, 16, 8 * count, 4), background, np.uint8)
    for index, frame in enumerate(frames):
        frame[4:12, 8 * index : 8 * index + 8] = COLORS[index % 4]
    return frames


def frame_at(library, source, seconds):
    return library.frame(source, library.timing(source).index_at(seconds))


def shown(library, source, seconds):
    return library.pixels(frame_at(library, source, seconds), library.describe(source)[:2])


def played(data):
    library, source = opened(data)
    return np.array([shown(library, source, start) for start in (0, *library.timing(source).ends[:-1])])


def premultiplied(pixels):
    return np.concatenate([pixels[..., :3] * (pixels[..., 3:] / 255), pixels[..., 3:]], -1)


@pytest.mark.parametrize("format", FORMATS)
def test_frames_come_at_their_times(format):
    frames = np.uint8(COLORS)[:, None, None].repeat(16, 1).repeat(16, 2)
    library, source = opened(animation(frames, format, duration=[100, 200, 50, 400], loop=0))
    assert library.timing(source).ends == pytest.approx((0.1, 0.3, 0.35, 0.75))
    for seconds, index in (0.099, 0), (0.1, 1), (0.1 + 0.2, 2), (0.7, 3), (0.75, 0), (750.32, 2), (0.2, 1):
        assert difference(shown(library, source, seconds), COLORS[index]) <= 3
    assert frame_at(library, source, 0.05) is source
    assert (
        frame_at(library, source, 0.1).id
        == frame_at(library, source, 0.29).id
        != frame_at(library, source, 0.3).id
    )


@pytest.mark.parametrize(
    ("format", "options", "plays"),
    [("GIF", {}, 1), ("GIF", {"loop": 2}, 3), ("PNG", {"loop": 2}, 2), ("WEBP", {"loop": 2}, 2)],
)
def test_the_last_frame_stays_after_the_last_play(format, options, plays):
    library, source = opened(animation(moving(), format, **options))
    timing = library.timing(source)
    assert timing.plays == plays
    assert [timing.index_at(0.4 * plays + seconds) for seconds in (-0.35, 0, 99)] == [0, 3, 3]


def test_an_avif_s_edit_list_says_how_often_it_plays():
    data = animation(moving(), "AVIF")
    flags, duration = data.index(b"elst") + 7, data.index(b"tkhd") + 32
    once, thrice = (
        data[:flags] + b"\0" + data[flags + 1 :],
        data[:duration] + struct.pack(">Q", 1200) + data[duration + 8 :],
    )
    assert [library.timing(source).plays for library, source in map(opened, (data, once, thrice))] == [
        0,
        1,
        3,
    ]


def test_a_delay_of_nothing_is_a_tenth_of_a_second():
    library, source = opened(animation(moving(), "GIF", duration=[0, 10, 20, 0]))
    assert library.timing(source).ends == pytest.approx((0.1, 0.2, 0.22, 0.32))


@pytest.mark.parametrize("format", ["GIF", "PNG"])
def test_disposal(format):
    # Frames that each hold only their own square: keep it, clear it, restore what was before it.
    options = {"disposal": [1, 2, 3, 1]} if format == "GIF" else {"disposal": [0, 1, 2, 0], "blend": 1}
    squares = played(animation(moving(), format, **options))[:, 8, 4::8, 3] // 255
    assert squares[[0, 2, 3], 1:].tolist() == [[0, 0, 0], [0, 1, 0], [0, 0, 1]]
    assert squares[1].tolist() == [1, 1, 0, 0]


def test_a_png_s_translucent_frames_are_laid_over_the_last():
    frames = np.uint8([[[[255, 0, 0, 128]]], [[[0, 0, 255, 128]]]])
    assert difference(played(animation(frames, "PNG", blend=1))[1], (85, 0, 170, 192)) <= 1
    assert played(animation(frames, "PNG", blend=0))[1, 0, 0].tolist() == [0, 0, 255, 128]


def test_a_png_s_stand_in_image_is_not_a_frame():
    assert np.array_equal(played(animation(moving(), "PNG", default_image=True)), moving()[1:])


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("format", ["PNG", "WEBP", "GIF"])
def test_seeded_animations_come_back(format, seed):
    random, frames = np.random.default_rng(seed), [np.zeros((30, 40, 4), np.uint8)]
    for _ in range(8):
        (top, left), frame = random.integers(0, 25, 2), frames[-1].copy()
        alpha = random.choice([0, 255, 255] if format == "GIF" else [0, 90, 255])
        frame[top : top + 12, left : left + 15] = *random.integers(0, 256, 3), alpha
        frame[0, len(frames)] = 255
        frames.append(frame)
    data = animation(frames[1:], format, **{"disposal": 2} if format == "GIF" else {})
    assert difference(premultiplied(played(data)), premultiplied(np.array(frames[1:]))) <= 1


@pytest.mark.parametrize("name", ["rotating-squares.gif", "rotating-squares.webp"])
def test_real_files_agree_with_pillow(corpus, name):
    data = (corpus / "formats/sharp" / name).read_bytes()
    expected = np.array(
        [frame.convert("RGBA") for frame in ImageSequence.Iterator(Image.open(io.BytesIO(data)))]
    )
    assert difference(premultiplied(played(data)), premultiplied(expected)) <= 1


def test_in_order_each_frame_is_decoded_once_and_few_are_kept(monkeypatch):
    decode, calls = gif._decode, []
    monkeypatch.setattr(gif, "_decode", lambda *arguments: calls.append(1) or decode(*arguments))
    library, source = opened(animation(moving(60, (9, 9, 9, 255)), "GIF", loop=0), image_cache_bytes=1 << 20)
    for index in range(60):  # As two renders would, half a play apart.
        for ahead in 0, 3:
            assert shown(library, source, index / 10 + ahead)[8, (index + 10 * ahead) % 60 * 8, 0] != 9
    assert len(calls) <= 60 + 90 + 2
    assert library.cache.bytes_used + library.transient.bytes_used < 12 * 16 * 480 * 4


def test_trim_and_key_hold_for_the_whole_animation():
    library, source = opened(animation(moving(4, (255, 255, 255, 255)), "GIF"))
    assert library.content_box(cut_out := library.keyed(source)) == (0, 4, 32, 12)
    assert np.array_equal(shown(library, cut_out, 0.25), moving()[2])


@pytest.mark.parametrize("format", ["GIF", "PNG", "WEBP"])
def test_an_animation_cut_short_is_damaged_though_its_first_frame_opens(format):
    library, source = opened(animation(moving(), format)[: -30 if format == "PNG" else -8])
    assert np.array_equal(premultiplied(library.pixels(source, (32, 16))), moving()[0])
    for call in library.timing, library.check:
        with pytest.raises(DamagedFile):
            call(source)


def test_stills_have_no_timing_and_animations_a_limit():
    for format in *FORMATS, "JPEG":
        library, source = opened(saved(moving()[0, ..., :3], format))
        assert library.timing(source) is None
        assert library.frame(source, 5) is source
    library, source = opened(animation(moving(), "GIF"), max_work=2000)
    with pytest.raises(LimitExceeded, match="2,048 pixels"):
        library.timing(source)
