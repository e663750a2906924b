"""Keeps a reserve on the data directory's disk, since even deleting something writes to the database.

Writes stop short of the reserve. Other programs may still fill the disk, so a part of it is held in a file.
"""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

from compositor.errors import Unavailable
from compositor.settings import MIB
from compositor.store.blobs import make_folder, storing


class Space:
    def __init__(self, folder: Path) -> None:
        self._folder, self._ballast = folder, folder / "reserve"
        try:
            make_folder(folder)
            self.reserve = min(32 * MIB, shutil.disk_usage(folder).total // 8)
        except OSError as error:
            cause = f"the data directory {os.fspath(folder)!r} cannot be used: {error.strerror}"
            raise Unavailable(f"{cause}; set COMPOSITOR_DATA_DIR to another") from error

    def claim(self, size: int) -> None:
        """Raise `Unavailable` unless so many more bytes may be stored."""
        with storing():
            if shutil.disk_usage(self._folder).free - size < self.reserve:
                raise Unavailable(
                    "the disk is full: delete scenes, jobs or assets, or run `compositor collect`"
                )
            if not self._ballast.exists():
                # Random, or a file system that compresses would set nothing aside.
                self._ballast.write_bytes(os.urandom(min(MIB, self.reserve)))

    def make_room(self) -> None:
        """For opening the database, and for deleting."""
        with suppress(OSError):
            if shutil.disk_usage(self._folder).free < self.reserve // 2:
                self._ballast.unlink()

    def check(self) -> None:
        """Raise `Unavailable` if the disk is nearly full, or cannot be written to."""
        self.claim(self.reserve)
        with storing(), TemporaryFile(dir=self._folder, buffering=0) as probe:
            probe.write(b"\0")
