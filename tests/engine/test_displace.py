import pytest

from tests.engine import art
from tests.engine.art import scene, solid
from tests.engine.checks import assert_color, assert_matches, assert_same

PHOTO = {"image": art.noise(0, 30, 20), "x": 16, "y": 14}


def pushed(red, green, amount):
    return {"displace": {"map": solid((red, green, 0, 255), 2, 2), "amount": amount}}


@pytest.mark.parametrize("layer", [PHOTO, {"layers": [PHOTO]}], ids=["image", "group"])
@pytest.mark.parametrize(
    ("push", "x", "y"),
    [((128, 128, 50), 0, 0), ((255, 128, 6), -6, 0), ((128, 1, 6), 0, 6), ((255, 255, -4), 4, 4)],
)
def test_an_even_map_moves_the_whole_layer(compositor, layer, push, x, y):
    assert_same(compositor, scene(layer | pushed(*push)), scene(PHOTO | {"x": 16 + x, "y": 14 + y}))


def test_it_turns_and_scales_with_the_layer(compositor):
    placed = PHOTO | {"rotation": 90, "scale": 2, "x": 0, "y": 0}
    assert_same(compositor, scene(placed | pushed(255, 128, 3)), scene(placed | {"y": -6}))


def test_the_mask_stays_where_it_is(compositor):
    assert_color(compositor, scene(PHOTO | pushed(255, 128, 6) | {"mask": {"image": art.grey(0, 9, 9)}}))


@pytest.mark.parametrize(
    "placed",
    [{}, {"rotation": 25, "scale": 1.2}, {"crop": (5, 5, 30, 24), "width": 40}, {"flip": "x"}],
    ids=str,
)
def test_against_the_reference(compositor, placed):
    folds = {"map": art.smooth(1, 44, 34), "amount": 4}
    assert_matches(
        compositor, scene({"image": art.smooth(0, 44, 34), "x": 9, "y": 7, "displace": folds, **placed})
    )
