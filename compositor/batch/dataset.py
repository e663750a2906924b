"""The label files of a whole batch. They are written last, when every class is known.

YOLO's are laid out as Ultralytics trains on them. They describe all of the folder's pictures, those of earlier
batches too, under one numbering of the classes.
"""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from pathlib import PurePosixPath

from compositor.batch.folder import Folder, content_of
from compositor.batch.ledger import Ledger
from compositor.errors import Conflict
from compositor.labels.formats import Annotations, LabelFormat, coco, is_yolo, numbered, yolo

COCO, CLASSES, DATA = "annotations.json", "classes.names", "data.yaml"
IMAGES, _LABELS = "images", "labels"

LabelFiles = dict[str, Callable[[], Iterable[bytes]]]
"""By name, and made when they are wanted: together they may not fit in memory."""


class Dataset:
    def __init__(
        self, folder: Folder, formats: Collection[LabelFormat], classes: Sequence[str] | None
    ) -> None:
        self._folder, self._ledger = folder, folder.ledger
        self._formats, self._classes = formats, classes
        self._yolo = any(map(is_yolo, formats))
        for name in [COCO] * ("coco" in formats) + [CLASSES, DATA] * self._yolo:
            if not self._ledger.receipt(name):
                folder.check(name)
        for name in (IMAGES, _LABELS) if self._yolo else ():
            (folder.path / name).mkdir(exist_ok=True)
        self._pictures = {lines_file(name): name for name in self._ledger.labelled()} if self._yolo else {}
        self._outdated: set[str] = set()

    def place(self, file_name: str) -> str:
        """Where a picture goes."""
        return f"{IMAGES}/{file_name}" if self._yolo else file_name

    def displaced(self, picture: str) -> list[str]:
        """The same picture in another format, if there is one: the two cannot share a label file."""
        other = self._pictures.get(lines_file(picture), picture) if self._yolo else picture
        return [other] * (other != picture)

    def check(self, picture: str) -> None:
        """Raises unless its own label file may be replaced with it."""
        if self._has_lines(picture):
            self._folder.check(lines_file(picture))

    def outdate(self, picture: str) -> None:
        """It is about to be replaced or removed, so the files that describe it will be wrong."""
        indexes = {DATA} if self._yolo else set()
        if COCO not in self._outdated and self._ledger.is_labelled(picture) and self._ledger.receipt(COCO):
            self._folder.check(COCO)
            indexes.add(COCO)
        for name in indexes - self._outdated:
            self._folder.discard(name)
        self._outdated |= indexes
        if self._has_lines(picture):
            self._folder.discard(lines_file(picture))

    def write(self, pictures: Iterable[str]) -> None:
        """`pictures` are those that this run's rows name. A conflict leaves every label file as it is."""
        folder, files = self._folder, self._files(pictures) if self._formats else {}
        due = [name for name, make in files.items() if self._is_due(name, content_of(make()))]
        for name in due:
            folder.check(name)
        if self._yolo and set(due) - {COCO}:
            self._set_cache_aside()
            folder.discard(DATA)  # It comes last, so that nobody trains on half of the labels.
            due += [DATA] * (DATA not in due and not folder.content(DATA))
        for name in due:
            folder.write(name, files[name]())

    def _is_due(self, name: str, content: str) -> bool:
        """A file that somebody has edited stays, as long as there is nothing new to say in it."""
        found, receipt = self._folder.content(name), self._ledger.receipt(name)
        is_current = receipt is not None and receipt.content == content
        if receipt and found == content and not is_current:
            self._ledger.amend(name, receipt._replace(content=content))
        return found != content and not (found and is_current and not self._folder.overwrite)

    def _files(self, pictures: Iterable[str]) -> LabelFiles:
        ledger, files = self._ledger, LabelFiles()
        present = dict.fromkeys(name for name in ledger.labelled() if (self._folder.path / name).exists())
        described = [name for name in present if _is_in_images(name) or ledger.receipt(lines_file(name))]
        # A failed row's earlier picture may have been labelled without masks.
        masked = [
            name for name in pictures if "coco" in self._formats and name in present and self._has_masks(name)
        ]
        first = listed_classes(self._folder) if self._yolo and self._classes is None else self._classes or ()
        found = labels_in(ledger, described if self._yolo else masked)
        classes = numbered([*dict.fromkeys([*first, *sorted(found)])], ())
        if "coco" in self._formats:
            files[COCO] = partial(coco_file, ledger, masked, classes)
        if self._yolo:
            for name in described:
                polygons = "yolo-seg" in self._formats and _is_in_images(name)
                files[lines_file(name)] = partial(lines, ledger, name, classes, polygons)
            files |= {CLASSES: partial(class_names, classes), DATA: partial(data_yaml, classes)}
        return files

    def _has_masks(self, picture: str) -> bool:
        return all("segmentation" in each for each in self._ledger.annotations(picture)["objects"])

    def _has_lines(self, picture: str) -> bool:
        return self._yolo or bool(
            self._ledger.is_labelled(picture) and self._ledger.receipt(lines_file(picture))
        )

    def _set_cache_aside(self) -> None:
        """Ultralytics would not notice a change that leaves the files' sizes as they were. The file is not ours."""
        if content := self._folder.content(name := f"{_LABELS}.cache"):
            (self._folder.path / name).replace(self._folder.path / f"{name}.{content}.old")


def lines_file(picture: str) -> str:
    """The first release kept it beside the picture."""
    stem = PurePosixPath(picture).stem
    return f"{_LABELS}/{stem}.txt" if _is_in_images(picture) else f"{stem}.txt"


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


def listed_classes(folder: Folder) -> list[str]:
    path = folder.path / CLASSES
    return path.read_text("utf-8-sig", "replace").splitlines() if path.is_file() else []


def data_yaml(classes: dict[str, int]) -> list[bytes]:
    names = "".join(f"  {place}: {json.dumps(name, ensure_ascii=False)}\n" for name, place in classes.items())
    return [f"train: {IMAGES}\nval: {IMAGES}\nnames:\n{names}".encode()]


def labels_in(ledger: Ledger, pictures: Iterable[str]) -> set[str]:
    return {each["label"] for name in pictures for each in ledger.annotations(name)["objects"]}


def _is_in_images(picture: str) -> bool:
    return picture.startswith(f"{IMAGES}/")
