import pytest

from tests.engine import art
from tests.engine.art import rect, scene
from tests.engine.checks import assert_close, assert_color, assert_same

PHOTO = {"image": art.noise(0, 64, 48, opaque=False)}
CURVE = [(10, 30), (90, 60), (160, 220), (240, 230)]


@pytest.mark.parametrize(
    "steps",
    [
        [{"brightness": 1.7}],
        [{"contrast": 2.5}],
        [{"saturation": 0}],
        [{"saturation": 3}],
        [{"hue": 110}],
        [{"invert": 0.8}],
        [{"exposure": -1.5}],
        [{"exposure": {"stops": 0.5, "offset": 0.05, "gamma": 1.4}}],
        [{"levels": {"black": 30, "white": 200, "gamma": 0.6, "out_black": 250, "out_white": 20}}],
        [{"levels": {"channel": "green", "gamma": 2.2}}],
        [{"curves": {"rgb": CURVE, "blue": [(0, 255), (255, 0)]}}],
        [{"hue_saturation": {"hue": 70, "saturation": 0.4, "lightness": -0.2}}],
        [{"hue_saturation": {"hue": 200, "saturation": 0.5, "lightness": 0.3, "colorize": True}}],
        [
            {
                "hue_saturation": {
                    "ranges": [{"hues": (315, 345, 15, 45), "hue": 40, "saturation": -0.5, "lightness": 0.4}]
                }
            }
        ],
        [{"matrix": [(0, 1, 0, 0), (0.5, 0, 0.5, 0.1), (-1, 0, 0, 1)]}],
        [{"tint": "#ff8040c0"}],
        [{"overlay": "#20408080"}],
        [{"brightness": 3}, {"brightness": 0.3}],
        [{"hue": 60}, {"curves": {"rgb": CURVE}}, {"saturation": 1.5}, {"invert": 1}],
    ],
    ids=str,
)
def test_steps(compositor, steps):
    assert_color(compositor, scene(PHOTO | {"adjust": steps}))


@pytest.mark.parametrize(
    ("step", "rgb"),
    [
        ({"brightness": 0.5}, (100, 50, 25)),
        ({"contrast": 0}, (128, 128, 128)),
        ({"saturation": 0}, (118, 118, 118)),
        ({"hue": 180}, (35, 135, 185)),
        ({"invert": 1}, (55, 155, 205)),
        ({"exposure": -1}, (146, 71, 34)),
        ({"tint": "#ff8000"}, (200, 50, 0)),
        ({"overlay": "white"}, (255, 255, 255)),
    ],
    ids=str,
)
def test_worked_values(compositor, step, rgb):
    assert_close(compositor.render(scene({"fill": "#c8643280", "adjust": [step]})).array, (*rgb, 128), 1)


@pytest.mark.parametrize("space", ["srgb", "linear"])
def test_an_adjustment_layer_equals_adjusting_what_is_behind(compositor, space):
    steps, front = [{"hue": 70}, {"contrast": 1.3}], rect("red", 5, 5, 20, 20, depth=0.1)
    board = scene(front, PHOTO, {"adjust": steps}, blend_space=space)
    assert_same(compositor, board, scene(PHOTO | {"adjust": steps}, front, blend_space=space))
    assert_color(compositor, board)


def test_an_adjustment_layer_changes_the_background_and_has_no_edges(compositor):
    board = scene(
        {"layers": [{"adjust": [{"invert": 1}]}], "blend": "pass-through", "x": 30}, background="red"
    )
    assert_close(compositor.render(board).array, (0, 255, 255, 255))


def test_a_clipped_adjustment_changes_only_its_base(compositor):
    base, steps = rect("#ff000080", 5, 5, 30, 30, id="base"), [{"hue": 120}]
    assert_same(
        compositor,
        scene(PHOTO, base, {"adjust": steps, "clip": "base"}),
        scene(PHOTO, base | {"adjust": steps}),
    )


@pytest.mark.parametrize(
    "fields",
    [
        {"x": 9, "y": 9, "width": 30, "height": 20, "radius": 6},
        {"opacity": 0.4, "mask": {"image": art.grey(0, 9, 9)}},
        {"blend": "luminosity"},
    ],
    ids=" ".join,
)
def test_an_adjustment_layer_can_be_limited(compositor, fields):
    assert_color(compositor, scene(PHOTO, {"adjust": [{"invert": 1}], **fields}))
