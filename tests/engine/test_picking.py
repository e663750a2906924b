import numpy as np
import pytest

from tests import reference
from tests.engine import art
from tests.engine.art import rect, scene, solid
from tests.engine.checks import assert_close, assert_matches, picked
from tests.engine.dice import Dice, seeds
from tests.reference.blending import OPERATORS

BELOW = {"id": "below", "fill": "white", "depth": 0.9}
CARD = rect("red", 20, 10, 20, 20, id="card")
RED = solid((255, 0, 0, 255), 40, 40)


def test_a_rings_hole_and_corners_pick_the_layer_below(compositor):
    board = scene(BELOW, {"id": "ring", "image": art.cut_out(RED, hole=0.5)})
    found = [picked(compositor, board, *point) for point in ((20, 20), (0, 0), (39, 39), (6, 20))]
    assert found == ["below", "below", "below", "ring"]


@pytest.mark.parametrize("antialias", ["coverage", "msaa", "none"])
def test_a_rim_never_picks_a_third_layer(compositor, antialias):
    """Its number lies between the other two, which is where a blend of ids would land."""
    disc = {"image": art.cut_out(RED, softness=3), "x": 3, "y": 3, "rotation": 20}
    board = scene(BELOW, rect("blue", 62, 0, 2, 2), disc, antialias=antialias)
    assert np.unique(compositor.render(board, output="ids").array[:, :60]).tolist() == [1, 3]


def test_a_mask_lets_the_pick_through(compositor):
    mask = {"image": np.array([[0] * 32 + [255] * 32], np.uint8)}
    for upper in (
        {"id": "upper", "fill": "red", "mask": mask},
        {"layers": [{"id": "upper", "fill": "red"}], "mask": mask},
    ):
        assert [picked(compositor, scene(BELOW, upper), x, 5) for x in (31, 32)] == ["below", "upper"]


def test_300_single_pixels_each_pick_their_own(compositor):
    dots = [{"image": RED[:1, :1], "x": at % 20, "y": at // 20} for at in range(300)]
    board = scene(*dots, size=(20, 16))
    expected = np.append(np.arange(1, 301), [0] * 20).reshape(16, 20)
    assert_close(compositor.render(board, output="ids").array, expected, 0)
    assert [picked(compositor, board, x, y) for x, y in ((0, 0), (15, 12), (19, 14), (3, 15))] == [
        *("layer-1", "layer-256", "layer-300", None)
    ]


@pytest.mark.parametrize(("x", "y"), [(-0.01, 5), (5, -0.01), (64, 5), (5, 48), (1e9, 1e9)])
def test_a_point_off_the_canvas_hits_nothing(compositor, x, y):
    assert compositor.pick(scene(rect("red", -50, -50, 200, 200)), x, y) is None


def test_a_hit_says_where_and_in_what(compositor):
    photo = {
        "id": "photo",
        "image": solid((9, 9, 9, 204), 40, 40),
        "crop": (10, 20, 20, 10),
        "scale": 2,
        "flip": "x",
    }
    inner = {"id": "inner", "layers": [photo | {"opacity": 0.05, "depth": 0.1}], "depth": 0.2}
    hit = compositor.pick(scene({"id": "outer", "layers": [inner], "x": 4, "depth": 0.3}), 6.9, 3.1)
    assert (hit.layer, hit.groups, hit.depth) == ("photo", ["outer", "inner"], 0.3)
    assert (hit.alpha, hit.u, hit.v) == pytest.approx((0.8, 28.75, 21.75), abs=1e-3)


@pytest.mark.parametrize(("threshold", "first"), [(0.1, 26), (0.2, 51), (0.5, 128), (1, 255), (0, 1)])
def test_coverage_must_reach_the_threshold(compositor, threshold, first):
    ramp = solid(255, 256, 1)
    ramp[..., 3] = np.arange(256)
    board = {"layers": [{"id": "ramp", "image": ramp}]}
    assert_close(
        compositor.render(board, output="ids", threshold=threshold).array, [np.arange(256) >= first], 0
    )
    assert [picked(compositor, board, x, 0, threshold=threshold) for x in (first - 1, first)] == [
        None,
        "ramp",
    ]


@pytest.mark.parametrize("fields", [{"visible": False}, {"pickable": False}, {"opacity": 0}], ids=str)
def test_what_lets_a_pick_through(compositor, fields):
    for upper in (
        CARD | fields,
        {"layers": [CARD], **fields},
        {"layers": [CARD], "blend": "pass-through", **fields},
    ):
        assert [hit.layer for hit in compositor.pick_all(scene(BELOW, upper), 25, 15)] == ["below"]


@pytest.mark.parametrize(
    "fields",
    [
        {"shadow": {"y": 9}},
        {"shadow": {"y": 9, "onto": "below"}},
        {"reflection": {"onto": "below"}},
        {"blur": 6},
    ],
    ids=str,
)
def test_what_is_seen_but_not_hit(compositor, fields):
    board = scene(BELOW, CARD | fields, {"adjust": [{"invert": 1}]})
    assert [picked(compositor, board, 30, y) for y in (29, 30)] == ["card", "below"]


def test_a_clipped_layer_is_hit_only_on_its_base_and_at_its_depth(compositor):
    board = scene(CARD | {"depth": 0.7}, {"id": "paint", "fill": "blue", "clip": "card", "depth": 0.1})
    assert [(hit.layer, hit.depth) for hit in compositor.pick_all(board, 25, 15)] == [
        ("paint", 0.7),
        ("card", 0.7),
    ]
    assert compositor.pick(board, 5, 5) is None


def test_an_outline_is_hit_with_u_and_v_in_the_source(compositor):
    hit = compositor.pick(scene({"image": RED, "x": 10, "outline": {"width": 5}}), 7, 20)
    assert (hit.layer, hit.u, hit.v) == ("layer-1", 0, 20.5)


def test_a_groups_outline_picks_the_child_that_it_surrounds(compositor):
    board = scene(
        {
            "layers": [rect("red", 8, 10, 12, 20, id="left"), rect("red", 40, 10, 12, 20, id="right")],
            "outline": {"width": 5},
        }
    )
    assert [picked(compositor, board, x, 20) for x in (1, 5, 22, 30, 37, 55)] == [
        None,
        "left",
        "left",
        None,
        "right",
        "right",
    ]


@pytest.mark.parametrize("mode", OPERATORS)
def test_operators(compositor, mode):
    layers = rect("lime", 4, 4, 30, 30), rect("red", 20, 14, 30, 30, blend=mode)
    assert_matches(compositor, scene(*layers), picks=6)
    assert_matches(compositor, scene(BELOW, {"layers": list(layers)}), picks=6)


@pytest.mark.parametrize(("opacity", "found"), [(0.85, "below"), (0.95, None)])
def test_a_partly_erased_pixel_is_hit_while_enough_is_left(compositor, opacity, found):
    assert (
        picked(compositor, scene(BELOW, CARD | {"blend": "destination-out", "opacity": opacity}), 25, 15)
        == found
    )


def test_radius_takes_the_closest_pixel_and_not_the_nearest_layer(compositor):
    board = scene(
        rect("red", 10, 10, 1, 1, id="far", depth=0.9), rect("red", 17, 10, 1, 1, id="near", depth=0.1)
    )
    assert [picked(compositor, board, 13.5, 10.5, radius=radius) for radius in (0, 2.9, 3, 9)] == [
        None,
        None,
        "far",
        "far",
    ]
    assert picked(compositor, board, 7.5, 7.5, radius=4) is None


@pytest.mark.parametrize("seed", seeds(4))
def test_radius_in_random_scenes(compositor, seed):
    dice = Dice(seed)
    board = scene(
        *(rect("red", dice.randrange(64), dice.randrange(48), 3, 2, depth=dice.random()) for _ in range(14))
    )
    expected = reference.render(board)
    filled = np.argwhere(expected.ids)
    for _ in range(8):
        x, y, radius = dice.randrange(64), dice.randrange(48), dice.choice([2.5, 6.5, 20.5])
        distances = np.hypot(*(filled - (y, x)).T)
        closest = filled[(distances == distances.min()) & (distances <= radius)]
        allowed = [expected.stack(column, row)[0] for row, column in closest]
        hit = compositor.pick(board, x + 0.5, y + 0.5, radius=radius)
        found = hit and (hit.layer, round(hit.u, 2), round(hit.v, 2))
        assert found in (
            [(each["layer"], each["u"].round(2), each["v"].round(2)) for each in allowed] or [None]
        )
