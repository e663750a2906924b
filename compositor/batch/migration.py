"""Brings a ledger of version 0 up to date.

That has only the names of its label files. So each is made again from the pictures' annotations, and gets the hash of
that: a file that differs is somebody's edit.
"""

import json
from collections.abc import Iterable
from contextlib import suppress

from compositor.batch import label_files
from compositor.batch.folder import Folder, content_of
from compositor.batch.label_files import CLASSES, COCO, DATA
from compositor.batch.ledger import Receipt
from compositor.errors import Conflict
from compositor.labels.formats import coco


def migrate(folder: Folder) -> None:
    ledger = folder.ledger
    if ledger.version:
        return

    def vouch(name: str, chunks: Iterable[bytes]) -> bool:
        ledger.amend(name, Receipt(content := content_of(chunks)))
        return content == folder.content(name)

    with ledger.upgrading():
        pictures = ledger.labelled()
        classes = {name: place for place, name in enumerate(label_files.listed_classes(folder.path))}
        summaries = {name: label_files.summary_of(ledger.annotations(name)) for name in pictures}
        labels = {label for each in summaries.values() for label in each.labels}
        agrees = vouch(DATA, label_files.data_yaml(classes))
        vouch(CLASSES, label_files.class_names(name for name in classes if agrees or name in labels))
        for picture in pictures:
            with suppress(KeyError, Conflict):
                if not vouch(
                    name := label_files.lines_file(picture),
                    label_files.lines(ledger.annotations, picture, classes, "yolo"),
                ):
                    vouch(name, label_files.lines(ledger.annotations, picture, classes, "yolo-seg"))
        with suppress(OSError, ValueError, LookupError, TypeError):
            document = json.loads((folder.path / COCO).read_bytes())
            classes = {each["name"]: place for place, each in enumerate(document["categories"])}
            sizes = {each["file_name"]: summaries[each["file_name"]].size for each in document["images"]}
            vouch(COCO, coco(sizes, ledger.annotations, classes))
