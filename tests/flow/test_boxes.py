"""What the comparison with Chromium leaves out: our own rules, and the pictures."""

import time

import numpy as np
import pytest

from compositor import InvalidInput, Settings
from compositor.render.arranging import still_of
from compositor.scene.parse import parse_scene
from compositor.scene.tree import every_layer, with_children
from tests.engine.checks import assert_same, picked
from tests.flow.dice import FONT, Dice

RED, BLUE = {"fill": "red"}, {"fill": "blue"}
TILE = {"width": 20, "height": 10, **RED}
WORD = {"text": "aaa", "font": FONT, "size": 10, "line_height": 1}
PHOTO = np.full((20, 40, 3), 90, np.uint8)
ROW, COLUMN = {"layout": {"direction": "row"}}, {"layout": {"direction": "column"}}


def scene(*layers, **fields):
    return {"width": 200, "height": 100, "layers": list(layers), **fields}


def box(compositor, scene, **options):
    """The left, top, right and bottom of the layer `it`."""
    corners = next(layer.corners for layer in compositor.layout(scene, **options).layers if layer.id == "it")
    return pytest.approx((*np.min(corners, 0), *np.max(corners, 0)), abs=1e-4)


def it(layer, **fields):
    return {"id": "it", **layer, **fields}


@pytest.mark.parametrize(
    ("layer", "expected"),
    [
        (it(RED, x="10%", y="-10%", width="50%", height="25%"), (20, -10, 120, 15)),
        (it(TILE, x="50%", y="50%", anchor="center"), (90, 45, 110, 55)),
        (it({"image": PHOTO}, width="50%"), (0, 0, 100, 50)),
        (it({"image": PHOTO}, max_height=10), (0, 0, 20, 10)),
        (it(TILE, pin={"right": 5, "bottom": "10%"}), (175, 80, 195, 90)),
        (it(TILE, pin={"right": 5}, y=7, anchor="left"), (175, 2, 195, 12)),
        (it(TILE, pin={"right": 20, "top": 20}, scale=2), (150, 15, 190, 35)),
        (it(TILE, pin={"right": 0, "top": 20}, rotation=90), (185, 15, 195, 35)),
        (it(RED, pin={"bottom": 0}, height=30), (0, 70, 200, 100)),
        (it({"image": PHOTO}, pin={"left": 10, "right": 90}), (10, 0, 110, 50)),
        (it(WORD, x=5, padding=[1, 2, 3, 4]), (5, 0, 41, 14)),
        (it(WORD, text="aaa aaa", max_width=50), (0, 0, 50, 20)),
        (it(WORD, text="aaa aaa", x=190, min_height=5), (190, 0, 260, 10)),
        (it({"qr": "a"}, height="58%", pin={"right": 0}), (142, 0, 200, 58)),
        ({"x": 10, "width": 50, "height": 50, "layers": [it(RED, width="50%")]}, (10, 0, 35, 50)),
        ({"x": 10, "layers": [it(RED, max_height=40)]}, (10, 0, 210, 40)),
        ({"width": 50, "height": 50, "padding": 5, "layers": [it(RED)]}, (5, 5, 45, 45)),
        ({"x": 9, "layers": [TILE | {"x": 40}, it(TILE, pin={"right": -5, "bottom": -5})]}, (54, 5, 74, 15)),
        (it({"layers": [TILE | {"x": 30}, TILE | {"y": 20, "x": 50}]}, x=5, padding=2), (35, 0, 79, 34)),
        (
            it({"layers": [TILE | {"rotation": 90}, RED, TILE | {"x": 99, "visible": False}]}, padding=1),
            (5, -5, 17, 17),
        ),
        (it(ROW, layers=[TILE, TILE], x=100, y=50, anchor="center"), (80, 45, 120, 55)),
    ],
)
def test_places(compositor, layer, expected):
    assert expected == box(compositor, scene(layer))


@pytest.mark.parametrize(
    "absent",
    [
        TILE | {"visible": False},
        WORD | {"text": "", "padding": 9, "background": "red"},
        WORD | {"text": [" ", {"text": ""}]},
        {"qr": "", "width": 50},
        {"adjust": [{"hue": 0}]},
    ],
)
def test_what_shows_nothing_takes_no_room_and_no_gap(compositor, absent):
    layout = {"gap": 7, "align": "start"}
    with_it = scene(TILE, absent, it(TILE), layout=layout)
    assert box(compositor, with_it) == (27, 0, 47, 10)
    assert_same(compositor, with_it, scene(TILE, TILE, layout=layout))


@pytest.mark.parametrize("fields", [{}, ROW])
def test_an_adjustment_layer_reaches_over_the_padding(compositor, fields):
    inverted = scene({"adjust": [{"invert": 1}]}, background="white", padding=9, **fields)
    assert (compositor.render(inverted).array == (0, 0, 0, 255)).all()


def test_a_clipped_layer_lies_in_the_box_of_its_base(compositor):
    layers = TILE, it(BLUE, clip="base", width="50%"), TILE | {"id": "base"}
    assert box(compositor, scene(*layers, **ROW)) == (20, 0, 30, 10)


def test_layout_does_not_distort_an_image_unless_it_is_told_to(compositor):
    logo = {"image": PHOTO, "width": 40}
    assert_same(compositor, scene(logo, **ROW), scene(logo | {"y": 40}))
    assert_same(compositor, scene(logo | {"fit": "fill"}, **ROW), scene(logo | {"height": 100}))


def test_an_image_with_a_fit_takes_the_room_that_is_left(compositor):
    photo = it({"image": PHOTO}, grow=1, fit="contain")
    assert box(compositor, scene(WORD, photo, WORD, **COLUMN)) == (0, 10, 200, 90)


def test_a_text_that_may_lose_height_shrinks_its_letters(compositor):
    words = WORD | {"text": "aaaa aaaa", "size": 40}
    flowed = scene(words | {"min_height": 0}, TILE | {"height": 60, "shrink": 0}, **COLUMN)
    assert_same(
        compositor, flowed, scene(words | {"width": 200, "height": 40}, TILE | {"height": 60, "y": 40})
    )


def test_a_word_that_is_broken_when_measured_is_drawn_so(compositor):
    word = WORD | {"text": "a" * 60}
    assert_same(compositor, scene(word, **COLUMN), scene(word | {"width": 200}))


def test_a_background_is_a_fill_behind_the_box(compositor):
    paint, effects = {"stops": ["gold", "teal"]}, {"x": 20, "y": 20, "opacity": 0.6, "rotation": 90}
    fill = {"fill": paint, "width": 50, "height": 30, "radius": 8}
    plain = scene({"layers": [fill, WORD | {"x": 10, "y": 10}], **effects})
    box = {"padding": 10, "background": paint, "radius": 8, **effects}
    assert_same(compositor, scene(WORD | box), plain)
    assert_same(compositor, scene({"layers": [WORD | {"depth": 1}], **box}), plain)
    assert_same(compositor, scene({"layers": [WORD], **ROW, **box}), plain)


def test_neighbouring_backgrounds_leave_no_seam(compositor):
    cell = {"text": "ab", "size": 11.3, "background": "black", "grow": 1}
    rows = [{"layers": [cell] * 7, **ROW, "grow": 1}] * 6
    assert (compositor.render(scene(*rows, **COLUMN)).array[..., 3] == 255).all()


def test_picks_and_labels_follow(compositor):
    flowed = scene(TILE, it(WORD, padding=5, background="blue", label="badge"), layout={"align": "end"})
    assert [picked(compositor, flowed, x, 82) for x in (19, 21, 59, 61)] == [None, "it", "it", None]
    assert compositor.labels(flowed).boxes.tolist() == [[20, 80, 60, 100]]


def test_a_groups_background_stands_for_the_group(compositor):
    card = it(ROW, layers=[TILE | {"id": "tile"}], padding=10, background="blue", label="card")
    flowed = scene(RED | {"id": "wall"}, {"id": "around", "layers": [card]})
    hit = compositor.pick(flowed, 3, 4)
    assert (hit.layer, hit.groups, hit.u, hit.v) == ("it", ["around"], 3.5, 4.5)
    assert [hit.layer for hit in compositor.pick_all(flowed, 15, 15)] == ["tile", "it", "wall"]
    numbers = {layer.id: layer.number for layer in compositor.layout(flowed).layers}
    assert numbers == {"wall": 1, "around": None, "it": 2, "tile": 3}
    assert compositor.render(flowed, output="ids").array[15, [5, 15, 45]].tolist() == [2, 3, 1]
    assert compositor.labels(flowed).boxes.tolist() == [[0, 0, 40, 30]]


def test_another_size_lays_it_out_again(compositor):
    pinned = scene(it(RED, width="10%", height=10, pin={"right": 0, "bottom": 0}))
    assert box(compositor, pinned, size=(500, 300)) == (450, 290, 500, 300)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"layers": [TILE, WORD], "padding": 3, **COLUMN}, (36, 26)),
        ({"layers": [WORD | {"text": "aaa aaa"}], "width": 40, **ROW}, (40, 20)),
        ({"layers": [{"image": PHOTO}, TILE | {"pin": {"right": 0}}]}, (40, 20)),
        ({"layers": [{"image": PHOTO, "width": "100%"}], "width": 80}, (80, 40)),
        ({"layers": [{"image": PHOTO}], "padding": 5}, (50, 30)),
    ],
)
def test_a_canvas_with_no_size(compositor, fields, expected):
    layout = compositor.layout(fields)
    assert (layout.width, layout.height) == expected


@pytest.mark.parametrize(
    ("layer", "field", "words"),
    [
        (it(TILE, pin={"left": 0}, x=5), "x", "pin.left"),
        (it(TILE, pin={"bottom": 0}, y="5%"), "y", "pin.bottom"),
        (it(TILE, pin={"left": 0, "right": 0}), "width", "pin.left and pin.right"),
        (it(TILE, pin={}), "pin", "at least one"),
        (it(RED, pin={"top": 0}, corners=[[0, 0], [9, 0], [9, 9], [0, 9]]), "corners", "pin"),
        (it(TILE, grow=1), "grow", "no layout"),
        (it(TILE, min_width=9, max_width=8), "min_width", "max_width"),
        (it(TILE, width="wide"), "width", 'a number or a percentage such as "50%"'),
        (it(TILE, width=-1), "width", "greater than 0"),
        (it(TILE, padding=3), "padding", "groups, text and qr"),
        (it(TILE, padding=[1, 2, 3]), "padding", ""),
        (it(WORD, **ROW), "layout", "groups"),
        (it(WORD, lang="zh_CN"), "lang", "language tag"),
        ({"layers": [it(TILE, x=3)], **ROW}, "x", "the parent's layout"),
        ({"layers": [it(TILE, pin={"top": 0}, grow=1)], **ROW}, "grow", "pin"),
        ({"layers": [it(RED, width="50%")], "height": 9, **ROW}, "width", "hugs"),
        ({"layers": [it(RED, height="50%")], "width": 9}, "height", "hugs"),
        ({"layers": [it(TILE, pin={"right": 0})]}, "pin", "no width"),
        ({"layers": [{"layers": [it(RED, max_width="5%")]}], "width": 99, **ROW}, "max_width", "hugs"),
    ],
)
def test_contradictions_are_named(compositor, layer, field, words):
    with pytest.raises(InvalidInput) as caught:
        compositor.render(scene(layer))
    assert (caught.value.layer, caught.value.field.split("[")[0], caught.value.status) == ("it", field, 422)
    assert words in caught.value.cause


def test_a_canvas_cannot_take_its_size_from_a_percentage_of_itself(compositor):
    with pytest.raises(InvalidInput, match="'it', whose size depends on the canvas"):
        compositor.layout({"layers": [it({"image": PHOTO}, width="50%")]})


def test_layout_copies_no_layer():
    row = {"layout": {}, "layers": [TILE, RED | {"max_width": 5}]}
    parsed = parse_scene(scene(TILE, row, layout={}), Settings())
    tree = still_of(parsed, None, 0).boxes(None).tree
    assert list(map(id, tree.layers)) == list(map(id, every_layer(parsed.layers)))
    assert tree.used[-1].x == TILE["width"]


def test_only_the_boxes_that_a_change_reaches_are_laid_out_again():
    groups = ({"id": name, "layout": {}, "layers": [TILE, TILE]} for name in "abc")
    first = parse_scene(scene(*groups, layout={"align": "start"}), Settings())
    a, b, c = first.layers
    second = with_children(first, [], [a, with_children(b, [], b.layers[:1]), c])
    before = still_of(first, None, 0)
    after = still_of(second, None, 0, before=before.root)
    assert after.used(0) is before.used(0)
    assert after.used(2).x == before.used(2).x - TILE["width"]
    assert after.root.used == still_of(second, None, 0).root.used


def test_a_box_that_many_pictures_share_does_not_grow():
    first, root = parse_scene(scene(TILE, TILE, layout={}), Settings()), None
    for width in range(1, 300):
        layers = [first.layers[0].model_copy(update={"width": width / 2}), first.layers[1]]
        root = still_of(with_children(first, [], layers), None, 0, before=root).root
        assert root.used[1].x == width / 2
    assert len(root._box.child(first.layers[1]).answers) < 100


@pytest.mark.parametrize("seed", range(8))
def test_scale_only_magnifies_a_layout(compositor, seed):
    flowed = Dice(seed).scene()
    size = {name: flowed[name] for name in ("width", "height")}
    small = compositor.render(flowed, scale=0.25).array
    nested = compositor.render({"layers": [flowed | {"scale": 0.25}], **size}).array
    assert np.array_equal(small[:-1, :-1], nested[: small.shape[0] - 1, : small.shape[1] - 1])


@pytest.mark.parametrize("wrap", [False, True])
def test_deep_nesting_costs_little(compositor, wrap):
    layer = WORD | {"text": "aaa aaa aaa"}
    for level in range(Settings().max_group_depth - 1):
        layout = {
            "direction": ("row", "column")[level % 2],
            "align": ("baseline", "stretch")[level % 3 == 0],
            "wrap": wrap,
        }
        layer = {"layers": [layer, WORD, {"image": PHOTO}], "layout": layout, "padding": 1, "grow": 1}
    start = time.process_time()
    compositor.layout(scene(layer, **COLUMN))
    assert time.process_time() - start < 1


@pytest.mark.parametrize(
    ("fields", "parent", "size"),
    [
        ({}, ROW | {"width": 30}, (30, 40)),
        ({}, COLUMN | {"height": 10}, (60, 10)),
        ({"grow": 1}, ROW | {"width": 90}, (90, 40)),
        ({"max_width": 15}, {}, (15, 40)),
    ],
)
def test_a_polygon_is_scaled_with_the_box_that_it_asked_for(compositor, fields, parent, size):
    def kite(width, height):
        points = np.multiply([(0.5, 0), (1, 0.3), (0.5, 1), (0, 0.3)], (width, height)).tolist()
        return RED | {"shape": points, "width": width, "height": height}

    assert_same(compositor, scene(parent | {"layers": [kite(60, 40) | fields]}), scene(kite(*size)))


@pytest.mark.parametrize("fields", [{"width": "50%"}, {"grow": 1, "max_width": 30}])
def test_a_polygon_that_asks_for_no_pixels_is_shrunk_into_its_place_in_a_row(compositor, fields):
    large = RED | {"shape": [(50, 0), (100, 100), (0, 100)]} | fields
    small = RED | {"shape": [(15, 0), (30, 20), (0, 20)], "width": 30, "height": 20}
    assert_same(compositor, scene(ROW | {"width": 60, "height": 20, "layers": [large]}), scene(small))
