"""A layer's prim must not depend on how many others are laid out with it."""

import pytest

from compositor import Settings
from compositor.assets.library import Library
from compositor.assets.local import LocalFiles
from compositor.messages.queries import View
from compositor.render.arranging import still_of
from compositor.render.in_view import SceneInView
from compositor.render.layout import formulas
from compositor.render.layout.files import SceneFiles
from compositor.scene.parse import parse_scene
from tests.engine import art
from tests.engine.dice import Dice, seeds
from tests.engine.test_random_scenes import EVERYTHING

SETTINGS = Settings()


@pytest.mark.parametrize("seed", seeds(10))
def test_floats_and_columns_give_the_same_numbers(seed, monkeypatch):
    dice, files = Dice(seed), SceneFiles(SETTINGS, Library(SETTINGS), LocalFiles(2**30))
    texts = [{"text": "Ág", **dice.placement()} for _ in range(5)]
    scene = parse_scene(dice.scene([*dice.siblings(EVERYTHING.split(), 8), *texts]), SETTINGS)

    def numbers(few):
        monkeypatch.setattr(formulas, "_FEW", few)
        content = SceneInView(still_of(scene, files, 0).boxes(files), View(scale=1.3)).content
        placed, prints = content.placed, content.footprints
        arrays = placed.quad, placed.to_box, placed.to_source, prints.to_unit, prints.length, prints.bounds
        return [each.tolist() for each in arrays]

    assert numbers(0) == numbers(1000)


def test_a_turned_speck_that_contains_an_image_can_be_drawn(compositor):
    image = {"image": art.noise(0, 6, 4), "fit": "contain", "width": 30, "height": 1e-9}
    frame = compositor.render(art.scene({"layers": [image], "scale": 1e-30, "rotation": 30}), scale=0.3)
    assert (frame.array[..., 3] > 0).sum() <= 1
