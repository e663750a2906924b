"""A batch's rows, and the files that it reads, which it must never write over."""

import os
import time
from collections import deque
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL.Image import Image

from compositor.assets.local import is_path, read_file
from compositor.batch.columns import Values
from compositor.batch.rows import Row
from compositor.batch.sources import RowsInput, SentTable, can_read_ahead
from compositor.scene.files import Steps, files_in_data, files_of, map_data, map_overrides
from compositor.scene.values import FileLike
from compositor.settings import Settings
from compositor.util.ctime import ctime_ns

_COARSEST_CLOCK_NS = 2 * 10**9
"""That of FAT."""


class Inputs:
    def __init__(
        self, files: Iterable[object], source: RowsInput | SentTable, rows: Iterable[Row], settings: Settings
    ) -> None:
        self.can_read_ahead = can_read_ahead(source)
        self._known = set[Hashable]()
        self.note([source, *files])
        self._unread, self._ahead = iter(rows), deque[Row]()
        self._max_bytes, self._start = settings.max_upload_bytes, time.time_ns() - _COARSEST_CLOCK_NS

    def rows(self) -> Iterator[Row]:
        while row := self._ahead.popleft() if self._ahead else next(self._unread, None):
            yield row

    def values(self, row: Row, variables: frozenset[Steps]) -> tuple[Values, list[FileLike]]:
        """With their files, which it notes. `variables` are those that hold files."""
        overrides, data = row.values()
        self.note(files := files_of(overrides) + files_in_data(data, variables))
        self.note(row.made_files(Values(overrides, data)))
        if not self.can_read_ahead:
            overrides, data = (
                map_overrides(overrides, self._as_it_is_now),
                map_data(data, variables, self._as_it_is_now),
            )
            files = files_of(overrides) + files_in_data(data, variables)
        return Values(overrides, data), files

    def note(self, files: Iterable[object]) -> None:
        self._known.update(mark for file in files for mark in _marks(file))

    def holds(self, path: Path) -> bool:
        """It reads all the rows that are left, if it can. A batch that replaces nothing never asks."""
        for row in self._unread if self.can_read_ahead else ():
            self._ahead.append(row)
            self.note(row.files())
        return not self._known.isdisjoint(_marks(path))

    def _as_it_is_now(self, file: FileLike) -> FileLike:
        """An iterator may change, close or delete what it has made before the row is drawn."""
        if isinstance(file, np.ndarray):
            return file.copy()
        if isinstance(file, Image):
            from compositor.assets.memory import to_file  # It loads the codecs.

            return to_file(file, compact=True)
        if isinstance(file, Path):
            with suppress(OSError, ValueError):
                if max(ctime_ns(file, status := file.stat()), status.st_mtime_ns) > self._start:
                    return read_file(file, self._max_bytes)
        return file


def _marks(file: object) -> list[Hashable]:
    """Its inode finds it under any link or spelling, and its path after it has been saved anew."""
    if isinstance(file, str | os.PathLike) and is_path(file):
        with suppress(OSError, ValueError):
            status = os.stat(file)  # noqa: PTH116 (making a Path would take longer than the call)
            return [(status.st_dev, status.st_ino), os.fspath(file)]
    return []
