"""The images of `benchmarks.training`, by OpenCV. Cut-outs are decoded once, and touch only their boxes."""

import json
import os
import sys
from functools import cache
from multiprocessing import get_context
from pathlib import Path

import cv2
import numpy as np
from pycocotools import mask as rle

SIDE = 640
SCRATCH = np.zeros((SIDE, SIDE), np.uint8, order="F")


@cache
def load(name):
    image = cv2.imread(name, cv2.IMREAD_UNCHANGED)
    if image.shape[2] == 3:
        return cv2.cvtColor(image, cv2.COLOR_BGR2BGRA)
    return cv2.cvtColor(image, cv2.COLOR_RGBA2mRGBA)


@cache
def hull(name):
    return cv2.convexHull(cv2.findNonZero(load(name)[..., 3])).astype(np.float32)


def warped(thing):
    """Its premultiplied pixels and their place, or None if it misses the picture."""
    source = load(thing["image"])
    centre = (np.array(source.shape[1::-1]) - 1) / 2
    matrix = cv2.getRotationMatrix2D(centre, -thing["rotation"], thing["scale"])
    matrix[:, 2] += (thing["x"] - 0.5, thing["y"] - 0.5) - centre
    x, y, width, height = cv2.boundingRect(cv2.transform(hull(thing["image"]), matrix))
    left, top, right, bottom = np.clip((x - 1, y - 1, x + width + 1, y + height + 1), 0, SIDE).tolist()
    if left == right or top == bottom:
        return None
    matrix[:, 2] -= left, top
    return cv2.warpAffine(source, matrix, (right - left, bottom - top)), np.s_[top:bottom, left:right]


def described(mask, place, prefix):
    SCRATCH[place] = mask
    counts = rle.encode(SCRATCH)["counts"].decode()
    SCRATCH[place] = 0
    x, y, width, height = cv2.boundingRect(mask)
    return {
        f"{prefix}segmentation": {"size": [SIDE, SIDE], "counts": counts},
        f"{prefix}bbox": [x + place[1].start, y + place[0].start, width, height],
        f"{prefix}area": cv2.countNonZero(mask),
    }


def pasted(things):
    """The picture, which object owns each pixel, and each object's whole mask."""
    canvas, ids, drawn = load(things["ground"]["image"]).copy(), np.zeros((SIDE, SIDE), np.uint8), []
    for number, (name, thing) in enumerate(things.items()):
        if number and (found := warped(thing)):
            pixels, place = found
            alpha, behind = cv2.extractChannel(pixels, 3), canvas[place]
            cv2.add(pixels, cv2.multiply(behind, cv2.merge([~alpha] * 4), scale=1 / 255), behind)
            whole = alpha >= 128
            np.copyto(ids[place], number, where=whole)
            drawn.append((number, name, thing["label"], whole.view(np.uint8), place))
    return canvas, ids, drawn


def in_memory(things):
    """The picture, and the classes, boxes and dense masks of the objects that show."""
    canvas, ids, drawn = pasted(things)
    shown = [(label, place, mask) for n, _, label, _, place in drawn if (mask := ids[place] == n).any()]
    masks, boxes = np.zeros((len(shown), SIDE, SIDE), bool), np.empty((len(shown), 4), np.float32)
    for n, (_, place, mask) in enumerate(shown):
        masks[n][place] = mask
        x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
        x, y = x + place[1].start, y + place[0].start
        boxes[n] = x, y, x + width, y + height
    return canvas, [label for label, *_ in shown], boxes, masks


def image(numbered):
    image_id, line = numbered
    canvas, ids, drawn = pasted(json.loads(line))
    cv2.imwrite(
        str(OUT / f"{image_id:05}.jpg"),
        cv2.cvtColor(canvas, cv2.COLOR_BGRA2BGR),
        [cv2.IMWRITE_JPEG_QUALITY, 85],
    )
    annotations = []
    for number, name, label, whole, place in drawn:
        if (visible := ids[place] == number).any():
            fields = described(visible.view(np.uint8), place, "") | described(whole, place, "whole_")
            fields["visible_fraction"] = fields["area"] / fields["whole_area"]
            annotations.append({"image_id": image_id, "layer": name, "label": label, "iscrowd": 0, **fields})
    return annotations


if __name__ == "__main__":
    TABLE, OUT = Path(sys.argv[1]).absolute(), Path(sys.argv[2]).absolute()
    OUT.mkdir()
    os.chdir(TABLE.parent)
    cv2.setNumThreads(1)  # There is a process for each core.
    with TABLE.open() as table, get_context("fork").Pool(len(os.sched_getaffinity(0))) as pool:
        results = pool.map(image, list(enumerate(table, 1)), 10)
    annotations = [each for result in results for each in result]
    classes = {name: n for n, name in enumerate(sorted({each["label"] for each in annotations}), 1)}
    for n, each in enumerate(annotations, 1):
        each.update(id=n, category_id=classes[each["label"]])
    size = {"width": SIDE, "height": SIDE}
    images = [{"id": n, "file_name": f"{n:05}.jpg", **size} for n in range(1, len(results) + 1)]
    categories = [{"id": n, "name": name} for name, n in classes.items()]
    document = {"images": images, "categories": categories, "annotations": annotations}
    (OUT / "annotations.json").write_text(json.dumps(document))
