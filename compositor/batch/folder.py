"""The output folder, and its ledger of the files that batches have written there.

A name is entered before its file is written and its receipt afterwards, so a batch can be killed anywhere:
the next one knows its own files from other people's, and draws again whatever has no receipt that holds.
"""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from pydantic_core import from_json

from compositor.batch.jobs import Drawn, Receipt
from compositor.errors import Conflict, Unavailable
from compositor.labels.formats import Annotations
from compositor.util.disk import PARTIAL_FILES, write_whole

LEDGER = ".compositor-batch.db"

# The column `sheet` holds a picture's annotations.
# The lock lasts as long as the connection, and keeps a second batch out of the folder.
_OPENING = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS files (name TEXT PRIMARY KEY, recipe TEXT, content TEXT, sheet BLOB);
"""


class Folder:
    def __init__(self, path: Path, ledger: sqlite3.Connection, overwrite: bool) -> None:
        self.path = path
        self._ledger = ledger
        self._overwrite = overwrite
        self._foreign: set[str] = set()
        """Other people's files that may be replaced, and have not been yet."""

    def claim(self, name: str) -> Receipt | None:
        """Make sure that the name may be written to. Returns the receipt of what is there, if it counts."""
        entry = self._ledger.execute("SELECT recipe, content FROM files WHERE name = ?", [name]).fetchone()
        if entry is not None:
            return Receipt(*entry) if entry[0] and not self._overwrite else None
        if os.path.lexists(self.path / name):
            if not self._overwrite:
                raise Conflict(
                    f"{name!r} is there already, and no batch wrote it: move it, or ask to overwrite"
                )
            self._foreign.add(name)
        self._ledger.execute("INSERT INTO files (name) VALUES (?)", [name])
        return None

    def record(self, drawn: Drawn) -> None:
        self._foreign.discard(drawn.file_name)
        values = *drawn.receipt, drawn.annotations, drawn.file_name
        self._ledger.execute("UPDATE files SET recipe = ?, content = ?, sheet = ? WHERE name = ?", values)

    def is_labelled(self, name: str) -> bool:
        query = "SELECT 1 FROM files WHERE name = ? AND sheet NOT NULL"
        return self._ledger.execute(query, [name]).fetchone() is not None

    def annotations(self, name: str) -> Annotations:
        (data,) = self._ledger.execute("SELECT sheet FROM files WHERE name = ?", [name]).fetchone()
        annotations: Annotations = from_json(data)
        return annotations

    def write(self, name: str, chunks: Iterable[bytes]) -> None:
        write_whole(self.path / name, chunks)
        self._foreign.discard(name)

    def read(self, name: str) -> bytes:
        """Nothing, if it is not there."""
        return (self.path / name).read_bytes() if (self.path / name).exists() else b""

    def labelled(self) -> list[str]:
        """The pictures with labels that are still there, whichever batch drew them."""
        names = self._ledger.execute("SELECT name FROM files WHERE sheet NOT NULL")
        return [name for (name,) in names if (self.path / name).exists()]

    def owns(self, name: str) -> bool:
        return self._ledger.execute("SELECT 1 FROM files WHERE name = ?", [name]).fetchone() is not None

    def discard(self, name: str) -> None:
        """Delete a file, if it is a batch's."""
        if self.owns(name) and name not in self._foreign:
            (self.path / name).unlink(missing_ok=True)

    def remove(self, name: str) -> None:
        """Delete a picture, if it is a batch's, and forget it."""
        self.discard(name)
        self._ledger.execute("DELETE FROM files WHERE name = ?", [name])


def clear_partial_files(path: Path) -> None:
    for pattern in PARTIAL_FILES, f"images/{PARTIAL_FILES}", f"labels/{PARTIAL_FILES}":
        for partial in path.glob(pattern):
            partial.unlink()


@contextmanager
def open_folder(path: Path, overwrite: bool) -> Iterator[Folder]:
    path.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path / LEDGER, timeout=0, isolation_level=None)) as ledger:
            ledger.executescript(_OPENING)
            clear_partial_files(path)
            yield Folder(path, ledger, overwrite)
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise Conflict(f"another batch is writing to {os.fspath(path)!r}") from None
        raise Unavailable(f"{os.fspath(path / LEDGER)!r} cannot be used: {error}") from None
