"""Type layers: their stored pixels until they are changed, and then their words."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from psd_tools import PSDImage

from compositor import Compositor, InvalidInput, read_layered
from compositor.text.fonts import BUILT_IN_FONT
from tests.engine import art
from tests.layered.helpers import png
from tests.layered.parts import RED
from tests.layered.photoshop import Layer, psd, smart_object, type_layer
from tests.servers import COMMAND

LIKE_ARIAL = {"ArialMT": "LiberationSans-Regular.ttf", "Arial-BoldMT": "LiberationSans-Bold.ttf"}


def ink(pixels):
    rows, columns = (np.flatnonzero((pixels[..., 3] > 32).any(axis)) for axis in (1, 0))
    return np.array([columns[0], rows[0], columns[-1] + 1, rows[-1] + 1])


@pytest.fixture
def session(tmp_path):
    with Compositor(data_dir=tmp_path / "data") as opened:
        yield opened


def card(**settings):
    return psd(Layer("Title", RED, type_layer("Old", **settings), x=30, y=20), size=(200, 120))


def test_stored_pixels_serve_until_the_text_changes(session):
    board = session.create_scene(card(at=(30.3, 35.6)))
    assert board.scene.layers[0].text == "Old"
    assert np.array_equal(board.render().array[20:36, 30:54], RED)
    assert ink(board.render({"Title": {"x": 40.3, "opacity": 0.5}}).array).tolist() == [40, 20, 64, 36]
    for change in {"text": "New"}, {"color": "blue"}:
        with pytest.raises(InvalidInput, match=r"'Title', field 'font'.*'Brand-Regular'"):
            board.render({"Title": change})
    assert not board.render({"Title": {"text": ""}}).array.any()


@pytest.mark.parametrize(
    ("settings", "same"),
    [
        ({}, {"x": 30, "y": 50}),
        ({"Justification": 1, "at": (150, 50)}, {"x": 150, "y": 50, "align": "right", "anchor": (1, 0)}),
        ({"Tracking": 100, "FontCaps": 2}, {"x": 30, "y": 50, "letter_spacing": 2, "text": "HI THERE"}),
        ({"box": (0, 0, 60, 90), "Justification": 2}, {"x": 30, "y": 64.32, "width": 60, "align": "center"}),
        ({"matrix": (0, 1.5, -1.5, 0), "at": (90, 5)}, {"x": 90, "y": 5, "size": 30, "rotation": 90}),
    ],
    ids=["point", "right", "capitals", "box", "turned"],
)
def test_new_words_are_set_as_the_old_were(session, settings, same):
    got = session.create_scene(card(**settings)).render(
        {"Title": {"text": "Hi there", "font": BUILT_IN_FONT}}
    )
    layer = {
        "text": "Hi there",
        "size": 20,
        "color": "#0080ff",
        "valign": "baseline",
        "anchor": (0, 0),
    } | same
    expected = session.render(
        {"width": 200, "height": 120, "layers": [layer | {"font": BUILT_IN_FONT}]}
    ).array
    assert expected.any()
    assert abs(got.array[..., 3].astype(int) - expected[..., 3]).max() <= 2
    assert got.array[got.array[..., 3] == 255][0].tolist() == [0, 128, 255, 255]


@pytest.mark.parametrize("name", ["text", "layers__type-layer", "effect-stroke-gradient"])
def test_its_own_words_land_where_photoshop_had_them(compositor, corpus, name):
    path = corpus / "psd-styles" / f"{name}.psd"
    scene = read_layered(path, approximate=True).scene
    stored = [layer for layer in PSDImage.open(path) if layer.kind == "type"]
    for layer, original in zip([each for each in scene["layers"] if "text" in each], stored, strict=True):
        font = next(Path("/usr/share/fonts").rglob(LIKE_ARIAL[layer["font_name"]]), None)
        if font is None:
            pytest.skip("needs fonts with Arial's metrics; on Debian: apt-get install fonts-liberation")
        bare = {name: value for name, value in layer.items() if name not in ("styles", "outline")}
        got = ink(compositor.render(scene | {"layers": [bare | {"font": font}]}).array)
        assert abs(got - ink(np.asarray(original.topil())) - original.offset * 2).max() <= 2


def test_the_edges_of_text_on_white_are_photoshops(compositor):
    edge = Layer("Title", art.solid((0, 0, 0, 170), 8, 8), type_layer("I"))
    file = psd(Layer("Background", art.solid((255,) * 4, 8, 8)), edge, size=(8, 8))
    assert compositor.render(file).array[4, 4, 0] == pytest.approx(125, abs=1)


def test_a_batch_fills_text_and_images_alike(tmp_path):
    slot = Layer("Photo", RED, smart_object([(120, 60), (200, 60), (200, 120), (120, 120)]))
    title = Layer("Title", RED, type_layer("Old"), x=30, y=20)
    (tmp_path / "card.psd").write_bytes(psd(slot, title, size=(200, 120), files={"art": png(RED)}))
    Image.new("RGB", (9, 9), "lime").save(tmp_path / "lime.png")
    rows = f"file,Title,Title.font,Photo\nlong,Wide words,{BUILT_IN_FONT},lime.png\nshort,I,{BUILT_IN_FONT},lime.png\n"
    (tmp_path / "rows.csv").write_text(rows)
    subprocess.run([*COMMAND, "batch", "card.psd", "rows.csv", "-o", "out"], cwd=tmp_path, check=True)
    long, short = (np.asarray(Image.open(tmp_path / "out" / f"{name}.png")) for name in ("long", "short"))
    assert ink(long[:55])[2] > 120 > 40 > ink(short[:55])[2]
    assert long[90, 160].tolist() == [0, 255, 0, 255]
