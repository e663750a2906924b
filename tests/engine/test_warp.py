import numpy as np
import pytest
from scipy.interpolate import BPoly, griddata
from scipy.ndimage import binary_dilation

from tests.engine import art
from tests.engine.art import scene
from tests.engine.checks import assert_close, assert_same
from tests.reference.effects import AROUND
from tests.reference.sampling import bilinear

THIRDS = np.linspace(0, 1, 4)
PHOTO = {"image": art.smooth(0, 40, 30), "x": 12, "y": 9}


def net(columns=THIRDS, rows=THIRDS):
    return np.dstack(np.meshgrid(columns, rows))


def bent():
    return net() + np.random.default_rng(1).uniform(-0.14, 0.14, (4, 4, 2))


def unwarped(points):
    """For each pixel, the point of PHOTO that the patch takes there, and how far inside the photo that is."""
    along = np.linspace(-0.1, 1.1, 61)
    weights = BPoly(np.eye(4)[:, None], [0, 1])(along)
    surface = np.einsum("vr,uc,rcd->vud", weights, weights, points) * (40, 30) + (12, 9)
    pixels = net(np.arange(64), np.arange(48)) + 0.5
    source_px = griddata(
        surface.reshape(-1, 2), (net(along, along) * (40, 30)).reshape(-1, 2), pixels, fill_value=-9
    )
    return source_px, np.minimum(source_px, (40, 30) - source_px).min(-1)


def on_the_edge(inside):
    return binary_dilation(inside > 0, AROUND) & binary_dilation(inside <= 0, AROUND)


@pytest.mark.parametrize("placed", [{}, {"rotation": 20, "flip": "x"}], ids=str)
@pytest.mark.parametrize(
    "warp",
    [
        {"points": net().tolist()},
        {"points": net([0, 0.1, 0.2, 0.3, 1.6 / 3, 2.3 / 3, 1]).tolist(), "columns": [0.3]},
    ],
    ids=["one patch", "two"],
)
def test_a_flat_warp_changes_nothing(compositor, warp, placed):
    photo = PHOTO | {"image": art.noise(0, 40, 30), **placed}
    alpha = compositor.render(scene(photo)).array[..., 3]
    assert_same(compositor, scene(photo | {"warp": warp}), scene(photo), excused=(alpha > 0) & (alpha < 255))


def test_seams_say_which_part_of_the_layer_each_patch_takes(compositor):
    warp = {"points": net(np.linspace(0, 1, 7)).tolist(), "columns": [0.25]}
    us = [compositor.pick(scene(PHOTO | {"warp": warp}), x, 20).u for x in (21, 41)]
    assert us == pytest.approx([9.5 / 20 * 10, 10 + 9.5 / 20 * 30], abs=0.05)


def test_a_bent_layer_follows_its_patch(compositor):
    board = scene(PHOTO | {"warp": {"points": bent().tolist()}})
    source_px, inside = unwarped(bent())
    expected = bilinear(PHOTO["image"].astype(float), source_px) * (inside > 0)[..., None]
    assert_close(compositor.render(board).array, expected, excused=on_the_edge(inside))
    assert_close(compositor.render(board, output="ids").array, inside > 0, 0, on_the_edge(inside))
    hit = compositor.pick(board, 40, 17)
    assert (hit.u, hit.v) == pytest.approx(source_px[17, 40], abs=0.1)


def test_a_bent_layer_has_smooth_edges_and_no_seams(compositor):
    layer = art.rect("#ffffff80", 12, 9, 40, 30, warp={"points": bent().tolist()})
    alpha, inside = compositor.render(scene(layer)).array[..., 3], unwarped(bent())[1]
    assert_close(alpha, (inside > 0) * 128, excused=on_the_edge(inside))
    assert len(np.unique(alpha)) > 30


def test_a_squeezed_layer_does_not_alias(compositor):
    stripes = np.tile(np.arange(240) % 2 * 255, (48, 1)).astype(np.uint8)
    warp = {"points": net([0, 0.04, 0.12, 0.26]).tolist()}
    assert_close(
        compositor.render(scene({"image": stripes, "warp": warp})).array[4:44, 4:56], (128, 128, 128, 255), 7
    )
