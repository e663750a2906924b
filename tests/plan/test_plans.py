"""What a scene costs, read from its plan. No device is opened."""

import numpy as np
import pytest

from compositor import Settings
from compositor.assets.bitmap import Bitmap
from compositor.assets.library import Library
from compositor.assets.local import LocalFiles
from compositor.plan.files import SceneFiles
from compositor.plan.geometry import area_of
from compositor.plan.nodes import Tree
from compositor.plan.painter import Painter
from compositor.plan.schedule import touched_by
from compositor.plan.slices import sliced
from compositor.plan.stage import Stage
from compositor.plan.steps import Copy, Pass, StackDraw
from compositor.scene.parse import parse_scene
from compositor.sdk.queries import View
from tests.engine import art

SIZE = 960, 640
PHOTO = {"image": art.smooth(0, *SIZE)}
DISC = {"image": art.cut_out(art.smooth(1, 300, 300))}


def planned(*layers, library=None):
    settings = Settings()
    library = library or Library(settings)
    files = SceneFiles(settings, library, LocalFiles(settings.max_upload_bytes))
    tree = Tree(parse_scene(art.scene(*layers, size=SIZE), settings), files)
    stage = Stage(settings, library, tree, View(), 8192, bake=None)
    return [step for each in sliced(stage, stage.rect, Painter(stage).picture) for step in each.steps]


def draws(steps):
    return [draw for step in steps if isinstance(step, Pass) for draw in step.draws]


def reads(steps):
    """How many plies are read for each pixel of the canvas."""
    total = 0
    for draw in draws(steps):
        if isinstance(draw, StackDraw):
            left, top, right, bottom = draw.stacks["rect"].T
            total += ((right - left) * (bottom - top)) @ (draw.stacks["plies"] > 0).sum(1)
    return total / np.prod(SIZE)


def scattered(layer, count):
    poses = np.random.default_rng(count).uniform(0, (*SIZE, 360), (count, 3)).tolist()
    return [layer | {"x": x, "y": y, "rotation": turn, "anchor": "center"} for x, y, turn in poses]


def test_a_photo_alone_is_copied():
    assert [type(step) for step in planned(PHOTO)] == [Copy]


def test_ten_times_the_layers_in_a_pile_cost_no_more_reads_or_draws():
    few, many = (planned(PHOTO, *scattered(DISC, count)) for count in (100, 1000))
    assert reads(many) < 1.2 * reads(few) < 4
    assert len(draws(many)) <= 20


@pytest.mark.parametrize("effect", [{}, {"blend": "overlay"}, {"blur": 9}, {"outline": {"width": 3}}])
def test_what_an_opaque_layer_hides_is_not_drawn(effect):
    steps = planned(DISC | effect, PHOTO)
    assert [type(step) for step in steps] == [Copy]


def test_an_image_under_an_opaque_fill_is_not_decoded():
    library = Library(Settings())
    steps = planned(DISC, {"fill": "red"}, library=library)
    assert not any(isinstance(each, Bitmap) for step in steps for each in touched_by(step))
    assert library.cache.bytes_used < DISC["image"].nbytes / 10


def test_a_blend_mode_takes_no_copy_and_no_pass():
    steps = planned(PHOTO, DISC | {"blend": "soft-light"}, DISC | {"blend": "hue", "x": 100})
    assert [type(step) for step in steps] == [Copy, Pass]


def test_a_blur_costs_what_its_layer_covers_and_a_wide_one_no_more():
    def shaded(sigma):
        steps = planned(PHOTO, DISC | {"blur": sigma, "x": 300, "y": 150})
        return sum(
            area_of(step.target.rect)
            for step in steps
            if isinstance(step, Pass) and area_of(step.target.rect) < np.prod(SIZE)
        )

    assert shaded(40) < shaded(2) < 4 * 300 * 300
