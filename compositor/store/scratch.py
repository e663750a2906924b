"""Uploads that are not meant to outlive the process."""

import threading
from pathlib import Path
from tempfile import TemporaryDirectory

from compositor.assets.source import Source
from compositor.messages.records import Upload
from compositor.store.blobs import storing
from compositor.util.disk import write_whole


class Scratch:
    """They lie in a temporary folder, made at the first one, so that any number of them fit."""

    def __init__(self) -> None:
        self.files: dict[str, Source] = {}
        self._folder: TemporaryDirectory[str] | None = None
        self._lock = threading.Lock()

    def add(self, upload: Upload) -> None:
        with storing():
            write_whole(path := self._path(upload.asset.id), [upload.data])
        self.files[upload.asset.id] = Source(upload.asset.id, storing()(path.read_bytes))

    def remove(self, asset_id: str) -> None:
        self.files.pop(asset_id, None)
        self._path(asset_id).unlink(missing_ok=True)

    def clear(self) -> None:
        with self._lock:
            self.files.clear()
            if self._folder is not None:
                self._folder.cleanup()
                self._folder = None

    def _path(self, asset_id: str) -> Path:
        with self._lock:
            self._folder = self._folder or TemporaryDirectory(prefix="compositor-")
            return Path(self._folder.name, asset_id.removeprefix("sha256:"))
