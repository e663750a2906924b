"""A picture is the same whichever part of it is asked for, and however it is cut into tiles."""

import numpy as np
import pytest

from compositor import Compositor
from tests.engine import art
from tests.engine.art import rect, scene
from tests.engine.checks import DEPTH_TOLERANCE, assert_close, assert_color, premultiplied

SIZE = 300, 280
# Each lies across x = 256 and y = 256, where the small textures end.
SPOT = {"x": 215, "y": 205, "width": 70, "height": 60}
RING = {"image": art.cut_out(art.smooth(0, 70, 60), hole=0.5), **SPOT}
FLOOR = rect("silver", 0, 220, 300, 60, id="floor", depth=0.9)
LAYERS = {
    "turned": [RING | {"rotation": 20}],
    "gradient": [{"fill": {"type": "radial", "stops": ["red", "#00f8"]}, "shape": "ellipse"}],
    "mode": [FLOOR, RING | {"blend": "difference"}],
    "dissolve": [RING | {"blend": "dissolve", "opacity": 0.5}],
    "operator": [FLOOR, RING | {"blend": "destination-in"}],
    "group": [{"layers": [RING, FLOOR], "opacity": 0.5, "mask": {"image": art.grey(0, 16, 16)}}],
    "blur": [RING | {"blur": 3}],
    "wide blur": [RING | {"blur": 25}],
    "motion blur": [RING | {"motion_blur": {"length": 110, "angle": 25}}],
    "noise": [FLOOR, RING | {"noise": {"amount": 0.2, "seed": 3}}],
    "outline": [RING | {"outline": {"width": 7}}],
    "shadow from afar": [RING | {"x": 20, "y": 20, "shadow": {"x": 200, "y": 190, "blur": 4}}],
    "ground shadow": [FLOOR, RING | {"y": 170, "shadow": {"squash": -0.6, "skew": 30, "onto": "floor"}}],
    "reflection": [FLOOR, RING | {"y": 160, "reflection": {"onto": "floor"}}],
    "displaced group": [{"layers": [RING], "displace": {"map": art.smooth(2, 9, 9), "amount": 12}}],
    "crossing": [RING | {"depth": [0, 1, 1, 0], "opacity": 0.8}, {"fill": "#0f08"}],
    "perspective": [{"image": RING["image"], "corners": [(200, 190), (280, 200), (299, 279), (170, 270)]}],
}


@pytest.fixture(scope="module")
def tiled():
    with Compositor(max_texture_side=256) as opened:
        yield opened


def picture(compositor, board, **view):
    return premultiplied(compositor.render(board, **view).array)


@pytest.mark.parametrize("name", LAYERS)
def test_tiles_and_regions_equal_the_whole(compositor, tiled, name):
    board = scene(*LAYERS[name], size=SIZE)
    whole, ids = picture(compositor, board), compositor.render(board, output="ids").array
    assert whole[231:271, 241:291, 3].any()
    assert_close(picture(tiled, board), whole)
    assert_close(picture(compositor, board, region=(241, 231, 50, 40)), whole[231:271, 241:291])
    # A coverage that is within rounding of the threshold may fall either way.
    assert (tiled.render(board, output="ids").array != ids).sum() <= 2
    assert (
        compositor.render(board, output="ids", region=(241, 231, 50, 40)).array != ids[231:271, 241:291]
    ).sum() <= 2


def test_a_large_image_comes_back_exactly(tiled):
    pixels = art.noise(0, 600, 520, opaque=False) | np.uint8([0, 0, 0, 1])
    board = {"layers": [{"image": pixels}]}
    assert_close(tiled.render(board).array, pixels, 0)
    hit = tiled.pick(board, 590, 515, threshold=0.001)
    assert (hit.u, hit.v) == (590.5, 515.5)


@pytest.mark.parametrize(
    "placed",
    [
        {"rotation": 30},
        {"rotation": -8, "scale": 3, "opacity": 0.5},
        {"scale": 0.7, "flip": "x"},
        {"crop": (101.5, 20, 420, 480), "rotation": 50, "sampling": "nearest"},
        {"rotation": 10, "blend": "multiply", "mask": {"image": art.grey(0, 600, 520)}},
    ],
    ids=lambda placed: " ".join(placed),
)
def test_a_large_images_tiles_join_unseen(tiled, placed):
    layer = {"image": art.patchwork(4, 600, 520), "anchor": (0.43, 0.49), "x": 60, "y": 50, **placed}
    assert_color(tiled, scene(layer, size=(120, 100), background="#8090a0"))


def test_a_large_depth_map(compositor, tiled):
    board = scene(
        {"fill": "red", "depth": {"map": art.grey(0, 600, 300, np.uint16), "white": "far"}}, size=(600, 300)
    )
    got, expected = (each.render(board, output="depth").array for each in (tiled, compositor))
    assert_close(got, expected, DEPTH_TOLERANCE)


def test_the_longest_side_on_the_real_limit(compositor):
    pixels = art.noise(0, 32_768, 2)
    assert_close(compositor.render({"layers": [{"image": pixels}]}).array, pixels, 0)


@pytest.mark.parametrize("name", ["turned", "mode", "blur", "outline", "shadow from afar", "reflection"])
def test_scale_equals_a_scaled_group(compositor, name):
    board = scene(*LAYERS[name], size=SIZE)
    larger = scene({"layers": LAYERS[name], "scale": 1.5}, size=(450, 420))
    assert_close(picture(compositor, board, scale=1.5), picture(compositor, larger))


@pytest.mark.parametrize(
    ("view", "size"),
    [
        ({"scale": 0.5}, (33, 24)),
        ({"scale": 0.3}, (20, 14)),
        ({"region": (0.5, 0.4, 10.4, 10.4)}, (10, 11)),
        ({"region": (1, 1, 3, 3), "scale": 2.5}, (7, 7)),
    ],
)
def test_the_outputs_edges_are_rounded(compositor, view, size):
    frame = compositor.render(scene({"fill": "red"}, size=(65, 47)), **view)
    assert (frame.width, frame.height) == size
    assert_close(frame.array, (255, 0, 0, 255), 0)
