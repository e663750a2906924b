"""Keypoints land where markers that are painted in the image do."""

import numpy as np
import pytest

from compositor.labels.keypoints import flip_indices
from tests.engine import art
from tests.engine.dice import Dice, seeds
from tests.labels.test_scenes import block, scene

POINTS = {"red": (22.5, 17), "green": (58, 24.25), "blue": (37, 44)}
WAVES = art.smooth(3, 40, 40)
BENT = [[(x / 3 + 0.1 * np.sin(y), y / 3 + 0.15 * np.cos(2 * x)) for x in range(4)] for y in range(4)]


def marked():
    """Black, with a small round spot for each point in a channel of its own."""
    y, x = np.mgrid[:60, :80] + 0.5
    spots = [255 * np.exp(-((x - px) ** 2 + (y - py) ** 2) / 4) for px, py in POINTS.values()]
    return np.dstack([*spots, np.full(x.shape, 255)]).round().astype(np.uint8)


def assert_on_markers(compositor, board, tolerance, **view):
    frame, labels = compositor.render_labelled(board | {"background": "black"}, **view)
    y, x = np.mgrid[: frame.height, : frame.width] + 0.5
    assert labels.keypoint_names == list(POINTS)
    for channel, (px, py, visibility) in enumerate(labels.keypoints[0]):
        weights = frame.array[..., channel].astype(float) ** 2
        assert visibility == 2 and weights.any()
        assert (px, py) == pytest.approx(
            [np.average(each, weights=weights) for each in (x, y)], abs=tolerance
        )


def thing(**fields):
    return {"image": marked(), "label": "thing", "keypoints": POINTS, "x": 60, "y": 60, **fields}


@pytest.mark.parametrize("flip", [None, "x", "y", "both"])
@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"x": 50.4, "width": 110.3, "height": 71},
        {"rotation": 37, "scale": (1.4, 0.9), "anchor": "center", "x": 100, "y": 100},
        {"crop": [10, 8, 60, 45], "width": 90},
        {"width": 70, "height": 110, "fit": "contain", "focus": (0.2, 0.9)},
        {"width": 100, "height": 100, "fit": "cover", "focus": (0.4, 0.5)},
        {"x": 0, "y": 0, "corners": [(40, 50), (150, 30), (170, 160), (60, 120)]},
        {"warp": {"points": BENT}, "scale": 1.3, "rotation": -20},
        {"warp": {"cylinder": {}}, "width": 120},
        {"displace": {"map": WAVES, "amount": 6}, "rotation": 15},
    ],
    ids=lambda fields: " ".join(fields),
)
def test_keypoints_follow_their_layer(compositor, fields, flip):
    board = art.scene(thing(**fields, flip=flip), size=(200, 200))
    assert_on_markers(compositor, board, 0.25 if "displace" in fields else 0.1)


@pytest.mark.parametrize("seed", seeds(6))
def test_keypoints_follow_groups_and_the_view(compositor, seed):
    dice = Dice(f"keypoints {seed}")
    layer = thing(x=0, y=0, rotation=dice.number(0, 360))
    for place in (5, 5), (100, 100):
        layer = {
            "layers": [layer],
            "anchor": "center",
            "x": place[0],
            "y": place[1],
            "scale": dice.number(0.9, 1.3),
        }
        layer |= {"rotation": dice.number(0, 360), "flip": dice.choice([None, "x", "y"])}
        layer |= dice.maybe(0.4, displace={"map": WAVES, "amount": 4})
    assert_on_markers(
        compositor, art.scene(layer, size=(200, 200)), 0.4, scale=1.5, region=(20, 10, 170, 180)
    )


@pytest.mark.parametrize("depth", [0.2, [0.1, 0.9, 0.7, 0.3]], ids=str)
@pytest.mark.parametrize("grouped", [False, True])
def test_keypoints_follow_the_camera(compositor, depth, grouped):
    layer = {"layers": [thing()], "depth": depth} if grouped else thing(depth=depth)
    board = art.scene(layer, size=(200, 200), camera={"x": 25, "y": -10, "zoom": 1.2})
    assert_on_markers(compositor, board, 0.25)


def test_a_trimmed_image_keeps_the_pixels_of_its_file(compositor):
    padded = np.pad(marked(), ((7, 0), (11, 3), (0, 0)))
    points = {name: (x + 11, y + 7) for name, (x, y) in POINTS.items()}
    board = art.scene(thing(image=padded, keypoints=points, trim=True, width=100), size=(200, 200))
    assert_on_markers(compositor, board, 0.1)


def test_the_keypoints_of_a_fill_or_a_group_are_in_its_own_pixels(compositor):
    wheel = block("wheel", 2, 8, 4, 4, keypoints={"hub": (2, 2)})
    car = {"label": "car", "layers": [wheel], "keypoints": {"front": (5, 9)}, "x": 10, "y": 3}
    labels = compositor.labels(scene(car))
    assert labels.keypoint_names == ["front", "hub"]
    assert labels.keypoints.tolist() == [[[15, 12, 2], [0, 0, 0]], [[0, 0, 0], [14, 13, 2]]]
    assert labels.keypoints_named(["hub", "tail"])[1].tolist() == [[14, 13, 2], [0, 0, 0]]


@pytest.mark.parametrize(
    ("cover", "visibility"),
    [
        ({}, 1),
        ({"opacity": 0.4}, 2),
        ({"blend": "multiply"}, 2),
        ({"depth": 0.9}, 2),
        ({"depth": [0, 1, 1, 0]}, 1),
        ({"depth": [1, 0, 0, 1]}, 2),
        ({"shape": "ellipse"}, 2),
        ({"blend": "destination-out"}, 1),
    ],
    ids=str,
)
def test_a_keypoint_is_hidden_by_what_covers_its_pixel(compositor, cover, visibility):
    far = block("far", 0, 0, 20, 10, depth=0.5, keypoints={"open": (3, 3), "under": (11, 1), "away": (3, -4)})
    labels = compositor.labels(scene(far, block("near", 10, 0, 30, 20, label=None, depth=0.2) | cover))
    assert labels.keypoints[0].tolist() == [[3, 3, 2], [11, 1, visibility], [0, 0, 0]]


@pytest.mark.parametrize(
    ("others", "visibility"), [({}, 2), ({"depth": 0.9}, 2), ({"depth": 0.1}, 1)], ids=str
)
def test_a_keypoint_in_a_hole_is_hidden_only_by_what_is_in_front(compositor, others, visibility):
    ring = {"image": art.cut_out(art.noise(0, 24, 24), hole=0.5), "label": "ring", "depth": 0.5}
    layers = [block("other", 10, 10, 4, 4, **others)] if others else []
    labels = compositor.labels(scene(ring | {"keypoints": {"middle": (12, 12)}}, *layers))
    assert labels.keypoints[0].tolist() == [[12, 12, visibility]]


def test_a_keypoint_that_is_masked_away_is_hidden_and_one_that_is_cropped_away_is_absent(compositor):
    left_half = np.array([[255] * 4 + [0] * 4] * 4, np.uint8)
    for fields, expected in (
        ({"mask": {"image": left_half}}, [2, 1, 2]),
        ({"crop": [0, 0, 50, 60]}, [2, 0, 2]),
    ):
        labels = compositor.labels(art.scene(thing(**fields), size=(200, 200)))
        assert labels.keypoints[0, :, 2].tolist() == expected


def test_left_and_right_change_places_in_a_mirror(compositor):
    face = block("face", 0, 0, 20, 10, keypoints={"left_eye": (15, 2), "right_eye": (6, 2), "bright": (1, 8)})
    assert compositor.labels(scene(face | {"flip": "x"})).keypoints[0, :, 0].tolist() == [14, 5, 19]
    assert compositor.labels(scene(face | {"flip": "both"})).keypoints[0, :, 0].tolist() == [5, 14, 19]
    names = ["nose", "leftEar", "rightEar", "L_hip", "R_hip", "LKnee", "RKnee", "left_paw", "lip"]
    assert flip_indices(names) == [0, 2, 1, 4, 3, 6, 5, 7, 8]
