import numpy as np
import pytest

from compositor import InvalidInput, UnsupportedFile
from tests.engine import art
from tests.engine.art import rect, scene
from tests.engine.checks import assert_close, assert_color, assert_same

PHOTO = {"image": art.noise(0, 64, 48, opaque=False)}
CURVE = [(10, 30), (90, 60), (160, 220), (240, 230)]
CUBE = b'TITLE "Dice"\r\n# Made here\r\nLUT_3D_SIZE 3\r\n' + b"".join(
    b"%f %f %f\r\n" % tuple(row) for row in np.random.default_rng(0).random((27, 3))
)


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
        [{"threshold": 131}],
        [{"gradient_map": ["navy", (0.3, "#f008"), "gold"]}],
        [
            {
                "color_balance": {
                    "shadows": (0.3, -0.2, 0),
                    "midtones": (-0.4, 0.1, 0.5),
                    "highlights": (0, 0.2, -0.3),
                }
            }
        ],
        [
            {
                "color_balance": {
                    "shadows": (0.3, -0.2, 0),
                    "highlights": (0, 0.2, -0.3),
                    "keep_luminosity": False,
                }
            }
        ],
        [{"vibrance": {"amount": 0.7, "saturation": -0.3}}],
        [{"vibrance": {"amount": -0.8}}],
        [
            {
                "selective_color": {
                    "reds": (0.5, -0.3, 0.2, 0.1),
                    "cyans": (0, 1, 0, -0.4),
                    "whites": (0, 0, 0.6, 0.3),
                }
            }
        ],
        [
            {
                "selective_color": {
                    "yellows": (0.4, 0, -1, 0),
                    "neutrals": (-0.2, 0.1, 0, 0),
                    "blacks": (0, 0, 0, -0.5),
                    "absolute": True,
                }
            }
        ],
        [{"photo_filter": {"density": 0.6}}],
        [{"photo_filter": {"color": "teal", "keep_luminosity": False}}],
        [{"black_and_white": {"reds": 1.5, "blues": -0.5}}],
        [{"black_and_white": {"tint": "wheat"}}],
        pytest.param([{"lookup": CUBE}], id="lookup"),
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
        ({"black_and_white": {}}, (120, 120, 120)),
        ({"selective_color": {"reds": (1, 0, 0, 0), "absolute": True}}, (122, 100, 50)),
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


@pytest.mark.parametrize(
    ("file", "error", "words"),
    [
        (CUBE[:-30], InvalidInput, "cut short"),
        (b"LUT_1D_SIZE 2\n0 0 0\n1 1 1", UnsupportedFile, "1D"),
        (b"DOMAIN_MAX 4 4 4\n" + CUBE, UnsupportedFile, "beyond 0 to 1"),
        (art.noise(0, 4, 16), InvalidInput, "is a .cube file"),
    ],
    ids=["cut", "1D", "domain", "image"],
)
def test_a_lookup_table_that_cannot_be_used_says_why(compositor, file, error, words):
    with pytest.raises(error, match=f"adjust.lookup.*{words}"):
        compositor.render(scene(PHOTO | {"adjust": [{"lookup": file}]}))
