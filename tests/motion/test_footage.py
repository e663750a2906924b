"""Videos and numbered stills as layers."""

import base64
import io
import random
import struct
import zipfile

import av
import numpy as np
import pytest
from PIL import Image

from compositor import (
    Client,
    Compositor,
    DamagedFile,
    InvalidInput,
    LimitExceeded,
    MissingFile,
    UnsupportedFile,
)
from compositor.cli import main
from tests.editor.driver import launched
from tests.light import exr, rgba_of
from tests.motion.clips import SIZE, clicks_in, clip, number_in, numbered_frame, shown_in, steady

FORMATS = ["mp4", "mov", "webm"]
TITLE = {"text": "Hi", "size": 20}


def uneven(seed, count=50):
    """As a phone's, which slows down in dim light."""
    return [
        0,
        *np.cumsum(random.Random(seed).choices([1 / 60, 1 / 30, 1 / 24, 1 / 12], k=count)).round(3).tolist(),
    ]


def written(compositor, folder, layers, format="mp4", **fields):
    compositor.animate({"layers": layers, **fields}, path := folder / f"out.{format}", quality=95)
    return path.read_bytes()


@pytest.mark.parametrize("format", FORMATS)
def test_any_moment_shows_its_frame_in_any_order(compositor, format):
    video, dice = clip(times := uneven(1), format), random.Random(2)
    for time in [dice.uniform(0, times[-1]) for _ in range(25)]:
        start = dice.choice([0, time / 2, time])
        frame = compositor.render({"layers": [{"image": video, "start": start}]}, time=time - start)
        assert number_in(frame.array) == np.searchsorted(times, time) - 1
    assert number_in(compositor.render({"layers": [{"image": video}]}, time=99).array) == 49


@pytest.mark.parametrize("source", FORMATS)
@pytest.mark.parametrize("format", ["mp4", "webm"])
@pytest.mark.parametrize("start", [0, 1.21])
def test_sound_and_picture_stay_in_step(compositor, tmp_path, source, format, start):
    times = uneven(3, 70)
    clicks = [times[at] for at in (5, 40, 62)]
    data = written(
        compositor, tmp_path, [{"image": clip(times, source, clicks=clicks), "start": start}, TITLE], format
    )
    first = int(np.searchsorted(times, start, "right")) - 1
    shown = shown_in(data)
    assert [number for _, number in shown] == list(range(first, 70))
    assert [time for time, _ in shown[1:]] == pytest.approx(
        [time - start for time in times[first + 1 : -1]], abs=0.002
    )
    heard = clicks_in(data)
    assert [time for time, _ in heard] == pytest.approx(
        [time - start for time in clicks if time > start], abs=0.004
    )
    assert [level for _, level in heard] == pytest.approx([0.4] * len(heard), abs=0.05)


def test_sound_that_begins_late_stays_late(compositor, tmp_path):
    video = clip(steady(45), clicks=[1.0], sound_from=0.5)
    assert clicks_in(written(compositor, tmp_path, [{"image": video}]))[0][0] == pytest.approx(1, abs=0.004)


def test_volume_and_mixing(compositor, tmp_path):
    one, other = clip(steady(30), clicks=[0.2, 0.8]), clip(steady(30), clicks=[0.5])

    def levels(*layers):
        heard = clicks_in(written(compositor, tmp_path, list(layers)))
        return heard and pytest.approx([level for _, level in heard], abs=0.04)

    assert levels({"image": one, "volume": 0.5}, {"image": other}) == [0.2, 0.4, 0.2]
    assert levels({"image": one, "blur": 5}, {"image": one}) == [0.4, 0.4]
    assert levels({"image": one, "animate": {"volume": [[0, 0], [1, 2]]}}) == [0.16, 0.64]
    assert levels({"image": one, "volume": 0}, {"image": other, "visible": False}) is None
    assert levels({"image": clip(steady(5))}) is None


def test_keyframes_take_the_videos_frame_rate(compositor, tmp_path):
    fading = TITLE | {"animate": {"opacity": [[0, 0], [0.5, 1]]}}
    for format in "mp4", "webm":
        shown = shown_in(written(compositor, tmp_path, [{"image": clip(steady(48, 24), format)}, fading]))
        assert [number for _, number in shown] == list(range(48))


def test_a_gif_of_a_video_loops(compositor, tmp_path):
    assert (
        Image.open(io.BytesIO(written(compositor, tmp_path, [{"image": clip(steady(5))}], "gif"))).info[
            "loop"
        ]
        == 0
    )


@pytest.mark.parametrize("degrees", [90, 180, -90])
def test_it_is_turned_upright(compositor, degrees):
    video = clip(steady(4), prepare=lambda _, stream: stream.set_display_rotation(degrees))
    for time, number in (0, 0), (0.11, 3):
        expected = np.rot90(numbered_frame(number), degrees // 90)
        assert (
            np.abs(
                compositor.render({"layers": [{"image": video}]}, time=time).array - expected.astype(int)
            ).mean()
            < 3
        )


@pytest.mark.parametrize(("matrix", "full"), [(1, False), (1, True), (5, False), (2, False), (9, False)])
def test_it_takes_its_matrix_and_range(compositor, matrix, full):
    color = 200, 60, 30, 255
    video = clip(steady(2), frames=[np.full((64, 96, 4), color, np.uint8)] * 2, matrix=matrix, full=full)
    assert (
        np.abs(
            compositor.render({"layers": [{"image": video}]}, time=0.04).array[9, 9] - np.array(color)
        ).max()
        <= 2
    )


@pytest.mark.parametrize(("pix_fmt", "transfer"), [("yuv420p", 1), ("yuv422p10le", 18), ("yuv444p10le", 16)])
def test_the_quick_conversion_agrees_with_ffmpegs_exact_one(compositor, pix_fmt, transfer):
    blocks = np.random.default_rng(0).integers(0, 256, (8, 12, 4), np.uint8).repeat(8, 0).repeat(8, 1)
    video = clip(steady(2), frames=[blocks] * 2, pix_fmt=pix_fmt, color_primaries=9, color_trc=transfer)
    exact, quick = (
        compositor.render({"layers": [{"image": video}]}, time=time).array[4::8, 4::8] for time in (0, 0.04)
    )
    apart = quick[..., :3].astype(int) - exact[..., :3]
    assert abs(apart.mean()) < 0.5 and np.abs(apart).mean() < 1


def test_hlg_is_toned_as_a_photo_is_and_keeps_its_light_in_floats(compositor):
    white = [np.full((64, 96, 4), 191, np.uint8)] * 2  # HLG's reference white.
    video = clip(steady(2), frames=white, matrix=9, pix_fmt="yuv420p10le", color_primaries=9, color_trc=18)
    scene = {"layers": [{"image": video}]}
    for time in 0, 0.04:
        assert np.abs(compositor.render(scene, time=time).array[9, 9, :3] - np.array(188)).max() <= 2
        assert np.allclose(compositor.render(scene, time=time, bits=32).array[9, 9], 1, atol=0.015)


@pytest.mark.parametrize("format", ["mov", "webm"])
def test_it_takes_its_alpha(compositor, format):
    (pixels := np.full((64, 96, 4), (250, 0, 0, 128), np.uint8))[:, 48:, 3] = 0
    scene = {"background": "blue", "layers": [{"image": clip(steady(20), format, [pixels] * 20)}]}
    for time in 0, 0.5:
        got = compositor.render(scene, time=time).array[30, [10, 80], :3]
        assert np.abs(got - [[125, 0, 127], [0, 0, 255]]).max() <= 3
    assert compositor.pick(scene, 10, 30, time=0.5) and not compositor.pick(scene, 80, 30, time=0.5)


def test_each_frame_is_decoded_once_and_a_late_one_from_its_key(tmp_path, monkeypatch):
    from compositor.assets.formats.video import _Video

    decoded, decode = [], _Video._decoded
    monkeypatch.setattr(
        _Video,
        "_decoded",
        lambda *args, **given: (decoded.append(1) or each for each in decode(*args, **given)),
    )
    layers = [{"image": clip(steady(240))}, TITLE]
    with Compositor(image_cache_bytes=2**20, texture_cache_bytes=2**20) as small:
        assert number_in(small.render({"layers": layers}, time=7.5).array) == 225 and len(decoded) < 20
        assert len(shown_in(written(small, tmp_path, layers))) == 240 and len(decoded) < 270
    with Compositor(max_work=SIZE[0] * SIZE[1] * 5) as tight, pytest.raises(LimitExceeded):
        tight.frames({"layers": layers[:1]})


def test_a_key_whose_picture_is_whole_only_later_is_passed_over():
    def refreshing(_, video):
        video.codec_context.options = {"crf": "8", "x264-params": "intra-refresh=1:keyint=10:scenecut=0"}

    layer = {"image": clip(steady(50), prepare=refreshing)}
    for number in 12, 21, 33, 49:
        with Compositor() as fresh:
            assert number_in(fresh.render({"layers": [layer]}, time=(number + 0.5) / 30).array) == number


def test_a_video_that_is_cut_short_is_refused(compositor, tmp_path):
    playable = written(compositor, tmp_path, [{"image": clip(steady(90), clicks=[])}])
    for data in playable, clip(steady(90)), clip(steady(90), "webm"):
        with pytest.raises(DamagedFile):
            compositor.upload(data[: len(data) * 4 // 5])


def test_the_decoder_opens_no_other_file(compositor, tmp_path):
    (target := tmp_path / "secret.mov").write_bytes(video := clip(steady(3), "mov"))

    def box(kind, body):
        return struct.pack(">I", 8 + len(body)) + kind + body

    def pointing_out(data):
        """The same boxes, but for a data reference to the file, in the place of the one to itself."""
        parts = []
        while data:
            (size,), kind = struct.unpack_from(">I", data), data[4:8]
            body, data = data[8:size], data[size:]
            if kind in (b"moov", b"trak", b"mdia", b"minf", b"dinf"):
                body = pointing_out(body)
            elif kind == b"dref":
                path = str(target).encode().ljust(200, b"\0")
                alias = bytes(130) + struct.pack(">hh", 1, 1) + bytes(16) + struct.pack(">hH", 2, 200) + path
                body = struct.pack(">II", 0, 1) + box(b"alis", bytes(4) + alias + b"\xff\xff\0\0")
            parts.append(box(kind, body))
        return b"".join(parts)

    playlist = f"ffconcat version 1.0\nfile '{target}'\n".encode()
    for data in (
        pointing_out(video),
        playlist,
        b"\0\0\0\x10ftypisom\0\0\0\0" + playlist,
        b"\x1a\x45\xdf\xa3" + playlist,
    ):
        with pytest.raises((UnsupportedFile, DamagedFile)):
            compositor.render({"layers": [{"image": data}]})


def test_it_plays_in_chromium_with_its_sound(compositor, tmp_path):
    script = """async (url) => {
      const video = Object.assign(document.createElement("video"), {src: url, muted: true, playbackRate: 2});
      await new Promise((done, fail) => { video.onended = done; video.onerror = fail; video.play(); });
      const sound = await new OfflineAudioContext(1, 1, 48000).decodeAudioData(await (await fetch(url)).arrayBuffer());
      return [video.duration, video.videoWidth, sound.getChannelData(0).findIndex((level) => level > 0.05) / 48000];
    }"""
    with launched() as browser:
        for format in "mp4", "webm":
            data = written(compositor, tmp_path, [{"image": clip(steady(30), clicks=[0.5])}, TITLE], format)
            url = f"data:video/{format};base64,{base64.b64encode(data).decode()}"
            assert browser.new_page().evaluate(script, url) == pytest.approx([1, SIZE[0], 0.5], abs=0.03)


def test_through_a_service(server, tmp_path):
    with Client(server.url) as client:
        board = client.create_scene({"layers": [{"image": clip(steady(20), clicks=[0.3])}, TITLE]})
        board.animate(path := tmp_path / "out.mp4")
        assert number_in(board.render(time=0.51).array) == 15
    assert clicks_in(path.read_bytes())[0][0] == pytest.approx(0.3, abs=0.004)


@pytest.mark.parametrize("format", FORMATS)
def test_an_exported_video_does_not_tell_where_it_was_shot(compositor, tmp_path, format):
    def place_in(data):
        with av.open(io.BytesIO(data)) as file:
            return " ".join(file.metadata.values())

    video = clip(
        steady(3), format, prepare=lambda file, _: file.metadata.update(location="+48.8584+002.2945/")
    )
    compositor.export({"layers": [{"image": video}]}, path := tmp_path / "scene.zip")
    archive = zipfile.ZipFile(path)
    assert "48.85" in place_in(video) and "48.85" not in place_in(archive.read(archive.namelist()[1]))
    assert archive.namelist()[1].endswith(format) and number_in(compositor.render(path, time=0.07).array) == 2


@pytest.fixture
def shot(tmp_path):
    for number in range(1001, 1005):
        (tmp_path / f"shot.{number}.exr").write_bytes(exr((number - 1000, 0, 0)))
    return str(tmp_path / "shot.####.exr")


def test_numbered_stills_go_in_and_come_out(compositor, tmp_path, shot):
    layer = {"image": shot, "adjust": [{"exposure": 1}]}
    compositor.animate({"fps": 24, "layers": [layer | {"start": 1 / 24}]}, tmp_path / "py.##.exr")
    main(["render", shot, "-o", str(tmp_path / "cli.####.exr")])
    reds = {path.name: rgba_of(path.read_bytes())[0, 0, 0] for path in tmp_path.glob("[pc]*.exr")}
    assert reds == {f"py.0{n}.exr": 2 * n + 2 for n in (1, 2, 3)} | {
        f"cli.000{n}.exr": n for n in (1, 2, 3, 4)
    }


def test_numbered_stills_may_be_written_beside_those_that_are_read(tmp_path, shot):
    main(["render", shot, "-o", shot])
    assert rgba_of((tmp_path / "shot.0004.exr").read_bytes())[0, 0, 0] == 4


def test_numbered_stills_are_local_and_have_no_gaps(compositor, tmp_path, shot):
    with pytest.raises(InvalidInput, match="numbered stills"):
        compositor.upload(shot)
    (tmp_path / "shot.1003.exr").unlink()
    with pytest.raises(MissingFile, match=r"shot\.1003\.exr"):
        compositor.render({"layers": [{"image": shot}]})
    (tmp_path / "shot.####.exr").write_bytes(exr((0, 1, 0)))
    assert compositor.render({"layers": [{"image": shot}]}).array[0, 0].tolist() == [0, 255, 0, 255]
