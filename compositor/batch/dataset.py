"""The label files of a whole batch. They are written last, when every class is known.

YOLO's are laid out as Ultralytics trains on them. They describe all of the folder's pictures, those of earlier
batches too, under one numbering of the classes.
"""

import json
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath

from compositor.batch.folder import Folder
from compositor.batch.jobs import Recipe
from compositor.errors import Conflict
from compositor.labels.formats import Annotations, LabelFormat, coco, is_yolo, numbered, yolo

_COCO, _CLASSES, _DATA = "annotations.json", "classes.names", "data.yaml"
_IMAGES, _LABELS = "images", "labels"


class Dataset:
    def __init__(self, folder: Folder, recipe: Recipe) -> None:
        self._folder = folder
        self._classes = recipe.classes
        self._formats: Collection[LabelFormat] = recipe.labels
        self._yolo = any(map(is_yolo, recipe.labels))
        self._outdated: set[str] = set()
        for name in [_COCO] * ("coco" in recipe.labels) + [_CLASSES, _DATA] * self._yolo:
            folder.claim(name)
        for name in (_IMAGES, _LABELS) if self._yolo else ():
            (recipe.folder / name).mkdir(exist_ok=True)

    def place(self, file_name: str) -> str:
        """Where a picture goes."""
        return f"{_IMAGES}/{file_name}" if self._yolo else file_name

    def claim(self, picture: str) -> None:
        if self._yolo:
            self._folder.claim(_lines_file(picture))

    def outdate(self, picture: str) -> None:
        """It is new, or gone, so the files that described it are wrong now."""
        indexes = {_DATA} if self._yolo else set()
        if self._folder.is_labelled(picture):
            self._folder.discard(_lines_file(picture))
            indexes.add(_COCO)
        for name in indexes - self._outdated:
            self._folder.discard(name)
        self._outdated |= indexes

    def write(self, pictures: list[str]) -> None:
        def annotated() -> Iterator[tuple[str, Annotations]]:
            return ((name, self._folder.annotations(name)) for name in pictures)

        if self._yolo:
            classes = self._write_yolo(pictures)
        elif self._formats:
            classes = numbered(self._classes, self._labels_in(pictures))
        if "coco" in self._formats:
            self._folder.write(_COCO, coco(annotated, classes))

    def _write_yolo(self, pictures: list[str]) -> dict[str, int]:
        folder, ours = self._folder, {_lines_file(name): name for name in pictures}
        described = []
        for name in folder.labelled():
            if ours.get(_lines_file(name), name) != name:  # The same row's, from a run in another format.
                folder.remove(name)
            elif folder.owns(_lines_file(name)):
                described.append(name)
        first = folder.read(_CLASSES).decode().splitlines() if self._classes is None else self._classes
        classes = numbered([*dict.fromkeys([*first, *sorted(self._labels_in(described))])], ())

        folder.discard(_DATA)
        for name in described:
            annotations, polygons = (
                folder.annotations(name),
                "yolo-seg" in self._formats and name.startswith(f"{_IMAGES}/"),
            )
            if polygons and any("polygon" not in each for each in annotations["objects"]):
                raise Conflict(f"{name!r} is from a batch with boxes alone: draw it again, or delete it")
            folder.write(_lines_file(name), [yolo(annotations, classes, polygons).encode()])
        folder.write(_CLASSES, (f"{' '.join(name.splitlines())}\n".encode() for name in classes))
        # Ultralytics would not notice a change that leaves the files' sizes as they were.
        (folder.path / f"{_LABELS}.cache").unlink(missing_ok=True)
        names = "".join(
            f"  {place}: {json.dumps(name, ensure_ascii=False)}\n" for name, place in classes.items()
        )
        folder.write(_DATA, [f"train: {_IMAGES}\nval: {_IMAGES}\nnames:\n{names}".encode()])
        return classes

    def _labels_in(self, pictures: list[str]) -> set[str]:
        return {each["label"] for name in pictures for each in self._folder.annotations(name)["objects"]}


def _lines_file(picture: str) -> str:
    path = PurePosixPath(picture)
    return f"{_LABELS}/{path.stem}.txt" if path.parent.name == _IMAGES else f"{path.stem}.txt"
