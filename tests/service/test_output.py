"""`size`, `dpi`, `profile` and the formats, by every way in."""

import io
import json
import zipfile

import numpy as np
import pytest
from PIL import Image

from compositor import Client, InvalidInput
from compositor.assets.source import asset_id
from compositor.cli import main
from compositor.encode.profiles import srgb_profile
from tests.service.pictures import RED, png, solid, two_fills
from tests.service.test_python import session

__all__ = ["session"]

PROFILE = srgb_profile()[:24] + bytes([7, 231]) + srgb_profile()[26:]  # Told from our own by its year.


@pytest.fixture
def profile(tmp_path):
    (tmp_path / "print.icc").write_bytes(PROFILE)
    return tmp_path / "print.icc"


def opened(data):
    return Image.open(io.BytesIO(data))


def test_size_in_python(session, tmp_path):
    scene = two_fills() | {"layers": [{"id": "red", "fill": "red", "label": "all"}]}
    board = session.create_scene(scene)
    assert session.pick(scene, 40, 1) is board.pick(40, 1) is None
    assert session.pick(scene, 40, 1, size=(48, 8)).layer == board.pick(40, 1, size="48x8").layer == "red"
    for frame in session.render(scene, size=(48, 8)), board.render(size=(48, 8)):
        np.testing.assert_array_equal(frame.array, solid(RED, 48, 8))
    assert board.render().width == 32
    assert session.layout(scene, size=(48, 8)).width == board.layout(size=(48, 8)).width == 48
    assert session.labels(scene, size=(48, 8)).areas == board.labels(size=(48, 8)).areas == [384]
    board.export(tmp_path / "a.zip", size=(48, 8))
    assert session.render(tmp_path / "a.zip").width == 48
    for wrong in "48", (0, 8), "48x8x2":
        with pytest.raises(InvalidInput, match="'size"):
            session.render(scene, size=wrong)


def test_each_variant_may_have_its_size(http, stored):
    answer = http.post(f"{stored}/variants?size=5x6&format=JPG", json={"variants": [{}, {"size": "7x8"}]})
    with zipfile.ZipFile(io.BytesIO(answer.content)) as archive:
        assert {name: opened(archive.read(name)).size for name in archive.namelist()} == {
            "00001.jpg": (5, 6),
            "00002.jpg": (7, 8),
        }


def test_a_print_keeps_its_size_on_paper_and_takes_a_profile(session, profile, tmp_path):
    scene = two_fills() | {"dpi": 150}
    assert session.render(scene, scale=2).dpi == 300
    session.create_scene(scene).save_variants(tmp_path / "v.zip", [{}], format="tiff", profile=profile)
    session.batch(scene, [{"blue.x": 1}], tmp_path, format="tif", profile=profile)
    with zipfile.ZipFile(tmp_path / "v.zip") as archive:
        for image in opened(archive.read("00001.tiff")), Image.open(tmp_path / "00001.tiff"):
            assert (image.info["dpi"], image.info["icc_profile"]) == (
                (150, 150),
                PROFILE,
            )
    assert session.batch(scene, [{"blue.x": 1}], tmp_path, format="tif").drawn == 1


def test_a_profile_over_rest_and_in_a_link(server, http, profile):
    files = [("f", ("a.png", png(solid(RED)))), ("f", ("inks.icc", PROFILE))]
    assert (
        opened(http.post("/v1/composite?format=jpg&profile=inks.icc", files=files).content).info[
            "icc_profile"
        ]
        == PROFILE
    )
    for query in "format=npy&profile=inks.icc", "format=tiff&profile=a.png", f"format=tiff&profile={profile}":
        assert http.post(f"/v1/composite?{query}", files=files).json()["field"] == "profile"
    with Client(server.url) as client:
        board = client.create_scene(two_fills())
        image = opened(http.get(board.link(format="tiff", profile=profile, size=(9, 7))).content)
        assert (image.info["icc_profile"], image.size) == (PROFILE, (9, 7))
    name = asset_id(PROFILE)
    assert (
        http.get(f"/v1/scenes/{board.id}/image?format=pdf&profile={name}").headers["content-type"]
        == "application/pdf"
    )
    assert http.delete(f"/v1/assets/{name}").status_code == 409


def test_sizes_and_a_profile_on_the_command_line(profile, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "s.json").write_text(json.dumps(two_fills()))
    assert (
        main(["render", "s.json", "-o", "a.tif", "--size", "4x5", "--size", "6x7", "--profile", str(profile)])
        == 0
    )
    images = {path.name: Image.open(path) for path in tmp_path.glob("a*")}
    assert {name: (each.info["icc_profile"], each.size) for name, each in images.items()} == {
        "a-4x5.tif": (PROFILE, (4, 5)),
        "a-6x7.tif": (PROFILE, (6, 7)),
    }
    assert main(["pick", "s.json", "40", "1", "--size", "48x8"]) == 0
    assert '"layer":"red"' in capsys.readouterr().out


def test_a_float_depth_map_of_any_range_can_be_stored(session):
    depths = np.array([[1, 9, np.nan, 5]], np.float32)
    scene = {"width": 4, "height": 1, "layers": [{"fill": "red", "depth": {"map": depths, "white": "far"}}]}
    assert session.upload(depths).width == 4
    for frame in session.render(scene, output="depth"), session.create_scene(scene).render(output="depth"):
        assert frame.array[0, 0] < frame.array[0, 3] < frame.array[0, 1]
