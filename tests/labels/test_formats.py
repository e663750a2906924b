import json
import pickle

import numpy as np
import pytest
import skia
from pycocotools import mask as reference
from scipy.ndimage import gaussian_filter

from compositor import InvalidInput, Labels
from compositor.labels import Footprint, LabelledObject, rle
from compositor.labels.formats import export, from_coco
from compositor.labels.polygons import polygon


def masks():
    random = np.random.default_rng(0)
    yield from (np.full(shape, value) for shape in [(1, 1), (7, 3), (1500, 900)] for value in (False, True))
    for _ in range(300):
        mask = np.zeros(random.integers(1, 70, 2), bool)
        top, left = random.integers(mask.shape) * random.integers(2)
        part = mask[top : top + random.integers(1, 90), left : left + random.integers(1, 90)]
        part[:] = random.random(part.shape) < random.choice([0.02, 0.5, 0.98])
        yield mask


def test_run_lengths_boxes_and_areas_are_those_of_pycocotools():
    for mask in masks():
        (height, width), footprint = mask.shape, Footprint.around(mask)
        expected = reference.encode(np.asfortranarray(mask))
        inverse = reference.encode(np.asfortranarray(~mask))
        encoded = rle.encode([footprint, Footprint.around(~mask), footprint], width, height)
        assert encoded == [each["counts"].decode() for each in (expected, inverse, expected)]

        labels = Labels(width, height, [LabelledObject("a", "b", footprint, footprint)])
        document = json.loads(export(labels, "coco", None, "a.png"))
        (annotation,) = document["annotations"]
        assert annotation["bbox"] == reference.toBbox(expected).tolist()
        assert annotation["area"] == reference.area(expected)
        again = from_coco(document)
        assert (again.masks[0] == mask).all() and again.areas[0] == mask.sum()


def test_classes_are_sorted_unless_their_order_is_given():
    box = Footprint.around(np.ones((10, 20), bool), 10, 20)
    labels = Labels(100, 50, [LabelledObject(name, name, box, box) for name in ("dog", "cat")])
    line = "0.200000 0.500000 0.200000 0.200000"
    assert export(labels, "yolo", None, "").decode() == f"1 {line}\n0 {line}\n"
    assert export(labels, "yolo", ["dog", "cow", "cat"], "").decode() == f"0 {line}\n2 {line}\n"
    with pytest.raises(InvalidInput, match="'dog' is not among"):
        export(labels, "coco", ["cat"], "")


def test_a_picture_with_no_objects_has_arrays_of_the_right_shapes():
    labels = Labels(5, 4, [])
    assert (labels.boxes.shape, labels.masks.shape, labels.areas.shape) == ((0, 4), (0, 4, 5), (0,))
    assert (labels.oriented_boxes.shape, labels.keypoints.shape) == ((0, 4, 2), (0, 0, 3))


def test_a_polygon_covers_exactly_its_mask():
    """By Skia's even-odd rule at the pixels' centres, with holes and separate parts."""
    random = np.random.default_rng(1)
    for _ in range(20):
        mask = gaussian_filter(random.normal(size=(30, 40)), 2) > 0
        points = polygon(Footprint.around(mask, 5, 7)) - (5, 7)
        path = skia.Path.Polygon(
            [skia.Point(*point) for point in points.tolist()], True, skia.PathFillType.kEvenOdd
        )
        # A little off the centres, through which a bridge may run.
        covered = [[path.contains(x + 0.513, y + 0.529) for x in range(40)] for y in range(30)]
        assert (covered == mask).all()


def test_an_oriented_box_holds_its_mask_and_none_at_another_angle_is_smaller():
    random, turns = np.random.default_rng(2), np.exp(1j * np.radians(np.arange(0, 90, 0.1)))
    blobs = (gaussian_filter(random.normal(size=(30, 50)), 3) > 0.12 for _ in range(40))
    for mask in filter(
        np.any, [*blobs, np.ones((1, 1), bool), np.ones((3, 9), bool), np.eye(20, dtype=bool)]
    ):
        footprint = Footprint.around(mask, 5, 7)
        (box,) = Labels(60, 40, [LabelledObject("a", "a", footprint, footprint)]).oriented_boxes @ (1, 1j)
        points = np.add.outer(np.argwhere(mask) @ (1j, 1) + (5 + 7j), (0, 1, 1j, 1 + 1j)).reshape(-1, 1)
        sides = np.roll(box, -1) - box
        assert (((points - box) / sides).imag * abs(sides)).min() > -0.01
        assert (sides[1] / sides[0]).real == pytest.approx(0, abs=0.01)
        least = (np.ptp((points * turns).real, axis=0) * np.ptp((points * turns).imag, axis=0)).min()
        assert abs(sides[0] * sides[1]) < least + 0.1


def test_a_footprint_takes_room_by_its_outline():
    down, across = np.ogrid[-1:1:1080j, -1:1:1920j]
    footprint = Footprint.around(ellipse := down**2 + across**2 < 1)
    assert len(pickle.dumps(footprint)) < 40_000
    assert footprint.pixels.sum() == footprint.area == ellipse.sum()
