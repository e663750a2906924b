"""Uploads that are not meant to outlive the process."""

import threading
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from compositor.assets.source import Source
from compositor.sdk.records import Upload
from compositor.store.blobs import FileBlobs


class Scratch:
    """They lie in a temporary folder, made at the first one, so that any number of them fit."""

    def __init__(self) -> None:
        self.files: dict[str, Source] = {}
        self._folder: TemporaryDirectory[str] | None = None
        self._lock = threading.Lock()

    def add(self, upload: Upload) -> None:
        blobs = self._blobs()
        blobs.put(upload.asset.id, upload.data)
        self.files[upload.asset.id] = Source(upload.asset.id, partial(blobs.get, upload.asset.id))

    def remove(self, asset_id: str) -> None:
        self.files.pop(asset_id, None)
        self._blobs().delete(asset_id)

    def clear(self) -> None:
        with self._lock:
            self.files.clear()
            if self._folder is not None:
                self._folder.cleanup()
                self._folder = None

    def _blobs(self) -> FileBlobs:
        with self._lock:
            self._folder = self._folder or TemporaryDirectory(prefix="compositor-")
            return FileBlobs(Path(self._folder.name))
