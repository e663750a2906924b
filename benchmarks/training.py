"""Labelled training images: `compositor batch` against an OpenCV script that uses every core.

Both write JPEGs and one COCO file, with each object's visible and whole mask.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from pycocotools import mask as rle
from pycocotools.coco import COCO

from benchmarks.processes import BATCH, CORES, difference, photograph, timed
from compositor import Compositor

SCRIPT = Path(__file__).with_name("scripts") / "training_opencv.py"
SIDE, OBJECTS, CUTOUTS, BACKGROUNDS = 640, 20, 30, 10


def cutout(random: np.random.Generator) -> Image.Image:
    """A lobed blob with a soft edge, 256 pixels across."""
    y, x = np.mgrid[-127.5:128, -127.5:128]
    angle = np.arctan2(y, x)
    reach = 96 + sum(random.uniform(3, 10) * np.sin(n * angle + random.uniform(0, 7)) for n in (2, 3, 5))
    image = photograph(256, 256, random)
    image.putalpha(Image.fromarray(np.uint8(((reach - np.hypot(x, y)) / 2).clip(0, 1) * 255)))
    return image


def prepare(folder: Path, images: int) -> list[dict[str, Any]]:
    random = np.random.default_rng(1)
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


def check_against_picks(folder: Path, rows: list[dict[str, Any]], coco: COCO) -> tuple[int, int, int]:
    """How many pixels of the id maps differ from the masks; and how many point picks do, of how many."""
    random, pixels, wrong, picks = np.random.default_rng(2), 0, 0, 0
    with Compositor() as compositor:
        for image_id, row in enumerate(rows, 1):
            layers = [
                {
                    **fields,
                    "id": name,
                    "image": folder / fields["image"],
                    "anchor": "center" if "x" in fields else None,
                }
                for name, fields in row.items()
            ]
            scene, names = {"layers": layers}, list(row)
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=1000)
    images = parser.parse_args().images
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows, table = prepare(folder, images), folder / "rows.jsonl"
        ours = timed(
            *BATCH, folder / "scene.json", table, "--format=jpeg", "--labels=coco", "-o", folder / "ours"
        )
        theirs = timed(sys.executable, SCRIPT, table, folder / "theirs")
        coco, their_coco = (COCO(folder / out / "annotations.json") for out in ("ours", "theirs"))
        apart, iou = (
            difference(folder / "ours/00001.jpg", folder / "theirs/00001.jpg"),
            overlap(coco, their_coco),
        )
        assert len(coco.imgs) == images and apart < 3 and iou > 0.98, (
            f"they differ: {apart} levels, IoU {iou}"
        )
        print(
            f"\n{images:,} images of {OBJECTS} cut-outs with {len(coco.anns):,} annotations, on {CORES} cores"
        )
        print(f"  compositor {ours}")
        print(f"  OpenCV     {theirs}; {theirs.seconds / ours.seconds:.2f}× as long")
        print(f"  {apart:.1f} levels apart; the masks' median IoU is {iou:.4f}")
        pixels, wrong, picks = check_against_picks(folder, rows, coco)
        print(
            f"  the masks differ from the id maps in {pixels:,} pixels, and from {wrong} of {picks:,} picks"
        )


if __name__ == "__main__":
    main()
