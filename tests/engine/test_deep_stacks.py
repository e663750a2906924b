"""Rounding must not pile up, however many layers overlap."""

import numpy as np
import pytest

from tests.engine.art import rect, scene, solid
from tests.engine.checks import assert_close, assert_color
from tests.engine.dice import Dice

SIZE = 6, 4
ARRANGEMENTS = {
    "plain": lambda layers: {"layers": layers},
    "listed": lambda layers: {"layers": layers, "order": "listed"},
    "with state": lambda layers: {
        "layers": [layer | {"state": {"depth_test": "less-equal"}} for layer in layers],
        "order": "listed",
    },
    "in a group": lambda layers: {"layers": [{"layers": layers, "opacity": 0.9}]},
    "in many groups": lambda layers: {
        "layers": [{"layers": layers[at : at + 10], "opacity": 0.9} for at in range(0, len(layers), 10)]
    },
    "clipped": lambda layers: {
        "layers": [{"id": "base", "fill": "#123c"}, *(layer | {"clip": "base"} for layer in layers)]
    },
    "linear": lambda layers: {"layers": layers, "blend_space": "linear"},
    "msaa": lambda layers: {"layers": layers, "antialias": "msaa"},
}


@pytest.mark.parametrize("count", [200, 1000])
@pytest.mark.parametrize(("level", "background"), [(0, "white"), (255, "black")])
def test_faint_layers_add_up_to_their_colour(compositor, level, background, count):
    layers = [{"image": solid((level, level, level, 10), *SIZE)}] * count
    assert_close(
        compositor.render(scene(*layers, size=SIZE, background=background)).array, (*[level] * 3, 255)
    )


@pytest.mark.parametrize("count", [3, 6, 12, 25, 50, 100])
@pytest.mark.parametrize("background", ["#1b2a93", "transparent"])
def test_every_height_of_stack(compositor, background, count):
    """Whichever format a stack of this height is given, it must be enough. Each pixel is another trial."""
    pixels = np.random.default_rng(count).integers(0, 256, (24, 24, 4), np.uint8)
    pixels[..., 3] //= 8
    assert_color(compositor, {"layers": [{"image": pixels}] * count, "background": background})


@pytest.mark.parametrize("count", [200, 1000])
@pytest.mark.parametrize("arrangement", ARRANGEMENTS)
def test_arrangements(compositor, arrangement, count):
    layers = [rect("#faf0c8", 0, 0, *SIZE, opacity=3 / count)] * count
    assert_color(compositor, scene(size=SIZE, background="#102030") | ARRANGEMENTS[arrangement](layers))


@pytest.mark.parametrize(
    ("mode", "count"),
    [("multiply", 200), ("screen", 1000), ("soft-light", 200), ("lighter", 1000), ("destination-out", 200)],
)
def test_modes(compositor, mode, count):
    layers = [{"fill": "#fa8032", "opacity": 0.7 / count, "blend": mode}] * count
    assert_color(compositor, scene(*layers, size=SIZE, background="#90a0b0"))


def test_mixed_modes(compositor):
    dice, modes = Dice(0), ["normal", "multiply", "screen", "overlay"]
    layers = [{"fill": dice.color(), "opacity": 0.02, "blend": dice.choice(modes)} for _ in range(200)]
    assert_color(compositor, scene(*layers, size=SIZE, background="#c0c0c0"))


def test_groups_nested_to_the_limit(compositor):
    layer = {"fill": "#fff"}
    for _ in range(32):
        layer = {"layers": [layer, {"fill": "#ffe0c005"}], "opacity": 0.99}
    assert_color(compositor, scene(layer, size=SIZE, background="black"))
