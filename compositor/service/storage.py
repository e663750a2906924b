"""Opens the database when it is first needed, so that a plain render never loads SQLAlchemy."""

import threading
from typing import TYPE_CHECKING

from compositor.settings import Settings
from compositor.store.blobs import Blobs, FileBlobs

if TYPE_CHECKING:
    from compositor.store.store import Store


class Storage:
    def __init__(self, settings: Settings) -> None:
        self.blobs: Blobs = FileBlobs(settings.data_dir.absolute() / "assets")
        self._settings = settings.model_copy(update={"data_dir": settings.data_dir.absolute()})
        self._store: Store | None = None
        self._lock = threading.Lock()

    def open(self) -> "Store":
        with self._lock:
            if self._store is None:
                from compositor.store.store import Store

                self._store = Store(self._settings, self.blobs)
            return self._store

    def close(self) -> None:
        with self._lock:
            if self._store is not None:
                self._store.database.close()
                self._store = None
