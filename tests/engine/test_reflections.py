import numpy as np
import pytest

from tests.engine import art
from tests.engine.art import rect, scene
from tests.engine.checks import assert_matches, assert_same

PHOTO = {"image": art.noise(0, 24, 18), "x": 20, "y": 2}
FLOOR = rect("navy", 0, 22, 36, 26, id="floor", depth=0.9)


@pytest.mark.parametrize("gap", [0, 5])
def test_it_is_a_flipped_copy_clipped_to_the_floor(compositor, gap):
    mirrored = PHOTO | {"reflection": {"onto": "floor", "gap": gap, "opacity": 0.6, "fade": 0}}
    copy = PHOTO | {"y": 20 + gap, "flip": "y", "opacity": 0.6, "clip": "floor"}
    assert_same(compositor, scene(FLOOR, mirrored), scene(FLOOR, copy, PHOTO))


@pytest.mark.parametrize(
    ("layer", "floor"),
    [
        ({}, {}),
        ({"reflection": {"onto": "floor", "fade": 0.5, "opacity": 1, "gap": 2}, "scale": 1.5, "y": -7}, {}),
        ({"opacity": 0.5, "adjust": [{"invert": 1}]}, {"opacity": 0.5}),
        ({"image": art.smooth(0, 24, 18, turns=0.3), "rotation": 15}, {"shape": "ellipse", "width": 60}),
    ],
    ids=["defaults", "scaled", "faded", "turned"],
)
def test_against_the_reference(compositor, layer, floor):
    rug = rect("lime", 0, 28, 64, 2, depth=0.7)
    assert_matches(
        compositor, scene(FLOOR | floor, rug, PHOTO | {"reflection": {"onto": "floor"}} | layer), picks=1
    )


@pytest.mark.parametrize(
    "cast",
    [
        {"reflection": {"onto": "floor"}},
        {"shadow": {"squash": -0.5, "color": "red"}},
        {"shadow": {"skew": 45}},
    ],
    ids=["reflection", "squash", "skew"],
)
@pytest.mark.parametrize("grouped", [False, True])
def test_it_starts_at_the_foot_of_a_contained_image_as_a_shadow_does(compositor, cast, grouped):
    shoe = art.noise(1, 24, 6)
    on_white = np.pad(shoe, ((9, 4), (3, 5), (0, 0)), constant_values=255)
    box = {"x": 8, "y": 7, "width": 24, "height": 24, "fit": "contain"}

    def board(layer):
        return scene(FLOOR, ({"layers": [layer]} if grouped else layer) | cast)

    assert_same(
        compositor, board({"image": on_white, "trim": True} | box), board({"image": shoe, "x": 8, "y": 16})
    )
    assert_matches(compositor, board({"image": shoe} | box))
