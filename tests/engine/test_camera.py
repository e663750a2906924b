import numpy as np
import pytest
from scipy.ndimage import binary_dilation, maximum_filter, minimum_filter

from tests.engine import art
from tests.engine.art import rect, scene
from tests.engine.checks import assert_close, assert_matches, picked
from tests.engine.dice import WIDTH, Dice, seeds
from tests.engine.test_lens import SIZE, SUBJECT, mapped
from tests.reference import optics
from tests.reference.sampling import bilinear

RED, BLUE = np.uint8([255, 0, 0, 255]), np.uint8([0, 0, 255, 255])
PORTRAIT = np.where(SUBJECT[..., None], RED, BLUE)


def camera_of(dice):
    shift = {"x": dice.number(-14, 14), "y": dice.number(-14, 14), "pivot": dice.number(0, 1)}
    return shift | dice.maybe(0.5, zoom=dice.number(0.85, 1.2))


def near_a_step(depths, step, reach):
    """Or near a gap."""
    depths = np.nan_to_num(depths, nan=9)
    steps = (maximum_filter(depths, 3) - minimum_filter(depths, 3) > step) | (depths == 9)
    return maximum_filter(steps, 2 * reach + 1)


@pytest.mark.parametrize("seed", seeds(5))
@pytest.mark.parametrize("features", ["masks modes", "groups perspective"])
def test_random_flat_layers(compositor, features, seed):
    dice = Dice(f"camera {features} {seed}")
    layers = dice.siblings(features.split(), 5)
    for group in (layer for layer in layers if "layers" in layer and layer.get("blend") != "pass-through"):
        group["camera"] = camera_of(dice)
    assert_matches(compositor, dice.scene(layers, camera=camera_of(dice)), picks=2)


@pytest.mark.parametrize("seed", seeds(8))
def test_random_surfaces(compositor, seed):
    dice = Dice(f"parallax {seed}")
    camera, image = camera_of(dice), art.smooth(seed, *SIZE)
    depths = 0.5 + 0.5 * art.waves(seed, *SIZE, 1, turns=0.7)[..., 0] - dice.number(0.25, 0.5) * SUBJECT
    board = {"layers": [mapped(image, depths)], "camera": camera}
    sources, seen = optics.seen_by(camera, depths)
    unsure = near_a_step(seen, 0.1, 2)
    unsure |= bilinear(near_a_step(depths, 0.1, 2) * 1.0, sources := np.nan_to_num(sources)) > 0
    got = compositor.render(board).array
    assert_close(got, bilinear(image * 1.0, sources), excused=unsure, least_compared=0.4)
    assert_close(got[..., 3], 255, 0)
    depth = compositor.render(board, output="depth").array
    assert_close(depth, np.nan_to_num(seen), 0.01, unsure, least_compared=0.4)
    for y, x in dice.sample(np.argwhere(~unsure).tolist(), 3):
        hit = compositor.pick(board, x, y)
        assert (hit.u, hit.v) == pytest.approx(sources[y, x], abs=0.25)


@pytest.mark.parametrize("shift", [(24, 0), (-10, 16), (0, -6)], ids=str)
def test_a_gap_is_filled_from_the_far_side(compositor, shift):
    camera = {"x": shift[0], "y": shift[1]}
    board = {"layers": [mapped(PORTRAIT, 1 - SUBJECT)], "camera": camera}
    there = np.roll(SUBJECT, (shift[1] // 2, shift[0] // 2), (0, 1))
    assert_close(compositor.render(board).array, np.where(there[..., None], RED, BLUE), 0)
    assert_close(compositor.render(board, output="depth").array, 1 - there, 1e-6)


def test_a_fringe_goes_with_its_subject(compositor):
    wider = binary_dilation(SUBJECT)
    board = {"layers": [mapped(np.where(wider[..., None], RED, BLUE), 1 - SUBJECT)], "camera": {"x": 24}}
    assert_close(compositor.render(board).array, np.where(np.roll(wider, 12, 1)[..., None], RED, BLUE), 0)


@pytest.mark.parametrize("x", [20, -20, 33])
def test_an_edge_whose_depth_is_soft_moves_in_one_piece(compositor, x):
    distance = art.from_middle(*SIZE)
    image = np.rint(BLUE + np.clip(20.5 - distance, 0, 1)[..., None] * (RED * 1.0 - BLUE)).astype(np.uint8)
    board = {"layers": [mapped(image, np.clip(distance - 19.2, 0, 1))], "camera": {"x": x, "pivot": 1}}
    assert_close(compositor.render(board).array[:, 34:-34], np.roll(image, x, 1)[:, 34:-34])


def test_a_camera_that_barely_moves_barely_changes_the_picture(compositor):
    layers = [mapped(art.noise(0, *SIZE), 1 - SUBJECT), rect("gold", 0, 30, WIDTH, 12, depth=0.5)]
    still, moved = (compositor.render({"layers": layers, "camera": {"x": x}}).array for x in (0, 0.004))
    assert_close(moved, still)


@pytest.mark.parametrize("depth", [0, 1, [0, 1, 1, 0]], ids=str)
def test_a_layer_that_fills_the_canvas_leaves_no_border(compositor, depth):
    board = scene({"image": art.solid(RED, 64, 48), "depth": depth}, camera={"x": 30, "y": -9, "zoom": 0.8})
    assert_close(compositor.render(board).array, RED, 0)


@pytest.mark.parametrize("depth", [0, [0] * 4], ids=str)
def test_its_edge_pixels_go_on(compositor, depth):
    image = art.noise(0, 64, 48)
    board = scene({"image": image, "depth": depth}, camera={"x": 10, "y": -6})
    assert_close(compositor.render(board).array, np.pad(image, ((0, 3), (5, 0), (0, 0)), "edge")[3:, :64], 1)


@pytest.mark.parametrize("depth", [0.25, [0.25] * 4], ids=str)
@pytest.mark.parametrize("grouped", [False, True])
def test_picks_and_labels_follow(compositor, depth, grouped):
    box = rect("red", 10, 20, 20, 10, id="box", label="box")
    layer = {"layers": [box], "depth": depth} if grouped else box | {"depth": depth}
    board = scene(layer, rect("blue", 35, 0, 20, 48, depth=0), camera={"x": 40, "y": -20, "pivot": 0.5})
    assert [picked(compositor, board, x, 16) for x in (19, 20, 39, 40)] == [None, "box", "box", None]
    labels = compositor.labels(board)
    assert labels.boxes.tolist() == labels.whole_boxes.tolist() == [[20, 15, 40, 25]]


def test_the_view_of_a_real_photo_is_that_of_its_disparity(compositor, corpus):
    """The right eye sees each point to the left by its disparity."""
    folder = corpus / "depth" / "middlebury"
    disparity = np.load(folder / "motorcycle_disp.npz")["arr_0"]
    most = float(disparity[np.isfinite(disparity)].max())
    photo = {"image": folder / "motorcycle_left.png", "depth": {"map": disparity, "range": (most, 0)}}
    left, got = (
        compositor.render({"layers": [photo], "camera": {"x": x, "pivot": 1}}).array for x in (0, -most)
    )
    depths = np.where(np.isfinite(disparity), 1 - disparity / most, 1)
    sources, seen = optics.seen_by({"x": -most, "pivot": 1}, depths, fineness=2)
    sure = ~near_a_step(seen, 2 / most, 2)
    errors = abs(got - bilinear(left * 1.0, np.nan_to_num(sources))).max(-1)[sure]
    assert sure.mean() > 0.5 and errors.mean() < 1 and np.percentile(errors, 99) < 8
    assert_close(got[..., 3], 255, 0)
