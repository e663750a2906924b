import io
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from compositor import Compositor
from tests.engine import art
from tests.engine.art import rect, scene
from tests.engine.checks import assert_close, premultiplied
from tests.layered.helpers import assert_shows, drawn, opened, ora, unzipped

PHOTO, PATCH = art.smooth(1, 64, 48), art.smooth(2, 30, 20, opaque=False)
PICTURES = {"photo.png": PHOTO, "patch.png": PATCH}


@pytest.mark.parametrize(("isolation", "blend"), [("isolate", "normal"), ("auto", "pass-through")])
def test_import(compositor, isolation, blend):
    layers = f"""
        <layer name="a" src="photo.png" visibility="hidden"/>
        <stack name="a" isolation="{isolation}">
          <layer src="patch.png" x="-3" y="9" composite-op="svg:multiply"/>
        </stack>
        <layer name="b" src="patch.png" x="30" opacity="0.5"/>
        <layer src="photo.png"/>"""
    group = {"layers": [{"image": PATCH, "x": -3, "y": 9, "blend": "multiply"}], "blend": blend}
    expected = scene({"image": PHOTO}, {"image": PATCH, "x": 30, "opacity": 0.5}, group)
    assert_shows(compositor, ora(layers, PICTURES), expected)


def test_gimps_files_blend_in_linear_light(compositor):
    layers = '<layer src="data/000.png"/><layer src="data/001.png"/>'
    file = ora(layers, {"data/000.png": PATCH, "data/001.png": PHOTO}, 'w="64" h="48"')
    assert_shows(compositor, file, scene({"image": PHOTO}, {"image": PATCH}, blend_space="linear"))


@pytest.fixture
def exported(compositor, tmp_path):
    def export(board):
        compositor.export(board, tmp_path / "out.ora")
        return (tmp_path / "out.ora").read_bytes()

    return export


def test_an_export_keeps_layers_groups_and_their_settings(compositor, exported):
    board = scene(
        {"id": "near", "image": PATCH, "x": 20, "y": 10, "opacity": 0.5, "blend": "screen", "depth": 0.1},
        {
            "id": "<&>",
            "x": 5,
            "layers": [rect("red", 2, 3, 9, 9, id="in"), rect("blue", 0, 0, 4, 4, id="off", visible=False)],
        },
        background="white",
    )
    data = exported(board)
    files = unzipped(data)
    assert data[30:54] == b"mimetypeimage/openraster"
    assert np.array_equal(opened(files["mergedimage.png"]), compositor.render(board).array)
    assert max(Image.open(io.BytesIO(files["Thumbnails/thumbnail.png"])).size) <= 256
    near, group, background = ElementTree.fromstring(files["stack.xml"])[0]
    assert [each.get("name") for each in (near, group, *group, background)] == [
        "near",
        "<&>",
        "off",
        "in",
        "Background",
    ]
    assert [near.get(name) for name in ("x", "y", "opacity", "composite-op")] == [
        "20",
        "10",
        "0.50000",
        "svg:screen",
    ]
    assert np.array_equal(premultiplied(opened(files[near.get("src")])), premultiplied(PATCH))
    assert (group[0].get("visibility"), group[1].get("x"), group[1].get("y")) == ("hidden", "7", "3")


TOPS = {
    "laid out": [
        {
            "layout": {"gap": 3},
            "padding": 4,
            "background": "gold",
            "layers": [{"image": PATCH}, {"image": PATCH}],
        }
    ],
    "styled": [
        {"image": PATCH, "x": 9, "y": 9, "styles": [{"outer_glow": {"color": "red", "blend": "screen"}}]}
    ],
    "blend if": [
        {"layers": [{"image": PATCH, "blend_if": [{"behind": (0, 0, 90, 160)}]}], "blend": "pass-through"}
    ],
    "turned": [{"image": PATCH, "x": 20, "y": 9, "rotation": 30, "shadow": {"x": 4, "blur": 2}}],
    "off the canvas": [{"image": PATCH, "x": 200}, {"image": PATCH, "x": -20, "y": 40}],
    "text": [{"text": "Ag", "size": 40}],
    "clipped": [rect("red", 9, 9, 30, 30, id="base", opacity=0.7), {"image": PATCH, "clip": "base"}],
    "adjusted": [{"adjust": [{"invert": 1}], "width": 40, "height": 30}, {"image": PATCH}],
    "rare mode": [{"image": PATCH, "blend": "linear-burn"}],
    "eraser": [{"image": PATCH, "blend": "destination-out"}],
    "pass-through": [{"layers": [{"image": PATCH, "blend": "multiply"}], "blend": "pass-through", "x": 9}],
    "faded pass-through": [
        {"layers": [{"image": PATCH, "blend": "multiply"}], "blend": "pass-through", "opacity": 0.5}
    ],
    "scaled group": [{"layers": [{"image": PATCH}, rect("red", 9, 9, 9, 9)], "scale": 1.5}],
    "sized group": [{"layers": [{"fill": "#f008"}], "width": 20, "height": 9, "y": 5}],
    "crossing": [{"image": PATCH, "depth": [0, 1, 1, 0]}],
    "cast": [rect("red", 9, 9, 9, 9, shadow={"x": 9, "onto": "photo"}, reflection={"onto": "photo"})],
    "knockout": [{"image": PATCH, "knockout": True, "fill_opacity": 0.3}],
}


@pytest.mark.parametrize("opaque", [True, False])
@pytest.mark.parametrize("top", TOPS)
def test_an_export_looks_like_its_scene(compositor, exported, top, opaque):
    board = scene({"id": "photo", "image": art.smooth(1, 64, 48, opaque)}, *TOPS[top])
    assert_close(drawn(compositor, exported(board)), drawn(compositor, board))


def test_its_layers_alone_give_pillow_the_same_picture(compositor, exported):
    board = scene({"image": PHOTO}, *TOPS["turned"], *TOPS["adjusted"], blend_space="linear")
    files, canvas = unzipped(exported(board)), Image.new("RGBA", (64, 48))
    for layer in reversed(ElementTree.fromstring(files["stack.xml"])[0]):
        place = int(layer.get("x")), int(layer.get("y"))
        canvas.alpha_composite(Image.fromarray(opened(files[layer.get("src")])), place)
    assert_close(premultiplied(canvas), drawn(compositor, board))


def test_an_export_draws_each_layer_only_where_it_reaches(tmp_path):
    """Drawing each on the whole canvas would pass the limit."""
    shadow = {"x": 30, "blur": 2}
    texts = [{"text": "Hi", "x": 90 * (n % 10), "y": 90 * (n // 10), "shadow": shadow} for n in range(30)]
    scene = {"width": 1000, "height": 1000, "layers": texts}
    with Compositor(max_decoded_bytes=4 * 5 * 1000**2) as compositor:
        compositor.export(scene, tmp_path / "out.ora")
        expected, again = (
            compositor.render(each).array.astype(int) for each in (scene, tmp_path / "out.ora")
        )
    assert expected[..., 3].any() and abs(expected - again)[..., 3].max() <= 1
