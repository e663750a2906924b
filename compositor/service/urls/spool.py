"""A download's bytes, in memory or in a temporary file that lasts as long as they are wanted."""

import threading
import weakref
from tempfile import SpooledTemporaryFile

from compositor.assets.source import Source, asset_id


class Spool:
    def __init__(self, most_in_memory: int | None) -> None:
        self.size = 0
        self._file = SpooledTemporaryFile(0 if most_in_memory is None else most_in_memory + 1)  # noqa: SIM115
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def add(self, data: bytes) -> None:
        self.size += self._file.write(data)

    def read(self) -> bytes:
        with self._lock:
            self._file.seek(0)
            return self._file.read()

    def source(self) -> Source:
        return Source(asset_id(self.read()), self.read)
