import numpy as np
import pytest

from compositor import Compositor, InvalidInput, LimitExceeded
from compositor.scene.document import Scene, walk
from tests.engine import art
from tests.engine.art import rect, scene
from tests.engine.checks import assert_close, assert_color, assert_matches, picked, premultiplied
from tests.engine.dice import Dice, seeds
from tests.engine.test_random_scenes import EVERYTHING

SIZE = (96, 80)
BEHIND = {"image": art.smooth(1, *SIZE)}
RING = {"id": "ring", "image": art.cut_out(art.smooth(2, 56, 56), hole=0.3), "x": 18, "y": 10}
BOX = rect("#c84", 24, 20, 44, 36, id="box")
STOPS = ["red", (0.4, "#0f08"), "blue"]
WAVE = [(0, 0), (90, 200), (170, 90), (255, 255)]
TILE = art.noise(3, 7, 5, opaque=False)

STYLES = [
    {"drop_shadow": {"x": 6, "y": 3.5, "size": 7, "color": "#20a", "blend": "multiply", "opacity": 0.8}},
    {"drop_shadow": {"x": -5, "size": 10, "contour": WAVE, "through": True}},
    {"inner_shadow": {"x": 4, "y": 5, "size": 6, "color": "#808", "blend": "linear-burn"}},
    {"outer_glow": {"size": 11, "color": "gold", "blend": "linear-dodge", "opacity": 0.7}},
    {"outer_glow": {"size": 12, "color": {"stops": STOPS}, "range": 0.8}},
    {"inner_glow": {"size": 9, "blend": "screen"}},
    {"inner_glow": {"size": 9, "source": "center", "contour": WAVE, "joined": True}},
    {"overlay": {"color": {"stops": STOPS, "angle": 70}, "blend": "overlay"}},
    {
        "overlay": {
            "color": {"pattern": TILE, "scale": 3, "rotation": 20, "x": 2},
            "opacity": 0.7,
            "joined": True,
        }
    },
    {"satin": {"size": 8, "invert": True, "blend": "multiply", "opacity": 0.6}},
    {"stroke": {"width": 5, "color": {"type": "radial", "stops": STOPS}, "blend": "difference"}},
    {
        "stroke": {
            "width": 9,
            "position": "center",
            "color": {"pattern": TILE},
            "opacity": 0.6,
            "knockout": True,
        }
    },
    {"bevel": {"size": 8}},
    {"bevel": {"style": "outer", "size": 6, "depth": -2, "angle": 80, "altitude": 50, "soften": 3}},
    {"bevel": {"style": "emboss", "size": 7, "contour": WAVE, "depth": 0.4}},
    {"bevel": {"style": "pillow", "size": 6, "highlight": "gold", "highlight_blend": "normal"}},
    {"bevel": {"size": 9, "gloss": WAVE}},
]
# These go by the distance to the contour, which is exact along straight sides.
BY_DISTANCE = [
    {"drop_shadow": {"x": 5, "size": 10, "spread": 0.4}},
    {"inner_shadow": {"y": 3, "size": 10, "spread": 0.5}},
    {"outer_glow": {"size": 14, "precise": True, "range": 1}},
    {"inner_glow": {"size": 12, "precise": True}},
    {"bevel": {"size": 8, "chisel": True}},
]


def name_of(style):
    return next(iter(style))


@pytest.mark.parametrize("style", STYLES, ids=name_of)
@pytest.mark.parametrize(
    "more", [{}, {"blend": "multiply", "fill_opacity": 0.5, "opacity": 0.8}], ids=["", "faded"]
)
def test_each_style(compositor, style, more):
    assert_color(compositor, scene(BEHIND, RING | more | {"styles": [style]}, size=SIZE))


@pytest.mark.parametrize("style", BY_DISTANCE, ids=name_of)
def test_styles_that_go_by_distance(compositor, style):
    wall = rect("#c84", 40, -100, 200, 300, styles=[style])
    assert_color(compositor, scene(BEHIND, wall, size=SIZE))


@pytest.mark.parametrize("seed", range(12))
def test_seeded_stacks_of_styles(compositor, seed):
    rng = np.random.default_rng(seed)
    styles = [STYLES[at] for at in sorted(rng.choice(len(STYLES), 3, replace=False))]
    layer = [BOX, RING, {"layers": [RING, BOX], "width": 96, "height": 80}][seed % 3] | {"styles": styles}
    behind = [BEHIND, {"image": art.smooth(5, *SIZE, opaque=False)}][seed % 2]
    layer["edge_gamma"] = 1 + seed % 4 / 4
    assert_matches(compositor, scene(behind, layer, size=SIZE), scale=2 if seed % 5 == 4 else 1)


@pytest.mark.parametrize("style", [STYLES[0], STYLES[7], STYLES[12]], ids=name_of)
def test_in_linear_light(compositor, style):
    assert_color(compositor, scene(BEHIND, RING | {"styles": [style]}, size=SIZE, blend_space="linear"))


@pytest.mark.parametrize("style", STYLES + BY_DISTANCE, ids=name_of)
def test_a_part_is_exactly_that_of_the_whole(compositor, style):
    board = scene(BEHIND, RING | {"styles": [style]}, size=SIZE)
    whole = compositor.render(board).array
    for x, y, width, height in (66, 30, 21, 19), (0, 0, 17, 80), (40, 66, 9, 1):
        part = compositor.render(board, region=(x, y, width, height)).array
        assert np.array_equal(part, whole[y : y + height, x : x + width])


@pytest.mark.parametrize(
    "options",
    [
        {"blend_if": [{"this": (60, 120, 200, 240)}]},
        {"blend_if": [{"behind": (0, 0, 90, 170)}, {"channel": "blue", "behind": (40, 140, 255, 255)}]},
        {"channels": ["red", "blue"], "opacity": 0.7, "blend": "screen"},
        {"blend_if": [{"this": (90, 160, 255, 255)}], "styles": [STYLES[2]]},
    ],
    ids=lambda options: next(iter(options)),
)
def test_blending_options(compositor, options):
    assert_color(compositor, scene(BEHIND, RING | options, size=SIZE))
    if "styles" not in options:
        assert_color(compositor, scene(BEHIND, {"adjust": [{"invert": 1}]} | options, size=SIZE))


def test_photoshops_gamma_lightens_the_edges_of_black_on_white(compositor):
    edge = {"image": art.solid((0, 0, 0, 170), 8, 8), "edge_gamma": 1.53}
    assert_close(
        compositor.render(scene(edge, size=(8, 8), background="white")).array, (125, 125, 125, 255), 1
    )


@pytest.mark.parametrize(
    "base",
    [
        RING | {"blend": "difference", "fill_opacity": 0.3},
        {"layers": [RING | {"blend": "difference"}], "blend": "pass-through"},
    ],
)
def test_layers_clipped_apart_blend_by_themselves(compositor, base):
    base = base | {"id": "base", "clip_apart": True, "opacity": 0.9}
    assert_color(compositor, scene(BEHIND, base, BOX | {"clip": "base", "blend": "multiply"}, size=SIZE))


@pytest.mark.parametrize("kind", ["angular", "reflected", "diamond"])
def test_gradients_fill_shapes_and_text_alike(compositor, kind):
    gradient = {
        "type": kind,
        "stops": ["red", "lime", "red"],
        "angle": 25,
        "center": (0.4, 0.6),
        "radius": 0.4,
    }
    filled = assert_color(compositor, scene({"fill": gradient}, size=SIZE))
    text = {"text": "HH", "size": 60, "weight": 900, "color": gradient, "width": 96, "height": 80}
    got = premultiplied(compositor.render(scene(text, size=SIZE)).array)
    assert_close(got, filled.rgba, excused=got[..., 3] < 255, least_compared=0.1)


def test_a_pattern_fills(compositor):
    assert_color(
        compositor, scene(BOX | {"fill": {"pattern": TILE, "scale": 2.5, "rotation": -30}}, size=SIZE)
    )
    got = compositor.render(scene({"fill": {"pattern": TILE | 1, "x": -1}}, size=(20, 10))).array
    assert np.array_equal(got, np.tile(TILE | 1, (2, 3, 1))[:, 1:])


def test_a_layer_that_only_its_styles_show_is_picked_by_its_shape(compositor):
    board = scene(BOX | {"fill_opacity": 0, "styles": [STYLES[3], STYLES[12]]}, size=SIZE)
    assert (picked(compositor, board, 40, 40), picked(compositor, board, 22, 40)) == ("box", None)


def test_a_reflection_shows_styles(compositor):
    box = rect("red", 10, 4, 20, 20, styles=[{"overlay": {"color": "blue"}}])
    mirrored = box | {"reflection": {"onto": "floor", "opacity": 1, "fade": 0}}
    assert compositor.render(scene({"id": "floor", "fill": "white"}, mirrored)).array[30, 20].tolist() == [
        0,
        0,
        255,
        255,
    ]


@pytest.mark.parametrize(
    ("fields", "error", "words"),
    [
        ({"styles": [{}]}, InvalidInput, "exactly one field"),
        ({"styles": [{"overlay": {"color": "red", "blend": "xor"}}]}, InvalidInput, "overlay.blend"),
        ({"styles": [STYLES[0]], "depth": (0, 0, 1, 1)}, InvalidInput, "depth that varies"),
        ({"blend_if": [{"this": (9, 0, 255, 255)}]}, InvalidInput, "must not decrease"),
        ({"styles": [{"outer_glow": {"size": 5000}}]}, LimitExceeded, "max_blur"),
    ],
)
def test_refusals(compositor, fields, error, words):
    with pytest.raises(error, match=words):
        compositor.render(scene(BOX | fields))


@pytest.mark.parametrize("seed", seeds(10))
def test_styles_among_every_other_feature(compositor, seed):
    """Whatever is around them, a part is that of the whole, and a style that paints nothing changes nothing."""
    dice = Dice(f"styles {seed}")
    board = Scene(**dice.scene(dice.siblings(EVERYTHING.split(), 5)))
    before = compositor.render(board).array
    able = [
        layer
        for layer in walk(board.layers)
        if layer.kind != "adjust"
        and layer.blend in ("normal", "multiply")
        and isinstance(layer.depth, float | int)
    ]
    for layer in able:
        layer.styles = [{"overlay": {"color": "transparent"}}]
    assert_close(premultiplied(compositor.render(board).array), premultiplied(before))
    for layer in able:
        layer.styles = [dice.choice(STYLES + BY_DISTANCE) for _ in range(2)]
    # A region has another origin, and so its places round differently.
    whole, part = (
        premultiplied(compositor.render(board, region=each).array) for each in (None, (21, 13, 30, 27))
    )
    assert_close(part, whole[13:40, 21:51], 1.5)


def test_an_edit_beside_styles_gives_exactly_a_whole_render(compositor, tmp_path):
    styled = RING | {"styles": STYLES + BY_DISTANCE, "edge_gamma": 1.5}
    with Compositor(data_dir=tmp_path) as session:
        board = session.create_scene(scene(BEHIND, rect("blue", 0, 0, 5, 5, id="dot"), styled, size=SIZE))
        for x, y in (0, 0), (70, 30), (12, 66), (40, 40):
            expected = scene(BEHIND, rect("blue", x, y, 5, 5), styled, size=SIZE)
            assert np.array_equal(
                board.render({"dot": {"x": x, "y": y}}).array, compositor.render(expected).array
            )
