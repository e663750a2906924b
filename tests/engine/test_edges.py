"""The three kinds of antialiasing, and the joins between the cells that an image is drawn in."""

import numpy as np
import pytest

from tests.engine import art
from tests.engine.art import rect, scene, solid
from tests.engine.checks import assert_close, assert_color

KINDS = ["coverage", "msaa", "none"]


@pytest.mark.parametrize("rotation", [0.5, 17, 45, 100])
@pytest.mark.parametrize("content", [{"fill": "red"}, {"image": art.noise(0, 30, 21)}], ids=["fill", "image"])
def test_coverage_is_the_product_of_two_box_filters(compositor, content, rotation):
    layer = {**content, "x": 15.3, "y": 12.6, "width": 30, "height": 21, "rotation": rotation}
    assert_color(compositor, scene(layer, rect("blue", 5, 5, 50, 0.3, rotation=rotation)), exact_edges=True)


@pytest.mark.parametrize(("antialias", "levels"), [("none", 2), ("msaa", 5)])
def test_the_levels_on_an_edge(compositor, antialias, levels):
    board = scene(rect("white", 15, 12, 30, 20, rotation=17), antialias=antialias, background="black")
    red = compositor.render(board).array[..., 0] / 255
    assert set(np.unique(red * (levels - 1)).round(1)) == set(range(levels))
    assert red.sum() == pytest.approx(600, abs=4)


@pytest.mark.parametrize(
    "shape", [{"shape": "ellipse"}, {"radius": 8}, {"shape": [(0, 0), (30, 7), (9, 20)]}], ids=str
)
def test_none_leaves_no_soft_pixel_on_a_shape(compositor, shape):
    board = scene(rect("white", 15, 12, 30, 20, rotation=17, **shape), antialias="none")
    assert np.unique(compositor.render(board).array[..., 3]).tolist() == [0, 255]


def test_msaa_never_samples_outside_the_crop(compositor):
    framed = np.pad(solid((0, 0, 255, 255), 4, 4), ((2, 2), (2, 2), (0, 0)), constant_values=255)
    layer = {"image": framed, "crop": (2, 2, 4, 4), "x": 15, "y": 9, "width": 30, "rotation": 25}
    assert_close(compositor.render(scene(layer, antialias="msaa", background="blue")).array, (0, 0, 255, 255))


def test_msaa_leaves_no_seam_between_turned_neighbours(compositor):
    halves = [rect("white", -100, -100, 130, 300), rect("white", 30, -100, 130, 300)]
    board = scene({"layers": halves, "rotation": 20}, antialias="msaa", background="black")
    assert_close(compositor.render(board).array, 255)


@pytest.mark.parametrize("antialias", KINDS)
@pytest.mark.parametrize(
    ("rotation", "scale"), [(0.2, 1), (13, 1.7), (45, 1), (71, 0.6), (133, 0.37), (0, 0.83)]
)
def test_cells_join_with_no_crack_and_no_overlap(compositor, antialias, rotation, scale):
    """Cells of alpha 255 and 254 are drawn in different passes, and those of 128 show a second coat."""
    alphas = art.patchwork(1, 700, 700, 70)[..., 3]
    placed = {"anchor": "center", "x": 80.3, "y": 80.1, "rotation": rotation, "scale": scale}
    for high, low in ((255, 254), (128, 127)):
        pixels = solid(255, 700, 700)
        pixels[..., 3] = np.where(alphas == 255, high, low)
        board = scene({"image": pixels, **placed}, size=(160, 160), background="black", antialias=antialias)
        assert_close(compositor.render(board).array, (high, high, high, 255))


@pytest.mark.parametrize(("rotation", "scale"), [(13, 2.6), (45, 1), (71, 0.62), (200, 0.3)])
def test_a_cut_out_loses_nothing_at_the_rims_of_its_cells(compositor, rotation, scale):
    layers = [
        {
            "image": art.patchwork(seed, 400, 400, 64),
            "anchor": "center",
            "x": 80,
            "y": 70,
            "rotation": rotation * seed,
            "scale": scale,
        }
        for seed in (1, 2)
    ]
    assert_color(compositor, scene(*layers, size=(160, 140), background="magenta"))
