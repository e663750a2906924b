"""The label files of a whole batch. They are written last, when every class is known."""

from collections.abc import Iterator
from pathlib import PurePath

from compositor.batch.folder import Folder
from compositor.batch.jobs import Recipe
from compositor.labels.formats import LabelFormat, Sheet, coco, numbered, yolo

INDEXES: dict[LabelFormat, str] = {"coco": "annotations.json", "yolo": "classes.names"}


def boxes_file(picture: str) -> str:
    return f"{PurePath(picture).stem}.txt"


def discard_labels(folder: Folder, picture: str) -> None:
    """It has been drawn again, so the files that described it are wrong now."""
    if folder.is_labelled(picture):
        for name in boxes_file(picture), INDEXES["coco"]:
            folder.discard(name)


def write_labels(folder: Folder, recipe: Recipe, pictures: list[str]) -> None:
    def sheets() -> Iterator[tuple[str, Sheet]]:
        return ((name, folder.sheet(name)) for name in pictures)

    found = (each["label"] for _, sheet in sheets() for each in sheet["objects"])
    classes = numbered(recipe.classes, found)
    if "yolo" in recipe.labels:
        for name, sheet in sheets():
            folder.write(boxes_file(name), [yolo(sheet, classes).encode()])
        folder.write(INDEXES["yolo"], (f"{' '.join(name.splitlines())}\n".encode() for name in classes))
    if "coco" in recipe.labels:
        folder.write(INDEXES["coco"], coco(sheets, classes))
