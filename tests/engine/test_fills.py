import numpy as np
import pytest

from tests.engine.art import rect, scene
from tests.engine.checks import assert_close, assert_matches

STOPS = ["red", "#00ff0080", "blue"]
STAR = [(20, 0), (32, 38), (0, 14), (40, 14), (8, 38)]


def area(compositor, **fields):
    return compositor.render(scene(rect("red", 10, 4, 40, 38, **fields))).array[..., 3].sum() / 255


@pytest.mark.parametrize(
    "gradient",
    [
        {"stops": STOPS},
        {"stops": STOPS, "angle": 60},
        {"stops": [(0.2, "red"), (0.5, "lime"), (0.5, "black"), (0.9, "white")], "angle": 90},
        {"stops": [(0.5, "black"), (0.53, "white")], "angle": 35},
        {"stops": STOPS, "type": "radial"},
        {"stops": STOPS, "type": "radial", "center": (0.2, 0.9)},
        {"stops": STOPS, "type": "radial", "radius": (0.3, 0.6)},
    ],
    ids=str,
)
def test_gradients(compositor, gradient):
    assert_matches(compositor, scene(rect(gradient, 2, 3, 60, 40, flip="x")), picks=1)


def test_a_gradient_to_transparent_keeps_its_colour(compositor):
    assert_close(
        compositor.render(scene({"fill": {"stops": ["white", "transparent"]}}, background="white")).array, 255
    )


def test_a_gradient_points_down_by_default(compositor):
    pixels = compositor.render(scene({"fill": {"stops": ["black", "white"]}}, size=(1, 255))).array
    assert_close(pixels[..., 0], np.arange(255)[:, None] + 0.5, 1)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"shape": "ellipse"}, np.pi * 20 * 19),
        ({"radius": 10}, 40 * 38 - (4 - np.pi) * 10**2),
        ({"radius": 1000}, 40 * 38 - (4 - np.pi) * 19**2),
        ({"shape": [(0, 0), (40, 0), (13, 38)]}, 40 * 38 / 2),
        ({"shape": [(-50, -50), (90, -50), (90, 10.5), (-50, 10.5)]}, 40 * 10.5),
    ],
    ids=str,
)
def test_shapes_have_their_area(compositor, fields, expected):
    assert area(compositor, **fields) == pytest.approx(expected, abs=2)


@pytest.mark.parametrize("placed", [{}, {"flip": "y", "rotation": 20}, {"scale": (1.3, 0.6)}], ids=str)
def test_a_polygon_fills_by_the_nonzero_rule(compositor, placed):
    assert_matches(compositor, scene(rect("red", 10, 4, 40, 38, shape=STAR, **placed)), picks=1)


def test_a_polygons_inner_crossings_leave_no_line(compositor):
    assert compositor.render(scene(rect("red", 0, 0, 40, 38, shape=STAR))).array[11:24, 18:22, 3].min() == 255
