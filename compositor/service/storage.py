"""Opens the database when it is first needed, so that a plain render never loads SQLAlchemy."""

import threading
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from compositor.errors import InvalidInput, needing
from compositor.settings import Settings
from compositor.store.blobs import Blobs, FileBlobs

if TYPE_CHECKING:
    from compositor.store.store import Store


class Storage:
    def __init__(self, settings: Settings) -> None:
        self.blobs = _blobs(settings)
        self.settings = settings.model_copy(update={"data_dir": settings.data_dir.absolute()})
        self._store: Store | None = None
        self._lock = threading.Lock()

    def open(self) -> "Store":
        with self._lock:
            if self._store is None:
                from compositor.store.store import Store

                self._store = Store(self.settings, self.blobs)
            return self._store

    def exists(self) -> bool:
        """Opening it would make the data directory."""
        return bool(self._store or self.settings.database_url) or self.settings.data_dir.exists()

    def check(self) -> None:
        """Raise `Unavailable` unless the database and the blobs can be reached."""
        self.open().database.check()
        self.blobs.check()

    def collect(self, days: float, dry_run: bool) -> dict[str, int]:
        """Delete expired jobs, uploads that have lain unused so long, and what crashes have left. Returns sizes."""
        if not 1 <= days <= 36_500:
            raise InvalidInput("give 1 to 36,500 days: a fresh upload may be about to be used")
        return self.open().jobs.collect(dry_run) | self.open().assets.collect(
            datetime.now(UTC) - timedelta(days), dry_run
        )

    def close(self) -> None:
        with self._lock:
            if self._store is not None:
                self._store.database.close()
                self._store = None


def _blobs(settings: Settings) -> Blobs:
    if (settings.database_url is None) != (settings.bucket_url is None):
        raise InvalidInput(
            "set COMPOSITOR_DATABASE_URL and COMPOSITOR_BUCKET_URL together, "
            "or replicas would share only half of what is stored"
        )
    if settings.bucket_url is None:
        return FileBlobs(settings.data_dir.absolute() / "assets")
    with needing("replicas"):
        from compositor.store.bucket import BucketBlobs
    return BucketBlobs(settings.bucket_url)
