import pytest

from compositor import InvalidInput
from tests.engine import art
from tests.engine.art import rect, scene
from tests.engine.checks import assert_close, assert_color, assert_matches, assert_same, picked
from tests.reference.blending import NEUTRALS

PHOTO = {"id": "photo", "image": art.smooth(0, 64, 48)}
VEIL = {"image": art.smooth(1, 50, 40, opaque=False), "x": 9}
DISC = {"id": "disc", "image": art.cut_out(art.smooth(2, 36, 36), softness=3), "x": 14, "y": 5}
SHADOW = {"x": 6, "y": 4, "blur": 2, "color": "#008c"}


@pytest.mark.parametrize("blend", ["normal", "multiply"])
def test_in_most_modes_fill_is_opacity(compositor, blend):
    faded = DISC | {"blend": blend, "fill_opacity": 0.5, "opacity": 0.8}
    assert_same(compositor, scene(PHOTO, faded), scene(PHOTO, DISC | {"blend": blend, "opacity": 0.4}))


@pytest.mark.parametrize("blend", [*NEUTRALS, "hard-mix"])
def test_in_eight_modes_it_fades_the_colour(compositor, blend):
    assert_color(compositor, scene(VEIL, DISC | {"blend": blend, "fill_opacity": 0.6, "opacity": 0.9}))


@pytest.mark.parametrize(("blend", "level"), [("linear-dodge", 255), ("difference", 100), ("hard-mix", 255)])
def test_worked_values(compositor, blend, level):
    board = scene({"fill": "#c8c8c8", "blend": blend, "fill_opacity": 0.5}, background="#c8c8c8")
    assert_close(compositor.render(board).array, (level, level, level, 255), 1)


@pytest.mark.parametrize("fill", [0, 0.5])
@pytest.mark.parametrize(
    "fields",
    [
        {"shadow": SHADOW},
        {"outline": {"width": 4, "position": "inside"}, "opacity": 0.7},
        {"outline": {"width": 4}, "shadow": SHADOW, "blend": "multiply"},
    ],
    ids=" ".join,
)
def test_it_spares_outline_and_shadow(compositor, fields, fill):
    sharp = DISC | {"image": art.cut_out(art.smooth(2, 36, 36))}
    assert_matches(compositor, scene(PHOTO, sharp | fields | {"fill_opacity": fill}))


def test_it_fades_children_and_clipped_layers_as_one(compositor):
    group = {"id": "group", "layers": [VEIL, DISC], "fill_opacity": 0.5}
    assert_matches(compositor, scene(PHOTO, group, rect("red", 0, 0, 30, 30, clip="group")))
    assert_color(
        compositor, scene(PHOTO, DISC | {"clip": "photo", "blend": "linear-light", "fill_opacity": 0.3})
    )


def test_a_layer_that_shows_nothing_lets_a_pick_through(compositor):
    assert picked(compositor, scene(PHOTO, DISC | {"fill_opacity": 0}), 30, 20) == "photo"
    assert picked(compositor, scene(PHOTO, DISC | {"fill_opacity": 0, "knockout": True}), 30, 20) == "disc"


HOLES = [
    {"fill_opacity": 0},
    {"blend": "multiply", "opacity": 0.7},
    {"blend": "linear-dodge", "fill_opacity": 0.5},
    {"fill_opacity": 0.2, "shadow": SHADOW},
]


@pytest.mark.parametrize("fields", HOLES, ids=" ".join)
@pytest.mark.parametrize("blend", ["normal", "pass-through"])
def test_a_knockout_cuts_to_where_its_group_began(compositor, blend, fields):
    group = {"layers": [VEIL, DISC | fields | {"knockout": True}, rect("red", 0, 0, 25, 9)], "blend": blend}
    assert_matches(compositor, scene(PHOTO, group, rect("blue", 40, 30, 20, 9)))


def test_it_cuts_to_the_background_or_to_a_named_group(compositor):
    hole = DISC | {"fill_opacity": 0, "knockout": True}
    assert compositor.render(scene(PHOTO, hole, background="lime")).array[20, 30].tolist() == [0, 255, 0, 255]
    inner = {"layers": [VEIL, hole | {"knockout": "outer"}], "blend": "pass-through"}
    outer = {"id": "outer", "layers": [{"fill": "red"}, inner], "blend": "pass-through"}
    assert_color(compositor, scene(PHOTO, outer))
    assert_close(compositor.render(scene(PHOTO, outer)).array[18:26, 28:36], PHOTO["image"][18:26, 28:36])


@pytest.mark.parametrize("fields", [{"knockout": True}, {"blend": "linear-burn"}], ids=" ".join)
@pytest.mark.parametrize(
    ("sibling", "settings"),
    [
        ({"depth": [0, 1, 1, 0]}, {}),
        ({"state": {"depth_test": "less"}}, {"order": "listed"}),
        ({"rotation": 20}, {"antialias": "msaa"}),
        ({}, {"blend_space": "linear"}),
    ],
    ids=["crossing", "listed", "msaa", "linear"],
)
def test_they_work_however_the_siblings_are_drawn(compositor, sibling, settings, fields):
    layers = PHOTO, VEIL | sibling, DISC | fields | {"fill_opacity": 0.4}
    assert_color(compositor, scene(*layers, background="teal", **settings))


@pytest.mark.parametrize(
    "layer",
    [
        DISC | {"knockout": "photo"},
        {"id": "outer", "layers": [{"layers": [DISC | {"knockout": "outer"}]}]},
        DISC | {"knockout": True, "clip": "photo"},
        DISC | {"knockout": True, "blend": "xor"},
        DISC | {"knockout": True, "depth": [0, 1, 1, 0]},
        {"adjust": [{"invert": 1}], "knockout": True},
    ],
    ids=" ".join,
)
def test_a_knockout_that_cannot_be_drawn_is_refused(compositor, layer):
    with pytest.raises(InvalidInput) as refusal:
        compositor.layout(scene(PHOTO, layer))
    assert refusal.value.field == "knockout"
