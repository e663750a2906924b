import numpy as np
import pytest

from tests.engine import art
from tests.engine.art import rect, scene
from tests.engine.checks import assert_close, assert_matches, assert_same

POSITIONS = ["outside", "inside", "center"]
RING = {"image": art.cut_out(art.smooth(0, 56, 56), hole=0.45), "x": 20, "y": 12}


@pytest.mark.parametrize("position", POSITIONS)
@pytest.mark.parametrize(
    "layer",
    [
        RING,
        RING | {"scale": 0.7, "rotation": 20},
        rect("#f008", 20, 20, 50, 36, radius=9),
        {"layers": [RING, rect("red", 60, 30, 25, 20)]},
    ],
    ids=["ring", "scaled", "translucent fill", "group"],
)
def test_against_the_reference(compositor, layer, position):
    outline = {"width": 5, "color": "#0000ffc0", "position": position}
    assert_matches(compositor, scene(layer | {"outline": outline}, size=(96, 80)), picks=2)


@pytest.mark.parametrize("width", [0.5, 1, 4, 25, 90])
def test_an_outlined_disc_is_a_larger_disc(compositor, width):
    disc = {
        "image": art.cut_out(art.solid((0, 0, 0, 255), 40, 40)),
        "x": 90,
        "y": 90,
        "outline": {"width": width},
    }
    alpha = compositor.render(scene(disc, size=(220, 220))).array[..., 3]
    beyond = art.from_middle(220, 220) - 18 - width
    assert_close(alpha, (beyond < 0) * 255, excused=abs(beyond) < 1)
    assert np.sqrt(alpha.sum() / 255 / np.pi) == pytest.approx(18 + width, abs=0.2)


@pytest.mark.parametrize(
    "content", [{"fill": "red"}, {"image": art.solid((255, 0, 0, 255), 4, 4)}], ids=["fill", "image"]
)
def test_an_inside_line_on_a_rectangle_is_crisp(compositor, content):
    card = {
        **content,
        "x": 10,
        "y": 8,
        "width": 40,
        "height": 30,
        "outline": {"width": 3, "position": "inside"},
    }
    assert_same(compositor, scene(card), scene(rect("black", 10, 8, 40, 30), rect("red", 13, 11, 34, 24)))


def test_a_transparent_fill_has_its_outline(compositor):
    frame = rect("transparent", 10, 8, 40, 30, outline={"width": 4, "position": "center"})
    alphas = compositor.render(scene(frame)).array[20:21, :, 3]
    assert_close(alphas, [[0] * 8 + [255] * 4 + [0] * 36 + [255] * 4 + [0] * 12])


def test_no_background_shows_between_a_layer_and_its_outline(compositor):
    disc = {"image": art.cut_out(art.solid(255, 40, 40)), "x": 12, "y": 4, "rotation": 10}
    pixels = compositor.render(
        scene(disc | {"outline": {"width": 4, "color": "white"}}, background="black")
    ).array
    assert pixels[art.from_middle(64, 48) < 21].min() >= 253


def test_the_edge_of_the_canvas_is_no_edge_of_the_layer(compositor):
    layer = rect("red", -20, -20, 104, 88, outline={"width": 5, "position": "center"})
    assert_close(compositor.render(scene(layer)).array, (255, 0, 0, 255))


def test_it_follows_the_mask(compositor):
    mask = {"image": RING["image"], "channel": "alpha"}
    masked = RING | {"image": art.smooth(0, 56, 56), "mask": mask, "outline": {"width": 3}}
    assert_matches(compositor, scene(masked, size=(96, 80)), picks=1)
