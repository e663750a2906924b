"""Stores what a run makes, on a thread of its own, so that one pack is written while the next is drawn."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Self

from compositor.messages.jobs import RowFailure
from compositor.settings import MIB
from compositor.store.results import NewFile

_PACK_BYTES, _PACK_SECONDS = 8 * MIB, 0.25


class Packer:
    """By its end all that was added is stored, or the reason why not is raised."""

    def __init__(self, store: Callable[[list[NewFile], list[RowFailure]], None]) -> None:
        self._store, self._changed = store, threading.Condition()
        self._files, self._failures, self._bytes = list[NewFile](), list[RowFailure](), 0
        self._is_ending = False

    def __enter__(self) -> Self:
        writer = ThreadPoolExecutor(1, "compositor-store")
        self._writing = writer.submit(self._write)
        writer.shutdown(wait=False)
        return self

    def add(self, item: NewFile | RowFailure) -> None:
        """It waits while a full pack does."""
        with self._changed:
            while self._bytes >= _PACK_BYTES and not self._writing.done():
                self._changed.notify_all()
                self._changed.wait(_PACK_SECONDS)
            if self._writing.done():
                self._writing.result()
            if isinstance(item, NewFile):
                self._files.append(item)
                self._bytes += len(item.data)
            else:
                self._failures.append(item)

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._is_ending = True
            self._changed.notify_all()
        self._writing.result()

    def _write(self) -> None:
        is_last = False
        while not is_last:
            with self._changed:
                self._changed.wait_for(lambda: self._is_ending or self._bytes >= _PACK_BYTES, _PACK_SECONDS)
                files, failures, is_last = self._files, self._failures, self._is_ending
                self._files, self._failures, self._bytes = [], [], 0
                self._changed.notify_all()
            if files or failures:
                self._store(files, failures)
