"""Seeded random scenes, whose labels must match their picks at every pixel."""

import numpy as np
import pytest

from compositor import Compositor
from compositor.render.picking import silhouettes
from tests.engine import art
from tests.engine.dice import HEIGHT, WIDTH, Dice, seeds
from tests.engine.test_random_scenes import EVERYTHING


def labelled(dice, layers):
    """Without what labels and picks treat differently: opacity, `pickable`, and blend modes that have no label."""
    for layer in layers:
        for field in ("opacity", "pickable"):
            layer.pop(field, None)
        if {"image", "fill", "layers"} & set(layer) and (
            dice.random() < 0.7 or {"blend", "clip"} & set(layer)
        ):
            layer["label"] = layer["id"]
        labelled(dice, layer.get("layers", ()))
    return layers


def leaves(layer):
    return (
        [leaf for child in layer["layers"] for leaf in leaves(child)] if "layers" in layer else [layer["id"]]
    )


def every(layers):
    return [each for layer in layers for each in (layer, *every(layer.get("layers", ())))]


def assert_match_picks(compositor, scene, drawn, threshold=0.5, **view):
    frame, labels = drawn
    assert np.array_equal(frame.array, compositor.render(scene, **view).array)
    ids, depth = (
        compositor.render(scene, output=output, threshold=threshold, **view).array
        for output in ("ids", "depth")
    )
    numbers = {name: number for number, name in enumerate(leaves(scene), 1)}
    found = {each.layer: each for each in labels.objects}
    for layer in filter(lambda each: "label" in each, every(scene["layers"])):
        picked = np.isin(ids, [numbers[leaf] for leaf in leaves(layer)])
        if (each := found.get(layer["id"])) is None:
            assert not picked.any()
            continue
        assert each.visible.area == picked.sum(), layer["id"]
        assert np.array_equal(each.visible.pixels, picked[each.visible.window]), layer["id"]
        assert each.whole.pixels[picked[each.whole.window]].sum() == each.visible.area
    assert np.array_equal(labels.depth, depth)


def assert_whole_as_if_alone(compositor, scene, labels):
    whole = dict(zip(labels.names, labels.whole_masks, strict=True))
    for layer in scene["layers"]:
        if layer["id"] in whole and "clip" not in layer:
            alone = {name: value for name, value in layer.items() if name != "blend"}
            hit = compositor.render(scene | {"layers": [alone]}, output="ids", threshold=0.5).array > 0
            assert np.array_equal(whole[layer["id"]], hit), layer["id"]


@pytest.mark.parametrize("seed", seeds(4))
@pytest.mark.parametrize(
    "features",
    ["masks perspective", "groups masks clips", "depths groups masks", "groups modes operators", EVERYTHING],
)
def test_labels_match_picks(compositor, features, seed):
    dice = Dice(f"labels {features} {seed}")
    scene = dice.scene(labelled(dice, dice.siblings(features.split(), 7)))
    view = dice.choice([{}, {}, {"scale": 1.7}, {"region": (21, 9, 60, 50)}, {"threshold": 0.2}])
    assert_match_picks(compositor, scene, compositor.render_labelled(scene, **view), **view)


@pytest.mark.parametrize("seed", seeds(4))
@pytest.mark.parametrize("features", ["masks perspective", "groups masks depths effects outlines clips"])
def test_a_whole_mask_is_what_the_object_alone_would_show(compositor, features, seed):
    dice = Dice(f"whole {features} {seed}")
    scene = dice.scene(labelled(dice, dice.siblings(features.split(), 7)))
    assert_whole_as_if_alone(compositor, scene, compositor.labels(scene, min_area=0))


@pytest.mark.parametrize("seed", seeds(3))
@pytest.mark.parametrize(
    "fields",
    [{"camera": {"x": 9, "zoom": 1.1}}, {"lens": {"focus": 0.3, "blur": 3}}, {"antialias": "none"}],
    ids=str,
)
def test_labels_match_picks_through_a_camera_or_a_lens(compositor, fields, seed):
    dice = Dice(f"optics {fields} {seed}")
    scene = dice.scene(labelled(dice, dice.siblings(["depths", "groups", "clips"], 6)), **fields)
    assert_match_picks(compositor, scene, compositor.render_labelled(scene))


@pytest.mark.parametrize("seed", seeds(3))
@pytest.mark.parametrize(
    "fields", [{"outline": {"width": 3}}, {"displace": {"map": art.smooth(1, 9, 9), "amount": 9}}]
)
def test_a_group_may_widen_or_move_its_objects(compositor, fields, seed):
    dice = Dice(f"group {seed}")
    group = {"id": "group", "layers": dice.siblings(["depths"], 4), **fields}
    scene = dice.scene(labelled(dice, [group, *dice.siblings([], 2)]))
    assert_match_picks(compositor, scene, compositor.render_labelled(scene))


@pytest.mark.parametrize("seed", seeds(2))
@pytest.mark.parametrize("features", ["masks", "groups modes operators effects", EVERYTHING])
def test_scenes_that_are_laid_out_together_keep_to_their_own_layers(compositor, features, seed):
    dice = Dice(f"many labels {features} {seed}")
    layers = (labelled(dice, dice.siblings(features.split(), dice.randint(1, 5))) for _ in range(6))
    scenes = [art.scene(*each, size=(WIDTH, HEIGHT)) for each in (*layers, [])]
    for scene, drawn in zip(scenes, compositor.render_many(scenes, labels=True), strict=True):
        assert_match_picks(compositor, scene, drawn)
        assert np.array_equal(drawn[1].whole_masks, compositor.labels(scene).whole_masks)


def heap(dice, count, size, depths):
    images = [art.cut_out(art.noise(n, 40, 40), hole=n % 2 / 2) for n in range(4)]
    layers = [
        {"id": dice.name(), "image": dice.choice(images), "anchor": "center", "rotation": dice.number(0, 360)}
        | {"x": dice.number(0, size[0]), "y": dice.number(0, size[1]), "scale": dice.number(0.5, 3)}
        | {"depth": dice.varying_depth() if depths and n % 5 == 0 else dice.number(0, 1)}
        for n in range(count)
    ]
    # It is too large for one texture of the device that slices.
    ground = {"id": "ground", "image": art.smooth(0, 330, 270), "width": size[0], "depth": 1}
    return art.scene(*labelled(dice, [ground, *layers]), size=size)


@pytest.mark.parametrize("seed", seeds(1))
@pytest.mark.parametrize("depths", [False, True])
@pytest.mark.parametrize("sliced", [False, True])
def test_hundreds_of_objects(compositor, monkeypatch, sliced, depths, seed):
    scene = heap(Dice(f"heap {seed}"), 300, (700, 530), depths)
    whole = compositor.labels(scene, min_area=0)
    if sliced:
        monkeypatch.setattr(silhouettes, "_WORDS_AT_ONCE", 40_000)
    with Compositor(max_texture_side=256 if sliced else 8192) as other:
        assert_match_picks(other, scene, drawn := other.render_labelled(scene, min_area=0))
    assert len(whole.objects) > 150 and np.array_equal(drawn[1].whole_boxes, whole.whole_boxes)
    assert np.array_equal(drawn[1].in_frame_fractions, whole.in_frame_fractions)


def test_plain_layers_get_their_picture_and_their_masks_from_one_list(compositor, laid_out, drawn_pixels):
    scenes = [heap(Dice(seed), 20, (90, 70), depths=False) for seed in range(4)]
    assert len(list(compositor.render_many(scenes, labels=True))) == 4
    assert laid_out == [84] and len(drawn_pixels) == 4


@pytest.mark.parametrize("seed", seeds(4))
def test_the_share_in_the_frame_is_that_of_a_larger_canvas(compositor, seed):
    dice = Dice(f"frame {seed}")
    scene = art.scene(
        *labelled(dice, dice.siblings(["groups", "masks", "outlines"], 7)), size=(WIDTH, HEIGHT)
    )
    scene["layers"] = [{"layers": scene["layers"], "x": 200, "y": 200}]
    scene |= {"width": 500, "height": 500}
    inside, whole = (
        compositor.labels(scene, min_area=0, **view) for view in ({"region": (220, 215, 50, 40)}, {})
    )
    areas = [[each.whole.area for each in labels.objects] for labels in (inside, whole)]
    assert 0 < sum(areas[0]) < sum(areas[1])
    # The view's corner rounds the layers' places in another way, which may decide a pixel.
    assert inside.in_frame_fractions * areas[1] == pytest.approx(areas[0], abs=2)
