"""The files that a batch reads, which it must never write over."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np
from PIL.Image import Image

from compositor.assets.local import is_path
from compositor.batch.rows import Row, Rows
from compositor.errors import INPUT_ERRORS
from compositor.scene.files import map_overrides
from compositor.scene.patch import Overrides
from compositor.scene.values import FileLike


class Inputs:
    """Known by their inodes, so that no link or other spelling of a path hides one."""

    def __init__(self, files: Iterable[object], rows: Rows) -> None:
        self.can_read_ahead = rows.total is not None
        """An iterator may be endless, and its rows may hold pixels."""
        self._known = {*map(_identity, files)} - {None}
        self._unread, self._ahead = iter(rows.rows), deque[Row]()

    def rows(self) -> Iterator[Row]:
        while row := self._ahead.popleft() if self._ahead else next(self._unread, None):
            yield row

    def overrides(self, row: Row) -> Overrides:
        """Notes its files on the way."""
        return map_overrides(row.overrides(), self._noted)

    def __contains__(self, path: object) -> bool:
        """It reads all the rows that are left, if it can. A batch that replaces nothing never asks."""
        for row in self._unread if self.can_read_ahead else ():
            self._ahead.append(row)
            with suppress(*INPUT_ERRORS):
                self.overrides(row)
        return _identity(path) in self._known

    def _noted(self, file: FileLike) -> FileLike:
        if identity := _identity(file):
            self._known.add(identity)
        if self.can_read_ahead or not isinstance(file, np.ndarray | Image):
            return file
        from compositor.assets.memory import to_file  # It loads the codecs.

        # An iterator may change or close it before its row is drawn.
        return file.copy() if isinstance(file, np.ndarray) else to_file(file, compact=True)


def _identity(file: object) -> tuple[int, int] | None:
    if isinstance(file, str | os.PathLike) and is_path(file):
        with suppress(OSError, ValueError):
            status = os.stat(file)  # noqa: PTH116 (making a Path would take longer than the call)
            return status.st_dev, status.st_ino
    return None
