import pytest

from tests.engine import art
from tests.engine.art import rect, scene
from tests.engine.checks import assert_color, assert_matches, assert_same

RING = {"image": art.cut_out(art.noise(0, 30, 30), hole=0.5), "x": 12, "y": 6}
CARD = rect("red", 20, 8, 16, 16)
FLOOR = rect("silver", 0, 26, 44, 22, id="floor", depth=0.9)


def silhouette(layer, color, x, y, **fields):
    return layer | {"adjust": [{"overlay": color}], "x": layer["x"] + x, "y": layer["y"] + y, **fields}


@pytest.mark.parametrize("blur", [0, 3])
@pytest.mark.parametrize("placed", [{}, {"rotation": 70}, {"flip": "both"}, {"x": -25}], ids=str)
def test_a_shadow_is_a_moved_silhouette_and_does_not_turn(compositor, placed, blur):
    layer = RING | placed
    cast = layer | {"shadow": {"x": 19, "y": 7, "blur": blur, "color": "#0000ff80"}}
    assert_same(
        compositor, scene(cast), scene(silhouette(layer, "blue", 19, 7, blur=blur, opacity=128 / 255), layer)
    )


def test_the_first_shadow_is_on_top_and_casts_none(compositor):
    shadows = [{"x": 4, "y": 4, "color": "lime"}, {"x": 8, "y": 8, "color": "blue"}]
    expected = scene(silhouette(CARD, "blue", 8, 8), silhouette(CARD, "lime", 4, 4), CARD)
    assert_same(compositor, scene(CARD | {"shadow": shadows}), expected)


@pytest.mark.parametrize("fields", [{"opacity": 0.5}, {"blend": "difference"}], ids=str)
def test_layer_and_shadow_fade_and_blend_as_one(compositor, fields):
    photo, together = (
        {"image": art.smooth(0, 64, 48)},
        {"layers": [silhouette(CARD, "blue", 5, 5), CARD], **fields},
    )
    assert_same(
        compositor,
        scene(photo, CARD | {"shadow": {"x": 5, "y": 5, "color": "blue"}, **fields}),
        scene(photo, together),
    )


@pytest.mark.parametrize(
    "fields",
    [
        {"shadow": {"x": 3, "y": 4, "blur": 1.5}, "scale": 1.5},
        {"shadow": {"x": 2.5, "y": 4.25, "blur": 2}},
        {"shadow": {"x": 5, "y": 5}, "mask": {"image": art.grey(0, 8, 8)}},
        {"shadow": {"x": 6, "y": 6}, "outline": {"width": 3, "color": "blue"}},
        {"shadow": {"skew": 40}},
        {"shadow": {"squash": -0.5}},
        {"shadow": {"squash": -1, "x": 3, "y": 2}, "rotation": 30},
        {"shadow": {"squash": 0.5, "skew": 50}},
        {"shadow": {"squash": -0.75, "skew": -30, "blur": 2}},
    ],
    ids=lambda fields: f"{fields['shadow']} {list(fields)[1:]}",
)
def test_against_the_reference(compositor, fields):
    assert_matches(compositor, scene(CARD | fields), picks=1)


def test_a_shadow_squashed_flat_is_not_seen(compositor):
    assert_same(compositor, scene(CARD | {"shadow": {"squash": 0, "y": 5}}), scene(CARD))


def test_onto_confines_it_and_what_is_in_front_hides_it(compositor):
    rug, wall = rect("lime", 0, 30, 64, 3, depth=0.8), {"fill": "white", "depth": 1}
    card = CARD | {"shadow": {"x": 14, "y": 12, "onto": "floor"}}
    assert_same(
        compositor,
        scene(wall, FLOOR, rug, card),
        scene(wall, FLOOR, rect("black", 34, 26, 10, 10, depth=0.9), rug, CARD),
    )


@pytest.mark.parametrize(
    "floor",
    [
        FLOOR | {"opacity": 0.5},
        FLOOR | {"fill": "#ffffff80"},
        FLOOR | {"depth": 0.1},
        {"layers": [FLOOR], "rotation": 10},
    ],
    ids=["faded", "translucent", "in front", "in a group"],
)
def test_kinds_of_receiver(compositor, floor):
    card = CARD | {"opacity": 0.7, "shadow": {"x": 12, "y": 12, "blur": 2, "onto": ["floor", "wall"]}}
    assert_color(compositor, scene(rect("tan", 40, 0, 24, 26, id="wall", depth=1), floor, card))


@pytest.mark.parametrize("unseen", [{"visible": False}, {"opacity": 0}], ids=str)
def test_an_unseen_layer_casts_nothing(compositor, unseen):
    card = CARD | {"shadow": {"y": 12, "onto": "floor"}, "reflection": {"onto": "floor"}}
    assert_same(compositor, scene(FLOOR, card | unseen, {"layers": [card], **unseen}), scene(FLOOR), 0)


def test_two_layers_can_shade_each_other(compositor):
    left = rect("red", 5, 5, 25, 30, id="left", shadow={"x": 9, "y": 4, "onto": "right"})
    right = rect("lime", 30, 5, 25, 30, id="right", shadow={"x": -9, "y": -4, "onto": "left"})
    assert_color(compositor, scene(left, right))


@pytest.mark.parametrize(
    "content",
    [
        {"image": art.cut_out(art.smooth(3, 60, 50), hole=0.5), "crop": (5, 0, 50, 40), "flip": "x"},
        {"image": art.smooth(4, 40, 30), "radius": 9, "mask": {"image": art.grey(5, 20, 20)}},
        {"fill": "red", "shape": [(0, 0), (40, 10), (10, 35)], "width": 40, "height": 35},
    ],
    ids=["cut-out", "masked", "polygon"],
)
def test_a_kept_shadow_follows_its_layer(compositor, content):
    shadow = [{"x": 7, "y": 5, "blur": 4, "color": "#204c"}, {"x": -9, "blur": 8}]
    for pose in (
        {"x": 30, "y": 20},
        {"x": 40.3, "y": 14.6, "rotation": 37},
        {"x": -20, "scale": 1.3, "rotation": 200},
    ):
        assert_color(
            compositor, scene(content | pose | {"shadow": shadow}, size=(110, 90), background="wheat")
        )


def test_many_kept_shadows_add_up_rightly(compositor):
    card = rect("white", 30, 25, 30, 20, shadow={"blur": 5, "color": "#0006"})
    assert_color(compositor, scene(*[card] * 20, size=(90, 70), background="white"))


def test_layers_of_other_shapes_do_not_share_a_kept_shadow(compositor):
    image, shadow = art.cut_out(art.smooth(6, 40, 40)), {"y": 20, "blur": 3}
    shapes = [
        {},
        {"crop": (0, 0, 20, 20)},
        {"crop": (20, 20, 20, 20)},
        {"crop": (20, 20, 20, 20), "flip": "y"},
    ]
    layers = [
        {"image": image, "x": 50 * at, "width": 40, "height": 40, "shadow": shadow, **shape}
        for at, shape in enumerate(shapes)
    ]
    assert_color(compositor, scene(*layers, size=(200, 80), background="white"))
