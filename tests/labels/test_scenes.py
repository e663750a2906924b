"""Which pixels belong to which object."""

import numpy as np
import pytest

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
