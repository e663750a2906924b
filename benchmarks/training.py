"""Labelled training images, against an OpenCV script.

To files, both use every core, and write JPEGs and one COCO file with each object's visible and whole mask. In memory,
both have one core, as a DataLoader's worker does, and give the picture with the classes, boxes and dense masks.
"""

import json
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import cv2
import numpy as np
from PIL import Image
from pycocotools import mask as rle
from pycocotools.coco import COCO

from benchmarks.artwork import Artwork
from benchmarks.processes import BATCH, SCRIPTS, photograph, race_commands
from benchmarks.report import Row, in_ms
from benchmarks.scripts import training_opencv
from compositor import Compositor
from compositor.util.bands import CORES, occupying

IMAGES, SIDE, OBJECTS, CUTOUTS, BACKGROUNDS = 1000, 640, 20, 30, 10
IMAGES_IN_MEMORY = 100


def cutout(random: np.random.Generator) -> Image.Image:
    """A lobed blob with a soft edge, 256 pixels across."""
    y, x = np.mgrid[-127.5:128, -127.5:128]
    angle = np.arctan2(y, x)
    reach = 96 + sum(random.uniform(3, 10) * np.sin(n * angle + random.uniform(0, 7)) for n in (2, 3, 5))
    image = photograph(256, 256, random)
    image.putalpha(Image.fromarray(np.uint8(((reach - np.hypot(x, y)) / 2).clip(0, 1) * 255)))
    return image


def prepare(folder: Path, seed: int, images: int) -> list[dict[str, Any]]:
    random = np.random.default_rng(seed)
    for n in range(CUTOUTS):
        cutout(random).save(folder / f"cutout-{n}.png")
    for n in range(BACKGROUNDS):
        photograph(SIDE, SIDE, random).save(folder / f"ground-{n}.jpg", quality=90)

    def thing() -> dict[str, Any]:
        n, (x, y) = random.integers(CUTOUTS), random.uniform(0, SIDE, 2)
        pose = {"x": x, "y": y, "scale": random.uniform(0.5, 1), "rotation": random.uniform(0, 360)}
        return {"image": f"cutout-{n}.png", "label": f"class-{n % 10}", **pose}

    things = [{"id": f"thing-{n}", "image": "cutout-0.png", "anchor": "center"} for n in range(OBJECTS)]
    (folder / "scene.json").write_text(
        json.dumps({"layers": [{"id": "ground", "image": "ground-0.jpg"}, *things]})
    )
    rows = [
        {"ground": {"image": f"ground-{random.integers(BACKGROUNDS)}.jpg"}}
        | {each["id"]: thing() for each in things}
        for _ in range(images)
    ]
    (folder / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return rows


def located(row: dict[str, Any], folder: Path) -> dict[str, Any]:
    return {name: fields | {"image": str(folder / fields["image"])} for name, fields in row.items()}


def scene_of(row: dict[str, Any]) -> dict[str, Any]:
    ground, *things = ({"id": name, **fields} for name, fields in row.items())
    return {
        "width": SIDE,
        "height": SIDE,
        "layers": [ground, *(each | {"anchor": "center"} for each in things)],
    }


def in_memory(rows: list[dict[str, Any]], seconds: float) -> Row:
    """Medians of turns, each of which draws the same pictures from images that are decoded already."""
    scenes, threads = list(map(scene_of, rows)), cv2.getNumThreads()
    cv2.setNumThreads(1)
    with Compositor() as compositor, occupying(CORES):

        def ours() -> Iterator[tuple[Any, ...]]:
            for frame, labels in compositor.render_many(scenes, labels=True):
                yield frame.array, labels.names, labels.boxes, labels.masks

        contenders = {"Compositor": ours, "OpenCV": lambda: map(training_opencv.in_memory, rows)}
        ious = []
        for (*_, own), (*_, other) in zip(*(each() for each in contenders.values()), strict=True):
            ious.append((own & other).sum() / (own | other).sum() if own.shape == other.shape else 0)
        assert np.median(ious) > 0.98, "the masks differ"
        turns: dict[str, list[float]] = {name: [] for name in contenders}
        while len(turns["OpenCV"]) < 3 or sum(turns["OpenCV"]) < seconds:
            for name, draw in contenders.items():
                start = perf_counter()
                deque(draw(), 0)
                turns[name].append(perf_counter() - start)
    cv2.setNumThreads(threads)
    ms = {name: 1000 * median(own) / len(rows) for name, own in turns.items()}
    details = ", ".join(f"{name} {in_ms(each)}" for name, each in ms.items())
    details = f"ms a picture: {details}; masks: median IoU {np.median(ious):.4f}"
    return Row(
        "training images in memory", ms["OpenCV"] / ms["Compositor"], "OpenCV", details, 2, is_race=True
    )


def check_against_picks(folder: Path, rows: list[dict[str, Any]], coco: COCO) -> tuple[int, int, int]:
    """How many pixels of the id maps differ from the masks; and how many point picks do, of how many."""
    random, pixels, wrong, picks = np.random.default_rng(2), 0, 0, 0
    with Compositor() as compositor:
        for image_id, row in enumerate(rows, 1):
            scene, names = scene_of(located(row, folder)), list(row)
            expected = np.ones((SIDE, SIDE), np.uint32)
            for each in coco.imgToAnns[image_id]:
                expected[coco.annToMask(each) > 0] = names.index(each["layer"]) + 1
            pixels += int((compositor.render(scene, output="ids", threshold=0.5).array != expected).sum())
            for x, y in random.integers(SIDE, size=(3, 2)).tolist():
                hit = compositor.pick(scene, x, y, threshold=0.5)
                wrong += hit is None or hit.layer != names[expected[y, x] - 1]
                picks += 1
    return pixels, wrong, picks


def overlap(ours: COCO, theirs: COCO) -> float:
    """The median IoU of the two visible masks of an object."""
    masks = {(each["image_id"], each["layer"]): each["segmentation"] for each in theirs.anns.values()}
    pairs = (
        (each["segmentation"], masks.get((each["image_id"], each["layer"]))) for each in ours.anns.values()
    )
    return float(np.median([rle.iou([one], [other], [0])[0, 0] if other else 0 for one, other in pairs]))


def training(_art: Artwork, seed: int, seconds: float) -> Iterator[Row]:
    with TemporaryDirectory() as name:
        rows, table = prepare(folder := Path(name), seed, IMAGES), folder / "rows.jsonl"
        commands = {
            "Compositor": lambda out: (
                *BATCH,
                folder / "scene.json",
                table,
                "--format=jpeg",
                "--labels=coco",
                "-o",
                out,
            ),
            "OpenCV": lambda out: (sys.executable, SCRIPTS / "training_opencv.py", table, out),
        }
        row = race_commands(commands, folder, 10 * seconds, apart=3).row("training images", 2.5)
        with redirect_stdout(None):
            ours, theirs = (COCO(folder / each / "annotations.json") for each in commands)
        iou = overlap(ours, theirs)
        assert len(ours.imgs) == IMAGES and iou > 0.98, "the masks differ"
        pixels, wrong, picks = check_against_picks(folder, rows, ours)
        loaded = in_memory([located(each, folder) for each in rows[:IMAGES_IN_MEMORY]], seconds)
    checks = (
        f"; masks: median IoU {iou:.4f}, {pixels} pixels from the id maps, {wrong} of {picks} picks otherwise"
    )
    yield row._replace(details=row.details + checks)
    yield loaded
