"""Keeps a folder's label files true to its pictures. They are written last, when every class is known.

YOLO's describe all of the folder's pictures, those of earlier batches too, under one numbering of the classes.
"""

import json
from collections.abc import Callable, Iterable
from functools import partial

from compositor.batch import label_files
from compositor.batch.folder import Folder, content_of
from compositor.batch.label_files import CLASSES, COCO, DATA, IMAGES, LABELS, is_in_images, lines_file
from compositor.batch.options import Options
from compositor.errors import Conflict


class Dataset:
    def __init__(self, folder: Folder, options: Options) -> None:
        self._folder, self._ledger = folder, folder.ledger
        self._options, self._yolo = options, options.yolo
        for name, is_wanted in (COCO, "coco" in options.labels), (CLASSES, self._yolo), (DATA, self._yolo):
            if is_wanted and not self._ledger.receipt(name):
                folder.check(name)
        for name in (IMAGES, LABELS) if self._yolo else ():
            (folder.path / name).mkdir(exist_ok=True)
        self._described = {lines_file(name): name for name in self._ledger.labelled()} if self._yolo else {}
        self.is_outdated = False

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
        folder, (files, classes, keypoints) = self._folder, self._files(pictures)
        due = [name for name, make in files.items() if not self._settled(name, make)]
        for name in due:
            folder.check(name)
        if self._yolo and set(due) - {COCO}:
            self._withhold_data_yaml()
            self._set_cache_aside()
        for name in due:
            folder.write(name, files[name]())
        if self._yolo:
            self._write_data_yaml(classes, keypoints)

    def _files(self, pictures: Iterable[str]) -> label_files.LabelFiles:
        ledger, options = self._ledger, self._options
        labelled = ledger.labelled() if options.labels else ()
        present = dict.fromkeys(name for name in labelled if (self._folder.path / name).exists())
        described = [name for name in present if is_in_images(name) or ledger.receipt(lines_file(name))]
        first = options.classes or (label_files.listed_classes(self._folder.path) if self._yolo else ())
        own = filter(present.__contains__, pictures)
        return label_files.planned(options, ledger.annotations, own, described, first)

    def _settled(self, name: str, make: Callable[[], Iterable[bytes]]) -> bool:
        """Accepts the file that is there if it has this content, or is somebody's edit of it."""
        chunks = make()  # Lines that cannot be made are refused here, before any file is written.
        found, receipt = self._folder.content(name), self._ledger.receipt(name)
        if not (found and receipt and (content := content_of(chunks)) in (found, receipt.content)):
            return False
        if receipt.content != content:
            self._ledger.amend(name, receipt._replace(content=content))
        return True

    def _write_data_yaml(self, classes: dict[str, int], keypoints: list[str]) -> None:
        """People are meant to edit it, so it stays as long as it has the right classes and keypoints."""
        folder, make = self._folder, partial(label_files.data_yaml, classes, keypoints)
        if self._settled(DATA, make):
            return
        if self._ledger.receipt(DATA) and folder.is_foreign(DATA):
            if label_files.data_yaml_agrees(folder.path, classes, keypoints):
                return
            if not folder.overwrite:
                names = json.dumps(list(classes), ensure_ascii=False)
                cause = f"the classes have changed: set its `names` to {names}"
                if keypoints:
                    cause = "the classes or the keypoints have changed: move it away, and run the batch again"
                raise Conflict(f"{DATA!r} has been edited, and {cause}")
        folder.write(DATA, make())

    def _withhold_data_yaml(self) -> None:
        """Until all labels are written, so that nobody trains on half of them."""
        if self._yolo and self._folder.intact(DATA):
            self._folder.delete(DATA)

    def _set_cache_aside(self) -> None:
        """Ultralytics would not notice a change that leaves the files' sizes as they were. The file is not ours."""
        if content := self._folder.content(name := f"{LABELS}.cache"):
            (self._folder.path / name).replace(self._folder.path / f"{name}.{content}.old")
