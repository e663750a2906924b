"""Import and export through REST, the clients and the command line."""

import asyncio
import json
import subprocess

import numpy as np
import pytest
from PIL import Image

from compositor import AsyncClient, Client, Compositor, InvalidInput, UnsupportedFeatures, read_layered
from compositor.text.fonts import BUILT_IN_FONT
from tests.engine import art
from tests.engine.test_adjust import CUBE
from tests.layered.helpers import opened, ora, png, unzipped, zipped
from tests.layered.parts import BACKGROUND, PHOTO, RED
from tests.layered.photoshop import Layer, psd
from tests.layered.test_refusals import BEVEL
from tests.layered.test_slots import mockup
from tests.servers import COMMAND, Server

FILES = {
    "a.psd": psd(BACKGROUND),
    "a.PSB": psd(BACKGROUND, big=True),
    "a.ora": ora('<layer name="Background" src="a"/>', {"a": PHOTO}),
    "a.zip": zipped(
        {
            "folder/scene.json": '{"layers": [{"id": "Background", "image": "./a.png"}]}',
            "folder/a.png": png(PHOTO),
        }
    ),
}
BEVELLED = psd(BACKGROUND, Layer("button", RED, BEVEL))
NOT_DRAWN = [{"layer": "button", "feature": "stroke emboss"}]


@pytest.mark.parametrize("name", FILES)
def test_rest_takes_the_body_or_the_only_part(http, name):
    for body in ({"content": FILES[name]}, {"files": {"f": (name, FILES[name])}}):
        reply = http.post("/v1/scenes", **body)
        assert (reply.status_code, reply.json()["unsupported"]) == (201, [])
        assert reply.json()["scene"]["layers"][0]["id"] == "Background"
        assert np.array_equal(opened(http.get(reply.headers["location"] + "/image").content), PHOTO)
        assert np.array_equal(opened(http.post("/v1/composite", **body).content), PHOTO)


def test_rest_refuses_or_approximates(http):
    before = http.get("/v1/scenes").json()
    refusal = http.post("/v1/scenes", content=BEVELLED)
    assert (refusal.status_code, refusal.json()["unsupported"]) == (422, NOT_DRAWN)
    assert http.post("/v1/scenes", content=BEVELLED[:200]).json()["title"] == "Damaged file"
    assert http.get("/v1/scenes").json() == before
    reply = http.post("/v1/scenes?approximate=true", content=BEVELLED)
    assert (reply.status_code, reply.json()["unsupported"]) == (201, NOT_DRAWN)


def test_a_layered_file_may_be_as_large_as_a_request(tmp_path):
    file = psd(*[Layer("red", RED)] * 9)
    with Server(
        tmp_path, max_scene_bytes=1500, max_upload_bytes=1500, max_request_bytes=len(file) + 500
    ) as server:
        for body in ({"content": file}, {"content": iter([file[:2], file[2:]])}, {"files": {"f": file}}):
            assert server.http.post("/v1/scenes", **body).status_code == 201
        assert server.http.post("/v1/scenes", content=file + bytes(501)).status_code == 413


def test_a_zip_imports_again_unchanged(http, tmp_path):
    scene = read_layered(mockup()).scene
    scene["layers"].append({"text": "é", "font": BUILT_IN_FONT, "mask": {"image": RED[..., 0]}})
    with Client(str(http.base_url)) as client:
        stored = http.get(f"/v1/scenes/{client.create_scene(scene).id}").json()
    reply = http.get(f"/v1/scenes/{stored['id']}/export?format=zip")
    assert reply.headers["content-disposition"] == f'attachment; filename="{stored["id"]}.zip"'
    assert http.post("/v1/scenes", content=reply.content).json()["scene"] == stored["scene"]

    for name, data in unzipped(reply.content).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(data)
    with Compositor(data_dir=tmp_path / "data") as elsewhere:
        board = elsewhere.create_scene(tmp_path / "scene.json")
        assert json.loads(board.scene.model_dump_json(exclude_unset=True)) == stored["scene"]
    assert http.get(f"/v1/scenes/{stored['id']}/export?format=psd").status_code == 422


@pytest.mark.parametrize("remote", [False, True])
def test_python(server, tmp_path, remote):
    with Client(server.url) if remote else Compositor(data_dir=tmp_path / "data") as session:
        for name, data in FILES.items():
            (tmp_path / name).write_bytes(data)
            assert np.array_equal(session.render(tmp_path / name).array, PHOTO)
        with pytest.raises(UnsupportedFeatures):
            session.create_scene(BEVELLED)
        board = session.create_scene(read_layered(BEVELLED, approximate=True).scene)
        board.export(tmp_path / "stored.ora")
        session.export(board.scene, tmp_path / "given.zip")
        for name in ("stored.ora", "given.zip"):
            assert np.array_equal(session.render(tmp_path / name).array, board.render().array)
        with pytest.raises(InvalidInput, match="ora"):
            board.export(tmp_path / "out.psd")


def test_the_asynchronous_client(server, tmp_path):
    async def main():
        async with AsyncClient(server.url) as client:
            await (await client.create_scene(FILES["a.psd"])).export(tmp_path / "out.ora")

    asyncio.run(main())
    assert np.array_equal(opened(unzipped((tmp_path / "out.ora").read_bytes())["mergedimage.png"]), PHOTO)


def test_the_command_line(tmp_path):
    def run(*arguments):
        return subprocess.run([*COMMAND, *arguments], cwd=tmp_path, capture_output=True, text=True)

    (tmp_path / "in.psd").write_bytes(BEVELLED)
    refused = run("render", "in.psd", "-o", "out.png")
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
    assert "'button': stroke emboss" in refused.stderr
    approximated = run("export", "in.psd", "--approximate", "-o", "out.ora")
    assert "not drawn: 'button': stroke emboss" in approximated.stderr
    assert run("render", "out.ora", "-o", "out.png").returncode == 0
    assert Image.open(tmp_path / "out.png").getpixel((5, 5))[:3] == (255, 0, 0)


def test_patterns_and_lookup_tables_are_stored_and_exported_with_their_scene(tmp_path):
    paints = [{"pattern": art.noise(seed, 5, 4)} for seed in range(3)]
    styles = [{"overlay": {"color": paints[0], "opacity": 0.5}}, {"stroke": {"width": 4, "color": paints[1]}}]
    board = art.scene(art.rect(paints[2], 9, 9, 30, 20, styles=styles, adjust=[{"lookup": CUBE}]))
    with Compositor(data_dir=tmp_path) as session:
        stored = session.create_scene(board)
        stored.export(tmp_path / "scene.zip")
        assert len(unzipped((tmp_path / "scene.zip").read_bytes())) == 5
        for again in stored.render(), session.render(tmp_path / "scene.zip"):
            assert np.array_equal(again.array, session.render(board).array)
