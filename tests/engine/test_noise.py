import numpy as np
import pytest

from compositor import InvalidInput
from tests.engine import art
from tests.engine.art import rect, scene
from tests.engine.checks import assert_close, assert_color, assert_matches, assert_same
from tests.engine.dice import Dice, seeds


def grain(compositor, seed, **view):
    board = scene({"fill": "#808080", "noise": {"amount": 0.08, "seed": seed}}, size=(300, 300))
    return (compositor.render(board, **view).array[..., :3] - 128.0) / 255


def correlation(one, other):
    return np.corrcoef(one.ravel(), other.ravel())[0, 1]


@pytest.mark.parametrize("seed", seeds(12))
def test_random_layers(compositor, seed):
    dice = Dice(f"noise {seed}")
    layer = {"image": art.patchwork(seed, 60, 40, 11), "x": dice.randint(-9, 9), "y": dice.randint(-9, 9)}
    layer = dice.choice([layer, {"layers": [layer, rect("gold", 30, 5, 9, 30)]}, rect("teal", 9, 9, 40, 30)])
    layer |= {"noise": {"amount": dice.number(0, 0.4), "seed": dice.getrandbits(32)}}
    layer |= dice.maybe(0.3, blur=2) | dice.maybe(0.3, shadow={"y": 4, "blur": 3})
    board = scene(layer, blend_space=dice.choice(["srgb", "linear"]))
    assert_matches(compositor, board)
    assert_color(compositor, board, region=(11, 5, 40, 30))


@pytest.mark.parametrize("scale", [1, 0.5])
def test_it_is_white_and_gaussian_with_the_amount_as_its_deviation(compositor, scale):
    got = grain(compositor, 5, scale=scale)
    assert abs(got.mean()) < 1.5e-3 and got.std((0, 1)) == pytest.approx([0.08] * 3, rel=0.02)
    assert (abs(got) > 0.16).mean() == pytest.approx(0.0455, rel=0.1)
    assert correlation(got[..., 0], got[..., 2]) == pytest.approx(0.5, abs=0.02)
    for shift in (0, 1), (1, 0), (1, 1), (0, 16), (16, 0):
        assert abs(correlation(got, np.roll(got, shift, (0, 1)))) < 0.02


@pytest.mark.parametrize(("seed", "other"), [(0, 1), (0, 2**16), (2**32 - 1, 2**32 - 2)])
def test_each_seed_has_its_own(compositor, seed, other):
    assert np.array_equal(grain(compositor, seed), grain(compositor, seed))
    assert abs(correlation(grain(compositor, seed), grain(compositor, other))) < 0.02


def test_it_leaves_alpha_alone(compositor):
    layer = {"image": art.noise(0, 64, 48, opaque=False)}
    got = compositor.render(scene(layer | {"noise": {"amount": 1}})).array
    assert_close(got[..., 3], layer["image"][..., 3], 0)


def test_no_amount_changes_nothing(compositor):
    photo = {"image": art.noise(0, 40, 30)}
    assert_same(compositor, scene(photo | {"noise": {"amount": 0}}), scene(photo), 0)


def test_it_needs_a_picture(compositor):
    group = {"layers": [{"fill": "red"}], "blend": "pass-through", "noise": {"amount": 0.1}}
    with pytest.raises(InvalidInput, match=r"noise.*pass-through"):
        compositor.render(scene(group))
