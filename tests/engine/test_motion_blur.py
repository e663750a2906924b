import numpy as np
import pytest

from compositor import Compositor, InvalidInput, LimitExceeded
from tests.engine import art
from tests.engine.art import rect, scene
from tests.engine.checks import assert_close, assert_color, assert_matches, assert_same
from tests.engine.dice import Dice, seeds
from tests.engine.test_blur import COVERS
from tests.reference.effects import along_a_line


def streak(length, angle=0):
    return {"motion_blur": {"length": length, "angle": angle}}


def line(length, angle):
    return length * np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])


@pytest.mark.parametrize("seed", seeds(12))
def test_a_short_one_is_the_mean_along_its_line(compositor, seed):
    dice = Dice(f"short streak {seed}")
    layer = {"image": art.patchwork(seed, 60, 40, 11), "x": dice.randint(-9, 9), "y": dice.randint(-9, 9)}
    layer = dice.choice([layer, {"layers": [layer, rect("gold", 30, 5, 9, 30)]}])
    board = scene(layer | streak(dice.number(0, 16), dice.number(-360, 360)))
    assert_matches(compositor, board | {"blend_space": dice.choice(["srgb", "linear"])})


@pytest.mark.parametrize("length", [17, 50, 96, 97, 240, 500])
@pytest.mark.parametrize("angle", [0, 90, 4, 33, -45, 110])
def test_a_long_one_is_too(compositor, length, angle):
    """Most of the layer lies off the canvas, and still counts."""
    pixels = art.cut_out(art.smooth(length, 400, 400, turns=9), hole=0.3, softness=12)
    light = pixels[..., :3] * (pixels[..., 3:] / 255)
    board = scene({"image": pixels, "x": -130, "y": -100} | streak(length, angle), background="black")
    expected = along_a_line(light, line(length, angle))[100:148, 130:194]
    assert_close(compositor.render(board).array[..., :3], expected)


@pytest.mark.parametrize(("length", "angle"), [(60, 0), (60, 30), (130, 77)])
def test_a_light_leaves_an_even_streak(compositor, length, angle):
    board = scene(rect("white", 76, 76, 8, 8) | streak(length, angle), size=(160, 160), background="black")
    got = compositor.render(board).array[..., 0].astype(int)
    across = got.sum(int(angle > 45))
    middle = np.flatnonzero(across)[12:-12]
    assert got.sum() == pytest.approx(64 * 255, rel=0.02)
    assert len(middle) > length / 2 and np.ptp(across[middle]) < 0.06 * across.max()


def test_no_length_changes_nothing(compositor):
    photo = {"image": art.noise(0, 40, 30), "x": 5, "y": 5}
    for length in 0, 1e-3:
        assert_same(compositor, scene(photo | streak(length, 30)), scene(photo), 0)


@pytest.mark.parametrize(("fields", "view"), [({"scale": 2}, 1), ({"scale": (2, 0.5)}, 1), ({}, 2)])
def test_scale_magnifies_it(compositor, fields, view):
    assert_color(compositor, scene(rect("red", 10, 10, 20, 16, **fields) | streak(7, 40)), scale=view)


def test_it_does_not_turn_with_the_layer(compositor):
    square = rect("red", 20, 14, 20, 20) | streak(12)
    assert_same(compositor, scene(square | {"rotation": 90}), scene(square))


@pytest.mark.parametrize(
    "fields",
    [
        {"blur": 2, "mask": {"image": np.array([[0] * 15 + [255] * 15], np.uint8)}},
        {"shadow": {"x": 5, "y": 6, "blur": 3}},
        {"outline": {"width": 2}},
    ],
    ids=str,
)
def test_with_other_effects(compositor, fields):
    layer = {"image": art.smooth(0, 30, 26), "x": 16, "y": 10}
    assert_color(compositor, scene(layer | fields | streak(14)))


@pytest.mark.parametrize("name", COVERS)
def test_what_covers_the_canvas_stays_opaque_to_the_border(compositor, name):
    assert compositor.render(scene(COVERS[name] | streak(150, 60))).array[..., 3].min() == 255
    assert_color(compositor, scene(COVERS[name] | streak(12, 60)))


@pytest.mark.parametrize(("length", "angle"), [(15, 20), (80, 0), (300, 90)])
def test_its_edge_pixels_go_on_in_any_slice_or_region(length, angle):
    pixels = art.noise(4, 1100, 90)
    pixels[0, :, 0] = pixels[:, -1, 1] = 255
    expected = along_a_line(pixels.astype(float), line(length, angle), "edge")
    board = {"layers": [{"image": pixels} | streak(length, angle)]}
    with Compositor() as whole, Compositor(max_texture_side=1024) as sliced:
        assert_close(got := whole.render(board).array, expected)
        assert_close(sliced.render(board).array, got, 0)
        assert_close(whole.render(board, region=(1060, 3, 40, 30)).array, got[3:33, 1060:], 0)


def test_it_is_limited_in_output_pixels(compositor):
    with pytest.raises(LimitExceeded, match=r"motion_blur\.length.*max_blur"):
        compositor.render(scene(rect("red", 0, 0, 9, 9) | streak(300, 45)), scale=2)


def test_it_counts_as_work():
    with Compositor(max_work=2_000_000) as limited:
        limited.render(scene({"fill": "red"}, size=(400, 400)))
        with pytest.raises(LimitExceeded, match="max_work"):
            limited.render(scene({"fill": "red"} | streak(9), size=(400, 400)))


def test_it_needs_a_picture(compositor):
    with pytest.raises(InvalidInput, match=r"motion_blur.*adjustment layer"):
        compositor.render(scene({"adjust": [{"invert": 1}]} | streak(9)))
