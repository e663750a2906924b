"""The names and the content of a folder's label files. YOLO's are laid out as Ultralytics trains on them."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from compositor.batch.ledger import Ledger
from compositor.errors import Conflict
from compositor.labels.formats import Annotations, coco, yolo

COCO, CLASSES, DATA = "annotations.json", "classes.names", "data.yaml"
IMAGES, LABELS = "images", "labels"


def is_in_images(picture: str) -> bool:
    return picture.startswith(f"{IMAGES}/")


def lines_file(picture: str) -> str:
    """The first release kept it beside the picture."""
    stem = PurePosixPath(picture).stem
    return f"{LABELS}/{stem}.txt" if is_in_images(picture) else f"{stem}.txt"


def labels_in(ledger: Ledger, pictures: Iterable[str]) -> set[str]:
    return {each["label"] for name in pictures for each in ledger.annotations(name)["objects"]}


def lines(ledger: Ledger, picture: str, classes: dict[str, int], polygons: bool) -> list[bytes]:
    annotations = ledger.annotations(picture)
    if polygons and any("polygon" not in each for each in annotations["objects"]):
        raise Conflict(f"{picture!r} is from a batch with boxes alone: draw it again, or delete it")
    return [yolo(annotations, classes, polygons).encode()]


def coco_file(ledger: Ledger, pictures: list[str], classes: dict[str, int]) -> Iterator[bytes]:
    def annotated() -> Iterator[tuple[str, Annotations]]:
        return ((name, ledger.annotations(name)) for name in pictures)

    return coco(annotated, classes)


def class_names(classes: Iterable[str]) -> list[bytes]:
    return [f"{' '.join(name.splitlines())}\n".encode() for name in classes]


def listed_classes(folder: Path) -> list[str]:
    path = folder / CLASSES
    return path.read_text("utf-8-sig", "replace").splitlines() if path.is_file() else []


def data_yaml(classes: dict[str, int]) -> list[bytes]:
    names = "".join(f"  {place}: {json.dumps(name, ensure_ascii=False)}\n" for name, place in classes.items())
    return [f"train: {IMAGES}\nval: {IMAGES}\nnames:\n{names}".encode()]


def data_yaml_agrees(folder: Path, classes: dict[str, int]) -> bool:
    """Whether the one that is there numbers the classes so."""
    import yaml

    try:
        names = yaml.safe_load((folder / DATA).read_bytes())["names"]
    except (OSError, yaml.YAMLError, TypeError, KeyError):
        return False
    return names in (dict(enumerate(classes)), list(classes))
