"""Tiles are put in order by their layers' ranges of depth, and no pixel shows it."""

import numpy as np
import pytest

from compositor import Compositor
from tests.engine import art
from tests.engine.checks import assert_matches
from tests.engine.dice import HEIGHT, WIDTH, Dice, seeds

FOG = {"color": "#cdf", "start": 0.2, "end": 0.9}


def terraces(dice, width, height):
    """Flat in places and sloping in others, so that some tiles have one order and some several."""
    heights = 3 * art.waves(dice.seed_for_art(), width, height, 1, turns=0.7)[..., 0] - 1
    return (heights.clip(0.2, 0.8) * 65535).astype(np.uint16)


def landscape(dice):
    width = dice.choice([30, 4 * WIDTH, 9 * WIDTH])
    depth = {"map": terraces(dice, width, width * 3 // 4), "white": "far"}
    return {"id": "land", "image": art.smooth(0, 4 * WIDTH, 4 * HEIGHT), "width": WIDTH, "depth": depth}


@pytest.mark.parametrize("seed", seeds(3))
@pytest.mark.parametrize("features", ["", "masks perspective", "groups modes", "groups adjustments clips"])
def test_crossing_layers_of_many_tiles(compositor, features, seed):
    dice = Dice(f"tiles {features} {seed}")
    layers = dice.siblings(["depths", *features.split()], 5)
    layers.insert(dice.randint(0, 5), landscape(dice))
    assert_matches(compositor, dice.scene(layers, **dice.maybe(0.3, fog=FOG)), scale=3)


@pytest.mark.parametrize("seed", seeds(3))
@pytest.mark.parametrize("features", ["", "depths", "depths groups modes effects adjustments"])
def test_an_edit_among_crossing_layers_gives_the_pixels_of_a_whole_picture(tmp_path, features, seed):
    dice = Dice(f"crossing edits {features} {seed}")
    land = landscape(dice) | {"width": 4 * WIDTH}
    title = {"id": "title", "text": "Behind", "size": 70, "color": "#fffd", "y": 90}
    others = [each | {"x": dice.number(0, 300)} for each in dice.siblings(features.split(), 5)]
    with Compositor(data_dir=tmp_path) as stored:
        board = stored.create_scene({"layers": [land, title, *others]})
        for _ in range(10):
            name = dice.choice(["title", dice.choice(others)["id"]])
            depth = dice.choice([0.2, 0.5, 0.8, dice.number(0, 1), [0, 1, 1, 0] if name == "title" else 1])
            board.update(name, **dice.choice([{"x": dice.number(0, 300)}, {"depth": depth}]))
            assert np.array_equal(board.render().array, stored.render(board.scene).array)
            point = dice.number(0, 300), dice.number(0, 160)
            assert board.pick(*point) == stored.pick(board.scene, *point)


def test_an_edit_before_a_depth_map_draws_only_its_tiles(tmp_path, drawn_pixels):
    land, tag = landscape(Dice(0)) | {"width": 640}, art.rect("red", 20, 20, 30, 30, id="tag")
    with Compositor(data_dir=tmp_path) as stored:
        board = stored.create_scene({"layers": [land, tag]})
        board.render()
        drawn_pixels.clear()
        board.update("tag", x=30)
        board.render()
    assert 0 < sum(drawn_pixels) <= 3 * 48 * 48
