"""A download's bytes, in memory or in a temporary file that lasts as long as they are wanted."""

import hashlib
import threading
import weakref
from tempfile import SpooledTemporaryFile

from compositor.assets.source import Source, id_of


class Spool:
    def __init__(self, most_in_memory: int | None) -> None:
        self.size = 0
        self._file = SpooledTemporaryFile(0 if most_in_memory is None else most_in_memory + 1)  # noqa: SIM115
        self._hash, self._lock = hashlib.sha256(), threading.Lock()
        weakref.finalize(self, self._file.close)

    def add(self, data: bytes) -> None:
        self.size += self._file.write(data)
        self._hash.update(data)

    def read(self) -> bytes:
        with self._lock:
            self._file.seek(0)
            return self._file.read()

    def source(self) -> Source:
        return Source(id_of(self._hash), self.read)
