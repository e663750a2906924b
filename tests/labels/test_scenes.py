"""Which pixels belong to which object."""

import pickle
from itertools import count

import numpy as np
import pytest

from compositor import Compositor, LimitExceeded
from compositor.devices.protocol import OutOfRoom
from compositor.render.execution.renderer import Renderer
from tests.service.pictures import BLUE, ring


def block(name, x, y, width, height, **fields):
    return {
        "id": name,
        "label": name,
        "fill": "red",
        "x": x,
        "y": y,
        "width": width,
        "height": height,
    } | fields


def scene(*layers):
    return {"width": 40, "height": 30, "layers": list(layers)}


PAIR = block("far", 0, 0, 20, 10), block("near", 10, 0, 40, 20)


def test_visible_and_whole(compositor):
    frame, labels = compositor.render_labelled(scene(*PAIR))
    assert labels.names == ["far", "near"]
    assert labels.boxes.tolist() == [[0, 0, 10, 10], [10, 0, 40, 20]]
    assert labels.whole_boxes.tolist() == [[0, 0, 20, 10], [10, 0, 40, 20]]
    assert (labels.areas.tolist(), labels.visible_fractions.tolist()) == ([100, 600], [0.5, 1])
    assert labels.whole_masks.sum((1, 2)).tolist() == [200, 600]
    assert (labels.masks.any(0) == (frame.array[..., 3] == 255)).all()


def test_scale_and_region_are_those_of_the_picture(compositor):
    frame, labels = compositor.render_labelled(scene(*PAIR), scale=2, region=(5, 5, 20, 10))
    assert labels.masks.shape == (2, frame.height, frame.width) == (2, 20, 40)
    assert labels.boxes.tolist() == [[0, 0, 10, 10], [10, 0, 40, 20]]


@pytest.mark.parametrize(
    ("cover", "area"),
    [
        ({}, 100),
        ({"pickable": False}, 100),
        ({"opacity": 0.6}, 100),
        ({"opacity": 0.4}, 200),
        ({"fill": "#fff4"}, 200),
        ({"blend": "multiply"}, 200),
        ({"visible": False}, 200),
        ({"depth": 0.9}, 200),
    ],
)
def test_what_hides_an_object(compositor, cover, area):
    assert compositor.labels(scene(PAIR[0], PAIR[1] | {"label": None} | cover)).areas.tolist() == [area]


def test_a_labelled_group_is_one_object_and_may_have_labelled_parts(compositor):
    parts = [block("body", 0, 0, 20, 10, label=None), block("wheel", 2, 8, 4, 4)]
    labels = compositor.labels(scene({"label": "car", "layers": parts, "x": 5}, block("post", 15, 0, 2, 30)))
    assert labels.names == ["car", "wheel", "post"]
    assert labels.areas.tolist() == [188, 16, 60]
    assert labels.objects[0].whole.area == 208


def test_hidden_and_small_objects_are_left_out_unless_asked_for(compositor):
    layers = block("hidden", 12, 2, 4, 4), block("outside", 90, 0, 4, 4), *PAIR
    assert compositor.labels(scene(*layers)).names == ["far", "near"]
    assert compositor.labels(scene(*layers), min_area=101).names == ["near"]
    everything = compositor.labels(scene(*layers), min_area=0)
    assert everything.visible_fractions.tolist() == [0, 0, 0.5, 1]
    assert everything.whole_boxes[0].tolist() == [12, 2, 16, 6]


@pytest.mark.parametrize("seed", range(4))
def test_masks_agree_with_picks(compositor, seed):
    random = np.random.default_rng(seed)
    poses = random.uniform((-10, -10, 0, 0.2, 0), (30, 20, 360, 0.8, 1), (8, 5)).tolist()
    layers = [
        {"id": str(n), "label": "ring", "image": ring(BLUE)}
        | dict(zip(("x", "y", "rotation", "scale", "depth"), pose, strict=True))
        for n, pose in enumerate(poses)
    ]
    labels = compositor.labels(scene(*layers), min_area=0)
    ids = compositor.render(scene(*layers), output="ids", threshold=0.5).array
    assert ids.any()
    for number, layer in enumerate(layers):
        assert (labels.masks[number] == (ids == number + 1)).all()
        alone = compositor.render(scene(layer), output="ids", threshold=0.5).array
        assert (labels.whole_masks[number] == (alone == 1)).all()
    for x, y in random.integers((40, 30), size=(10, 2)).tolist():
        hit = compositor.pick(scene(*layers), x, y, threshold=0.5)
        assert np.flatnonzero(labels.masks[:, y, x]).tolist() == ([int(hit.layer)] if hit else [])


@pytest.mark.parametrize("blend", ["multiply", "screen", "hue", "dissolve", "lighter", "copy", "source-atop"])
def test_a_labelled_layer_is_an_object_in_any_blend_mode(compositor, blend):
    stamp = block("stamp", 5, 5, 10, 4)
    for layer in (
        stamp | {"blend": blend},
        {"layers": [stamp | {"label": None}], "label": "stamp", "blend": blend},
        {"layers": [stamp], "blend": blend},
    ):
        labels = compositor.labels(scene({"fill": "white"}, layer))
        assert (labels.names, labels.boxes.tolist()) == (["stamp"], [[5, 5, 15, 9]])
        assert labels.whole_boxes.tolist() == [[5, 5, 15, 9]]


def test_a_blended_layer_is_a_part_of_its_labelled_group_and_hides_no_other_part(compositor):
    shade = block("shade", 0, 0, 20, 10, label=None, blend="multiply")
    car = {"label": "car", "layers": [block("wheel", 2, 8, 4, 4), shade]}
    vignette = {"layers": [{"fill": "grey"}], "blend": "multiply"}
    labels = compositor.labels(scene(car, vignette))
    assert (labels.names, labels.areas.tolist()) == (["car", "wheel"], [208, 16])


@pytest.mark.parametrize("haze", [{"opacity": 0.2}, {"fill": "#fff3"}, {"blend": "screen"}], ids=str)
@pytest.mark.parametrize("ground", [0.9, [0.9] * 4], ids=["flat", "varying"])
def test_depth_is_that_of_each_pixels_owner(compositor, haze, ground):
    parts = [block("body", 0, 0, 20, 10, label=None, depth=0.7), block("wheel", 2, 8, 4, 4, depth=0.2)]
    layers = [
        block("ground", 0, 0, 30, 30, label=None, depth=ground),
        {"label": "car", "layers": parts, "depth": 0.6},
        block("post", 15, 0, 2, 30, depth=0.3),
        block("sign", 0, 20, 40, 5, clip="post"),
        {"fill": "white", "depth": 0.1} | haze,
    ]
    labels = pickle.loads(pickle.dumps(compositor.labels(scene(*layers))))
    expected = np.ones((30, 40), np.float32)
    expected[:, :30] = 0.9
    for mask, depth in zip(labels.masks, (0.6, 0.6, 0.3, 0.3), strict=True):
        expected[mask] = depth
    assert labels.depth.dtype == np.float32 and labels.depth == pytest.approx(expected)


def test_a_text_too_large_for_one_bitmap(compositor):
    title = {"text": "BIG\nDAY", "size": 2300, "label": "title"}
    board = {"width": 4400, "height": 4900, "layers": [title]}
    (found,) = compositor.labels(board).objects
    hit = compositor.render(board, output="ids", threshold=0.5).array
    assert found.visible.area == found.whole.area == hit.sum() > 10**6
    assert np.array_equal(found.visible.runs, found.whole.runs)


def test_whole_masks_are_the_same_in_slices(compositor):
    layers = [
        {"image": ring(BLUE), "label": "ring", "width": 300 + 40 * n, "x": 70 * n, "rotation": 9 * n} | fields
        for n, fields in enumerate([{}, {"outline": {"width": 4}}, {"depth": [0, 1, 1, 0]}])
    ]
    board = {"width": 600, "height": 400, "layers": layers, "camera": {"x": 12}}
    with Compositor(max_texture_side=256) as sliced:
        masks = sliced.labels(board).whole_masks
    for mask, layer in zip(masks, layers, strict=True):
        alone = compositor.render(board | {"layers": [layer]}, output="ids", threshold=0.5).array == 1
        assert alone.any() and (mask != alone).sum() <= 2


@pytest.mark.parametrize("door", ["labels", "stack", "focus"])
def test_what_never_fits_the_device_is_refused_as_a_limit(compositor, monkeypatch, door):
    draw, calls = Renderer.draw, count()

    def full(*given):
        if next(calls) >= (door == "stack"):  # The nearest hit fits, and what follows it does not.
            raise OutOfRoom
        draw(*given)

    monkeypatch.setattr(Renderer, "draw", full)
    with pytest.raises(LimitExceeded, match="more memory than the device has"):
        if door == "labels":
            compositor.labels(scene(*PAIR))
        elif door == "stack":
            compositor.pick_all(scene(*PAIR), 12, 2)
        else:
            compositor.render(scene(*PAIR) | {"lens": {"focus": [12, 2], "blur": 3}})


def test_an_outlined_object_that_leaves_the_picture_is_still_found(compositor):
    disc = {"image": ring(BLUE), "label": "ring", "width": 24, "x": -8, "y": -6, "outline": {"width": 2}}
    labels, hit = compositor.labels(scene(disc)), compositor.render(scene(disc), output="ids", threshold=0.5)
    assert labels.names == ["ring"] and np.array_equal(labels.masks[0], hit.array == 1)
