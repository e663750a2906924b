"""Random heaps of fruit with their labels: a data set for PyTorch or, when it is run, files in out/."""

from functools import cache
from pathlib import Path
from random import Random

import numpy as np

from compositor import Compositor

ART = Path(__file__).with_name("art")
FRUIT, TABLES = sorted(ART.glob("fruit/*.png")), sorted(ART.glob("tables/*.jpg"))
CLASSES = [path.stem for path in FRUIT]


def heap(seed: int) -> list[dict]:
    random = Random(seed)
    pieces = [
        {
            "image": path,
            "label": path.stem,
            "keypoints": {"stalk": (100, 22 if path.stem == "cherries" else 40)},
            "x": random.uniform(0, 640),
            "y": random.uniform(0, 640),
            "anchor": "center",
            "scale": random.uniform(0.5, 1.1),
            "rotation": random.uniform(0, 360),
            "shadow": {"x": 4, "y": 6, "blur": 5, "color": "#0006"},
        }
        for path in random.choices(FRUIT, k=random.randint(8, 20))
    ]
    return [{"image": random.choice(TABLES)}, *pieces]


@cache
def engine() -> Compositor:
    """Each of a DataLoader's workers opens its own, at its first picture."""
    return Compositor()


class Heaps:
    """A map-style data set, in the form that torchvision's detection models take."""

    def __len__(self) -> int:
        return 100_000

    def __getitem__(self, index: int) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        frame, labels = engine().render_labelled({"layers": heap(index)}, min_area=50)
        classes = np.array([CLASSES.index(name) + 1 for name in labels.names], np.int64)
        image = frame.array[..., :3].transpose(2, 0, 1) / np.float32(255)
        return image, {
            "boxes": labels.boxes,
            "labels": classes,
            "masks": labels.masks,
            "keypoints": labels.keypoints,
        }


if __name__ == "__main__":
    template = {"width": 640, "height": 640, "layers": [{"id": "heap", "layers": []}]}
    rows = ({"heap.layers": heap(seed)} for seed in range(20))
    report = engine().batch(template, rows, "out", format="jpeg", labels="coco,yolo-seg", classes=CLASSES)
    print(report)
