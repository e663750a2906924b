import numpy as np
import pytest
from scipy.special import ndtr

from tests.engine import art
from tests.engine.art import rect, scene
from tests.engine.checks import assert_close, assert_color, assert_same


@pytest.mark.parametrize("sigma", [2, 3.3, 5, 8, 13, 30, 70, 200, 500])
def test_a_blurred_rectangle_is_the_gaussians_integral(compositor, sigma):
    """Most of it lies off the canvas, and still counts."""
    x, y = np.meshgrid(np.arange(120) + 0.5, np.arange(90) + 0.5)
    expected = (ndtr((61 - x) / sigma) - ndtr((-339 - x) / sigma)) * (
        ndtr((y - 37) / sigma) - ndtr((y - 337) / sigma)
    )
    board = scene(rect("white", -339, 37, 400, 300, blur=sigma), size=(120, 90), background="black")
    assert_close(compositor.render(board).array[..., 0], expected * 255)


@pytest.mark.parametrize("sigma", [1, 1.6, 2.5, 4, 7])
def test_noise(compositor, sigma):
    assert_color(compositor, scene({"image": art.patchwork(0, 60, 40, 11), "x": 9, "y": -3, "blur": sigma}))


def test_a_tiny_blur_changes_nothing(compositor):
    photo = {"image": art.noise(0, 40, 30), "x": 5, "y": 5}
    assert_same(compositor, scene(photo | {"blur": 0.05}), scene(photo))


@pytest.mark.parametrize("scale", [2, (2, 0.5)], ids=str)
def test_scale_magnifies_it(compositor, scale):
    assert_color(compositor, scene(rect("red", 10, 10, 20, 16, blur=3, scale=scale)))


def test_two_blurs_make_one(compositor):
    square = rect("red", 20, 14, 20, 20)
    assert_same(compositor, scene({"layers": [square | {"blur": 3}], "blur": 4}), scene(square | {"blur": 5}))


def test_it_comes_after_the_radius_and_before_the_mask(compositor):
    mask = {"image": np.array([[0] * 15 + [255] * 15], np.uint8)}
    assert_color(compositor, scene(rect("red", 16, 10, 30, 26, radius=13, blur=3, mask=mask)))
