"""Any mix of the layout and text fields gives a picture or one of our errors, and large scenes cost in proportion."""

import random
import sys

import numpy as np
import pytest

from compositor import InvalidInput

PHOTO = np.pad(np.full((3, 9, 3), 90, np.uint8), ((2, 2), (2, 2), (0, 0)), constant_values=255)
SIZES = [1e-300, 1e-9, 1e-5, 0.4, 7, 30, 1e7, "0%", "50%", "99999%"]
PAINTS = [
    "red",
    "transparent",
    {"stops": ["red", "#00f0"], "radius": 1e-300},
    {"stops": ["red", "blue"], "type": "radial"},
]
BOXED = {"padding": [0, 3, 1e7, [0, 1e-9]], "background": PAINTS}
ANY = {
    **dict.fromkeys(["width", "height", "min_width", "max_height"], SIZES),
    "max_width": [0, *SIZES],
    "min_height": [0, *SIZES],
    "radius": [4, 1e7],
    "visible": [False],
    "scale": [1e-300, 1e-9, 0.5, 1e4],
    "rotation": [30, 90],
    "anchor": ["center", [1e7, 0]],
    "flip": ["x"],
    "pin": [{"left": 0, "right": 1e7}, {"bottom": "-99999%"}, {"top": 2, "right": 2}],
    "animate": [{"scale": [[0, 0], [1, 1]]}, {"max_width": [[0, 0], [1, 50, "cubic-bezier(0, 9, 1, -9)"]]}],
}
IN_A_FLOW = {"grow": [1e-9, 1, 1e4], "shrink": [0, 1e-9], "align_self": ["baseline", "end"]}
FLAT = [[[x / 3, y * 1e-9] for x in range(4)] for y in range(4)]
WARP = {"warp": [{"points": FLAT}, {"cylinder": {"angle": 1}}, {"cylinder": {"angle": 360, "tilt": 80}}]}
TEXTS = [
    "",
    "\n",
    "a",
    "a **b** 😀\xad\n\u200f1 x",
    [],
    [{"text": "a", "size": 1e-9}, {"text": "\u0301 b", "size": 1e4}],
]
OWN = {
    "fill": {"fill": PAINTS, **WARP},
    "image": {
        "image": [PHOTO],
        "key": [True],
        "trim": [True],
        "fit": ["cover"],
        "crop": [[0.5, 0.5, 1e-300, 2]],
        **WARP,
    },
    "qr": {"qr": ["", "a", "\0"], "color": PAINTS, **BOXED, **WARP},
    "text": {
        "text": TEXTS,
        "color": PAINTS,
        "size": [1e-9, 9, 1e4],
        "line_height": [1e-9, 100],
        "max_lines": [1],
        "letter_spacing": [-1000, 3],
        "markup": [True],
        "underline": [True],
        "valign": ["baseline", "bottom"],
        "lang": ["ja", "zzzzzzzz-1-u-lb"],
        **BOXED,
        **WARP,
    },
    "layers": {"layers": [[]], **BOXED},
}


def layer(dice, depth, flows):
    kind = dice.choice([*OWN, "layers"] if depth < 2 else list(OWN))
    choices = ANY | OWN[kind] | (IN_A_FLOW if flows else {"x": [-1e7, 3]})
    fields = {
        name: dice.choice(choices[name]) for name in [kind, *dice.sample(list(choices), dice.randint(0, 5))]
    }
    return fields | group(dice, depth + 1) if kind == "layers" and depth < 2 else fields


def group(dice, depth):
    layout = {
        "direction": dice.choice(["row", "column"]),
        "wrap": dice.random() < 0.3,
        "gap": dice.choice([0, 2, 1e7]),
    }
    flows = dice.random() < 0.6
    return {
        "layout": layout if flows else None,
        "layers": [layer(dice, depth, flows) for _ in range(dice.randint(0, 2))],
    }


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(4))
def test_odd_scenes_are_drawn_or_refused(compositor, seed, long):
    dice, drawn, count = random.Random(seed), 0, 2500 if long else 100
    for _ in range(count):
        scene = {"width": 64, "height": 48, **group(dice, 0)}
        try:
            drawn += compositor.render(scene, time=dice.choice([0, 0.3])).array.shape == (48, 64, 4)
        except InvalidInput:
            pass
        except Exception as error:
            raise AssertionError(scene) from error
    assert drawn > count / 3


@pytest.mark.parametrize(
    "scene_of",
    [
        lambda count: {"layout": {"wrap": True}, "layers": [{"fill": "red", "width": 9, "grow": 1}] * count},
        lambda count: {
            "layout": {},
            "layers": [{"fill": "red", "grow": 1, "max_width": at / 9e3} for at in range(count)],
        },
        lambda count: {
            "layers": [
                {
                    "text": [{"text": "ab ", "size": 9 + at % 7} for at in range(count)],
                    "width": 99,
                    "height": 99,
                }
            ]
        },
        lambda count: {"layers": [{"text": "**a** *b\n" * count, "markup": True, "max_width": 50}]},
        lambda count: {"layers": [{"text": "a" * 9 * count, "max_lines": 1, "width": 99}]},
    ],
)
def test_the_calls_grow_in_proportion(compositor, scene_of):
    def calls(count):
        made = []
        sys.setprofile(lambda *_: made.append(None))
        try:
            compositor.layout({"width": 100, "height": 100, **scene_of(count)})
        finally:
            sys.setprofile(None)
        return len(made)

    calls(9)
    assert calls(1000) < 13 * calls(100)
