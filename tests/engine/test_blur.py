import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from scipy.special import ndtr

from compositor import Compositor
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


PHOTO = {"image": art.noise(3, 64, 48)}
COVERS = {
    "exactly": PHOTO,
    "a little more": PHOTO | {"x": -3, "y": -2, "width": 72},
    "between pixels": PHOTO | {"x": -1.7, "y": -0.6, "scale": 1.06, "snap": False},
    "turned": PHOTO | {"x": 32, "y": 24, "anchor": "center", "scale": 1.25, "rotation": 6},
    "with a shadow": PHOTO | {"shadow": {"blur": 3}},
    "in a group": {"layers": [PHOTO, rect("red", 50, -9, 30, 20)]},
    "in halves": {"layers": [PHOTO | {"width": 30, "height": 48}, rect("red", 30, 0, 34, 48)]},
}


@pytest.mark.parametrize("name", COVERS)
@pytest.mark.parametrize(("blur", "lens"), [(2, 0), (7, 0), (0, 14), (3, 14)])
def test_what_covers_the_canvas_stays_opaque_to_the_border(compositor, name, blur, lens):
    board = scene(COVERS[name] | {"blur": blur}, lens={"focus": 0, "blur": lens} if lens else None)
    assert compositor.render(board).array[..., 3].min() == 255
    if not lens:
        assert_color(compositor, board)


@pytest.mark.parametrize("sigma", [3, 11, 45])
def test_its_edge_pixels_go_on_in_any_slice_or_region(sigma):
    pixels = art.noise(4, 1100, 290)
    pixels[0, :, 0] = pixels[:, -1, 1] = 255
    expected = gaussian_filter(pixels.astype(float), (sigma, sigma, 0), mode="nearest")
    board = {"layers": [{"image": pixels, "blur": sigma}]}
    with Compositor() as whole, Compositor(max_texture_side=1024) as sliced:
        assert_close(whole.render(board).array, expected)
        assert_close(sliced.render(board).array, expected)
        assert_close(whole.render(board, region=(1060, 3, 40, 30)).array, expected[3:33, 1060:])


@pytest.mark.parametrize("fields", [{"shape": "ellipse"}, {"radius": 9}, {"x": 1}])
def test_what_leaves_some_of_the_canvas_bare_still_fades(compositor, fields):
    board = scene({"fill": "red", "blur": 3} | fields)
    assert compositor.render(board).array[0, 32, 3] < 160
    assert_color(compositor, board)
