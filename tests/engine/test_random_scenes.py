import pytest

from tests.engine import art
from tests.engine.checks import assert_matches
from tests.engine.dice import HEIGHT, WIDTH, Dice, seeds

EVERYTHING = "groups masks clips modes operators adjustments effects outlines perspective depths"


@pytest.mark.parametrize("seed", seeds(16))
def test_plain_images(compositor, seed):
    dice = Dice(seed)
    scene = dice.scene([dice.plain_layer() for _ in range(dice.randint(1, 7))])
    assert_matches(compositor, scene, threshold=dice.choice([0.1, 0.1, 0.35, 0.9]))


@pytest.mark.parametrize("seed", seeds(3))
def test_plain_images_in_a_scaled_region(compositor, seed):
    dice = Dice(f"view {seed}")
    scene = dice.scene([dice.plain_layer() for _ in range(4)])
    region = dice.number(0, 20), dice.number(0, 15), dice.number(60, 75), dice.number(45, 55)
    assert_matches(compositor, scene, scale=dice.number(0.7, 2), region=region)


@pytest.mark.parametrize("seed", seeds(3))
@pytest.mark.parametrize(
    "features",
    [
        "groups masks",
        "groups clips modes",
        "groups operators",
        "groups adjustments masks",
        "groups effects outlines",
        "perspective masks",
        "groups depths",
        "depths modes masks clips",
    ],
)
def test_some_features_together(compositor, features, seed):
    dice = Dice(f"{features} {seed}")
    assert_matches(compositor, dice.scene(dice.siblings(features.split(), 5)), picks=2)


@pytest.mark.parametrize("seed", seeds(8))
def test_all_features_together(compositor, seed):
    dice = Dice(f"all {seed}")
    assert_matches(compositor, dice.scene(dice.siblings(EVERYTHING.split(), 5)), picks=2)


@pytest.mark.parametrize("seed", seeds(3))
def test_linear_light(compositor, seed):
    dice = Dice(f"linear {seed}")
    layers = dice.siblings(["groups", "masks", "clips", "modes", "depths"], 5)
    assert_matches(compositor, dice.scene(layers, blend_space="linear"), picks=0)


@pytest.mark.parametrize("seed", seeds(3))
@pytest.mark.parametrize("antialias", ["msaa", "none"])
def test_other_antialiasing(compositor, antialias, seed):
    dice = Dice(f"{antialias} {seed}")
    layers = [dice.plain_layer(), *dice.siblings(["groups", "masks", "modes", "depths"], 4)]
    assert_matches(compositor, dice.scene(layers, antialias=antialias), picks=1)


@pytest.mark.parametrize("seed", seeds(2))
@pytest.mark.parametrize("features", ["", "masks modes", "groups clips effects"])
def test_pictures_of_many_tiles(compositor, features, seed):
    dice = Dice(f"large {features} {seed}")
    floor = {"image": art.noise(seed, 4 * WIDTH, 4 * HEIGHT), "width": WIDTH, "depth": 1}
    layers = [floor, *(dice.plain_layer() for _ in range(5)), *dice.siblings(features.split(), 4)]
    assert_matches(compositor, dice.scene(layers), scale=4)
