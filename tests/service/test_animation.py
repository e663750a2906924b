"""Animations and `time`, by every way in."""

import asyncio
import hashlib
import io
import json
import os
import sys
import zipfile

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

from compositor import AsyncClient, Client, Compositor, InvalidInput, LimitExceeded
from compositor.cli import main
from compositor.render import Engine
from tests.assets.helpers import noise, saved
from tests.servers import COMMAND, Server
from tests.service.test_python import session

__all__ = ["session"]

BAR = {
    "id": "bar",
    "fill": "red",
    "width": 8,
    "height": 16,
    "label": "bar",
    "animate": {"x": [[0, 0], [1, 32]]},
}
SCENE = {"width": 32, "height": 16, "background": "white", "fps": 4, "layers": [BAR]}
PLACES = [0, 8, 16, 24]


def place(image):
    """Of the bar, in a frame."""
    return next(x for x in range(0, 32, 8) if image.convert("RGB").getpixel((x + 4, 8))[1] < 100)


def places(data):
    if (data[4:8] == b"ftyp" and b"avi" not in data[8:12]) or data.startswith(b"\x1aE"):
        with av.open(io.BytesIO(data)) as video:
            return [place(frame.to_image()) for frame in video.decode(video=0)]
    return list(map(place, ImageSequence.Iterator(Image.open(io.BytesIO(data)))))


def test_animate_and_time_in_python(session, tmp_path):
    board, told = session.create_scene(SCENE), []
    session.animate(SCENE, tmp_path / "a.webp", progress=lambda *counts: told.append(counts))
    board.animate(tmp_path / "a.gif", {"bar": {"animate": {"x": [[0, 24], [1, -8]]}}})
    assert (places((tmp_path / "a.webp").read_bytes()), told[-1]) == (PLACES, (4, 4))
    assert places((tmp_path / "a.gif").read_bytes()) == PLACES[::-1]
    assert place(session.render(SCENE, time=0.5).image) == place(board.render(time=0.5).image) == 16
    assert (
        board.pick(20, 8),
        board.pick(20, 8, time=0.5).layer,
        session.pick(SCENE, 20, 8, time=0.5).layer,
    ) == (None, "bar", "bar")
    for layout in session.layout(SCENE, time=0.5), board.layout(time=0.5):
        assert layout.layers[0].corners[0] == (16, 0)
    assert board.labels(time=0.5).boxes.tolist() == [[16, 0, 24, 16]]
    with pytest.raises(InvalidInput, match="an animation needs"):
        session.animate(SCENE, tmp_path / "a.png")


def test_frames(server, tmp_path):
    async def awaited():
        async with AsyncClient(server.url) as client:
            board = await client.create_scene(SCENE)
            return [[frame async for frame in frames] for frames in (client.frames(SCENE), board.frames())]

    with Compositor(data_dir=tmp_path) as local, Client(server.url) as client:
        ways = [
            way for each in (local, client) for way in (each.frames(SCENE), each.create_scene(SCENE).frames())
        ]
        for frames in ways + asyncio.run(awaited()):
            assert [place(frame.image) for frame in frames] == PLACES


@pytest.mark.parametrize(
    ("query", "duration", "expected"),
    [
        ("format=gif", None, PLACES),
        ("format=mp4", None, PLACES),
        ("format=webm", 0.5, PLACES[:2]),
        ("format=webp", None, [0]),
        ("format=webp", 1, PLACES),
        ("format=avif", "auto", PLACES),
        ("format=webp&time=0", 1, [0]),
        ("format=gif&time=0.25", 1, [8]),
        ("format=png", 1, [0]),
    ],
)
def test_which_files_are_animations(http, query, duration, expected):
    assert (
        places(http.post(f"/v1/composite?{query}", json=SCENE | {"duration": duration}).content) == expected
    )


def test_links_variants_and_batches(server, http, tmp_path):
    scene = SCENE | {"duration": 1}
    with Client(server.url) as client, Compositor() as local:
        board = client.create_scene(scene)
        for options, expected in ({}, PLACES), ({"time": 0}, [0]):
            assert places(http.get(board.link(format="webp", **options)).content) == expected
            board.save_variants(tmp_path / "v.zip", [{}, {}], format="webp", **options)
            with zipfile.ZipFile(tmp_path / "v.zip") as archive:
                assert places(archive.read("00002.webp")) == expected
            for each, out in (client, tmp_path / "a"), (local, tmp_path / "b"):
                assert each.batch(scene, [{"bar.y": 0}], out, format="webp", **options).drawn == 1
                assert places((out / "00001.webp").read_bytes()) == expected
        with pytest.raises(LimitExceeded, match="max_blur"):
            board.link({"bar": {"animate": {"blur": [[0, 0], [1, 1000]]}}}, format="gif")
    assert http.get(f"/v1/scenes/{board.id}/timeline").json() == {
        "times": [0, 0.25, 0.5, 0.75],
        "lengths": [0.25] * 4,
        "plays": 0,
    }


@pytest.mark.parametrize("format", ["mp4", "webm"])
def test_a_video_is_served_by_range(http, format):
    stored = http.post("/v1/scenes", json=SCENE).headers["location"]
    link = http.post(f"{stored}/links", json={"format": format}).json()["path"]
    for url in link, f"{stored}/image?format={format}":
        first = http.get(url, headers={"Range": "bytes=0-1"})
        size = int(first.headers["content-range"].removeprefix("bytes 0-1/"))
        middle, end = (http.get(url, headers={"Range": f"bytes={span}"}) for span in (f"2-{size - 10}", "-9"))
        assert [each.status_code for each in (first, middle, end)] == [206] * 3
        whole = first.content + middle.content + end.content
        assert (places(whole), len(whole)) == (PLACES, size)
        assert http.get(url, headers={"Range": "bytes=5-"}).content == whole[5:]
        past = http.get(url, headers={"Range": f"bytes={size}-"})
        assert (past.status_code, past.headers["content-range"]) == (416, f"bytes */{size}")
        assert http.get(url, headers={"Range": "bytes=0-1", "If-Range": '"another"'}).status_code == 200
    http.patch(f"{stored}/layers/bar", json={"animate": None})
    assert set(places(http.get(url, headers={"Range": "bytes=0-"}).content)) == {0}


@pytest.mark.parametrize("format", ["mp4", "webm"])
def test_a_strong_etag_names_the_bytes(http, format):
    stored = http.post("/v1/scenes", json=SCENE).headers["location"]
    whole = http.get(url := f"{stored}/image?format={format}")
    tag = whole.headers["etag"]
    assert whole.headers.get("accept-ranges") == "bytes"
    assert tag.endswith(f'.{hashlib.sha256(whole.content).hexdigest()[:16]}"')
    of_other_bytes, part = f'{tag[:-17]}{"0" * 16}"', {"Range": "bytes=4-"}
    for headers, status in [
        (part | {"If-Range": tag}, 206),
        (part | {"If-Range": of_other_bytes}, 200),
        (part | {"If-Range": f"W/{tag}"}, 200),
        (part | {"If-Match": tag}, 206),
        (part | {"If-Match": of_other_bytes}, 412),
        (part | {"If-None-Match": tag}, 304),
        (part | {"If-None-Match": of_other_bytes}, 206),
        ({"If-None-Match": tag}, 304),
    ]:
        answer = http.get(url, headers=headers)
        assert (answer.status_code, answer.headers.get("etag", tag)) == (status, tag), headers


@pytest.mark.parametrize("format", ["png", "jpeg", "avif", "gif"])
def test_other_pictures_have_a_weak_etag(http, format):
    stored = http.post("/v1/scenes", json=SCENE).headers["location"]
    link = http.post(f"{stored}/links", json={"format": format}).json()["path"]
    for url in link, f"{stored}/image?format={format}":
        assert (tag := http.get(url).headers["etag"]).startswith('W/"')
        assert http.get(url, headers={"If-None-Match": tag}).status_code == 304


def test_replicas_with_unequal_cores_serve_the_same_video(tmp_path):
    if sys.platform != "linux" or len(cores := os.sched_getaffinity(0)) < 2:
        pytest.skip("needs Linux and two cores")
    photo = {"image": noise(30, 40, 3), "width": 640, "height": 480, "animate": {"x": [[0, 0], [1, -99]]}}
    with Compositor(data_dir=tmp_path) as c:
        board = c.create_scene({"width": 512, "height": 384, "fps": 8, "layers": [photo]})
    on_one = ("taskset", "-c", str(min(cores)), *COMMAND)
    with Server(tmp_path) as large, Server(tmp_path, command=on_one) as small:
        for format in "mp4", "webm":
            url = f"/v1/scenes/{board.id}/image?format={format}"
            first = large.http.get(url, headers={"Range": "bytes=0-999"})
            rest = small.http.get(url, headers={"Range": "bytes=1000-", "If-Range": first.headers["etag"]})
            assert rest.status_code == 206
            assert first.content + rest.content == large.http.get(url).content


@pytest.mark.parametrize("format", ["mp4", "webm"])
@pytest.mark.parametrize("pause", [0, 1, 8, 9, 10])
def test_a_gif_with_a_pause_is_as_long_a_video(tmp_path, format, pause):
    first, *rest = (Image.fromarray(np.roll(noise(8, 8).repeat(8, 0).repeat(8, 1), n, 1)) for n in range(11))
    delays = [2000 if n == pause else 50 for n in range(11)]
    gif = saved(first, "GIF", save_all=True, append_images=rest, duration=delays)
    with Compositor() as c:
        c.animate({"layers": [{"image": gif}]}, tmp_path / f"a.{format}")
    with av.open(tmp_path / f"a.{format}") as video:
        assert video.duration == 2_500_000
        assert [frame.time for frame in video.decode(video=0)] == pytest.approx(
            np.cumsum([0, *delays[:-1]]) / 1000
        )


@pytest.mark.parametrize("duration", [1, 1.01, 1.12, 1.23, 1.34])
def test_a_video_at_a_steady_rate_keeps_its_length_and_its_b_frames(tmp_path, duration):
    photo = {"image": noise(8, 8, 3), "width": 128, "height": 64, "animate": {"x": [[0, 0], [2, -20]]}}
    scene = {"width": 64, "height": 64, "fps": 10, "duration": duration, "layers": [photo]}
    with Compositor() as c:
        c.animate(scene, tmp_path / "a.mp4")
    with av.open(tmp_path / "a.mp4") as video:
        assert video.streams.video[0].codec_context.has_b_frames
        assert video.duration / 1e6 == pytest.approx(duration, abs=0.001)


def test_an_edit_is_checked_at_its_keyframes(session):
    swelling = {"animate": {"blur": [[0, 0], [1, 1000], [2, 0]]}}
    with pytest.raises(LimitExceeded, match="max_blur"):
        session.create_scene(SCENE | {"layers": [BAR | swelling]})
    zoom = {"id": "zoom", "animate": {"scale": [[0, 1], [1, 100]]}, "layers": [BAR | {"id": "inner"}]}
    board = session.create_scene(SCENE | {"layers": [BAR, zoom]})
    for layer, patch in ("bar", swelling), ("inner", {"blur": 10}):
        with pytest.raises(LimitExceeded, match="max_blur"):
            board.update(layer, **patch)
    board.update("inner", blur=1)
    assert board.revision == 2


def test_the_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "s.json").write_text(json.dumps(SCENE))
    assert main(["render", "s.json", "-o", "a.gif"]) == main(["render", "a.gif", "-o", "b.mp4"]) == 0
    assert main(["render", "a.gif", "-o", "c.png", "--time", "0.6"]) == 0
    assert [places((tmp_path / name).read_bytes()) for name in ("a.gif", "b.mp4", "c.png")] == [
        PLACES,
        PLACES,
        [16],
    ]


def test_too_many_pixels_are_refused_before_any_frame_is_drawn(tmp_path, monkeypatch):
    monkeypatch.setattr(Engine, "render", lambda *_: pytest.fail("it drew"))
    vast = SCENE | {"width": 1920, "height": 1080, "duration": 3600}
    with Compositor(data_dir=tmp_path) as compositor:
        for call in (
            lambda: compositor.animate(vast, tmp_path / "a.gif"),
            lambda: compositor.frames(vast),
            lambda: compositor.create_scene(vast).link(format="webp"),
        ):
            with pytest.raises(LimitExceeded, match="14,400 frames of 1,920 × 1,080"):
                call()


def test_an_animation_may_outlast_the_deadline_of_a_picture(tmp_path):
    with Server(tmp_path, request_timeout=1) as server:
        duration, seconds = 2, 0
        while seconds < 1.5:
            scene = SCENE | {"fps": 100, "duration": (duration := 3 * duration)}
            answer = server.http.post("/v1/composite?format=webp", json=scene).raise_for_status()
            seconds = answer.elapsed.total_seconds()
    assert Image.open(io.BytesIO(answer.content)).n_frames > 4


def test_an_upload_says_whether_it_holds_depth(session, corpus):
    assert session.upload(next(corpus.rglob("pug.heic"))).depth
    assert not session.upload(Image.new("RGB", (2, 2))).depth
