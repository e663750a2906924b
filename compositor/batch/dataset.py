"""Keeps a folder's label files true to its pictures. They are written last, when every class is known.

YOLO's describe all of the folder's pictures, those of earlier batches too, under one numbering of the classes.
"""

import json
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial

from compositor.batch import label_files
from compositor.batch.folder import Folder, content_of
from compositor.batch.label_files import CLASSES, COCO, DATA, IMAGES, LABELS, is_in_images, lines_file
from compositor.errors import Conflict
from compositor.labels.formats import LabelFormat, is_yolo, numbered

_Files = dict[str, Callable[[], Iterable[bytes]]]
"""By name, and made when they are wanted: together they may not fit in memory."""


class Dataset:
    def __init__(
        self, folder: Folder, formats: Collection[LabelFormat], classes: Sequence[str] | None
    ) -> None:
        self._folder, self._ledger = folder, folder.ledger
        self._formats, self._classes = formats, classes
        self._yolo = any(map(is_yolo, formats))
        for name, is_wanted in (COCO, "coco" in formats), (CLASSES, self._yolo), (DATA, self._yolo):
            if is_wanted and not self._ledger.receipt(name):
                folder.check(name)
        for name in (IMAGES, LABELS) if self._yolo else ():
            (folder.path / name).mkdir(exist_ok=True)
        self._described = {lines_file(name): name for name in self._ledger.labelled()} if self._yolo else {}
        self.is_outdated = False

    def place(self, file_name: str) -> str:
        """Where a picture goes."""
        return f"{IMAGES}/{file_name}" if self._yolo else file_name

    def twin(self, picture: str) -> str | None:
        """The same picture in another format, if there is one: the two cannot share a label file."""
        other = self._described.get(lines_file(picture)) if self._yolo else None
        return None if other == picture else other

    def describing(self, picture: str) -> list[str]:
        """The files that will be wrong once it is replaced or removed."""
        names = (lines_file(picture), COCO) if self._ledger.is_labelled(picture) else ()
        written = [name for name in names if self._ledger.receipt(name)]
        return [*{lines_file(picture), *written}] if self._yolo else written

    def outdate(self, picture: str) -> None:
        """Before it is replaced or removed."""
        for name in self.describing(picture):
            self._folder.delete(name)
        if not self.is_outdated:
            self._withhold_data_yaml()
        self.is_outdated = True

    def write(self, pictures: Iterable[str]) -> None:
        """`pictures` are those that this run's rows name. No file is renumbered unless all can be."""
        folder, (files, classes) = self._folder, self._files(pictures)
        due = [name for name, make in files.items() if not self._settled(name, content_of(make()))]
        for name in due:
            folder.check(name)
        if self._yolo and set(due) - {COCO}:
            self._withhold_data_yaml()
            self._set_cache_aside()
        for name in due:
            folder.write(name, files[name]())
        if self._yolo:
            self._write_data_yaml(classes)

    def _files(self, pictures: Iterable[str]) -> tuple[_Files, dict[str, int]]:
        ledger, files = self._ledger, _Files()
        labelled = ledger.labelled() if self._formats else ()
        present = dict.fromkeys(name for name in labelled if (self._folder.path / name).exists())
        described = [name for name in present if is_in_images(name) or ledger.receipt(lines_file(name))]
        own = filter(present.__contains__, pictures if "coco" in self._formats else ())
        masked = list(filter(self._has_masks, own))
        first = self._classes or (label_files.listed_classes(self._folder.path) if self._yolo else ())
        found = label_files.labels_in(ledger, described if self._yolo else masked)
        classes = numbered([*dict.fromkeys([*first, *sorted(found)])], ())
        if "coco" in self._formats:
            files[COCO] = partial(label_files.coco_file, ledger, masked, classes)
        if self._yolo:
            for name in described:
                polygons = "yolo-seg" in self._formats and is_in_images(name)
                files[lines_file(name)] = partial(label_files.lines, ledger, name, classes, polygons)
            files[CLASSES] = partial(label_files.class_names, classes)
        return files, classes

    def _has_masks(self, picture: str) -> bool:
        """A failed row's earlier picture may have been labelled without."""
        return all("segmentation" in each for each in self._ledger.annotations(picture)["objects"])

    def _settled(self, name: str, content: str) -> bool:
        """Accepts the file that is there if it has this content, or is somebody's edit of it."""
        found, receipt = self._folder.content(name), self._ledger.receipt(name)
        if not (found and receipt and content in (found, receipt.content)):
            return False
        if receipt.content != content:
            self._ledger.amend(name, receipt._replace(content=content))
        return True

    def _write_data_yaml(self, classes: dict[str, int]) -> None:
        """People are meant to edit it, so it stays as long as it has the right classes."""
        folder, chunks = self._folder, label_files.data_yaml(classes)
        if self._settled(DATA, content_of(chunks)):
            return
        if self._ledger.receipt(DATA) and folder.is_foreign(DATA):
            if label_files.data_yaml_agrees(folder.path, classes):
                return
            if not folder.overwrite:
                names = json.dumps(list(classes), ensure_ascii=False)
                raise Conflict(
                    f"{DATA!r} has been edited, and the classes have changed: set its `names` to {names}"
                )
        folder.write(DATA, chunks)

    def _withhold_data_yaml(self) -> None:
        """Until all labels are written, so that nobody trains on half of them."""
        if self._yolo and self._folder.intact(DATA):
            self._folder.delete(DATA)

    def _set_cache_aside(self) -> None:
        """Ultralytics would not notice a change that leaves the files' sizes as they were. The file is not ours."""
        if content := self._folder.content(name := f"{LABELS}.cache"):
            (self._folder.path / name).replace(self._folder.path / f"{name}.{content}.old")
