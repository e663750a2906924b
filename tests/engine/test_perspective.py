import numpy as np
import pytest

from tests.engine import art
from tests.engine.art import rect, scene
from tests.engine.checks import assert_color, assert_matches, assert_same

NOISE = art.noise(0, 30, 20)
QUAD = [(22, 6), (44, 9), (60, 44), (3, 40)]


def test_an_upright_quad_is_a_box(compositor):
    corners = [(5.2, 7.2), (35.2, 7.2), (35.2, 27.2), (5.2, 27.2)]
    assert_same(
        compositor, scene({"image": NOISE, "corners": corners}), scene({"image": NOISE, "x": 5, "y": 7}), 0
    )


def test_a_turned_quad_is_as_sharp_as_a_turned_box(compositor):
    turned = scene({"image": NOISE, "x": 15, "y": 12, "rotation": 25})
    assert_same(
        compositor, scene({"image": NOISE, "corners": compositor.layout(turned).layers[0].corners}), turned
    )


def test_the_middle_lies_where_the_diagonals_cross(compositor):
    hit = compositor.pick(
        scene({"image": NOISE, "corners": [(20.5, 0.5), (40.5, 0.5), (60.5, 40.5), (0.5, 40.5)]}), 30, 10
    )
    assert (hit.u, hit.v) == pytest.approx((15, 10), abs=0.01)


@pytest.mark.parametrize(
    "corners", [QUAD, QUAD[::-1], [(30, 2), (34, 2), (150, 90), (-90, 90)]], ids=["mild", "mirrored", "steep"]
)
def test_against_the_reference(compositor, corners):
    assert_matches(compositor, scene({"image": art.smooth(0, 48, 48, turns=0.25), "corners": corners}))


def test_the_near_end_stays_sharp(compositor):
    """A far end that is much reduced must not cost the near end its detail."""
    stripes = np.tile(np.arange(64) // 2 % 2 * 255, (64, 1)).astype(np.uint8)
    board = scene({"image": stripes, "corners": [(60, 0), (68, 0), (128, 64), (0, 64)]}, size=(128, 64))
    assert np.ptp(compositor.render(board).array[60, 20:108, 0]) >= 240


def test_a_group_takes_its_children_into_perspective(compositor):
    children = [{"image": art.smooth(0, 40, 40)}, rect("#f008", 5, 5, 20, 14, rotation=20)]
    assert_matches(compositor, scene({"layers": children, "width": 40, "height": 40, "corners": QUAD}))


def test_corners_do_not_magnify_effects(compositor):
    assert_color(
        compositor,
        scene({"fill": "red", "width": 4, "height": 4, "corners": QUAD, "shadow": {"x": 3, "blur": 2}}),
    )
