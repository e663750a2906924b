"""The record, in an output folder, of the bytes that batches have written there."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from pydantic_core import from_json

from compositor.errors import Conflict, Unavailable
from compositor.labels.formats import Annotations

LEDGER = ".compositor-batch.db"

# The column `sheet` holds a picture's annotations.
# The lock lasts as long as the connection, and keeps a second batch out of the folder.
_OPENING = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS files (name TEXT PRIMARY KEY, recipe TEXT, content TEXT, sheet BLOB);
CREATE TABLE IF NOT EXISTS findings (recipe TEXT PRIMARY KEY, look TEXT);
"""
# Version 0 had no hashes of label files, and its recipes could name another version of a file than was drawn.
_TO_VERSION_1 = """
ALTER TABLE files ADD COLUMN setup TEXT;
ALTER TABLE files ADD COLUMN numbered_by TEXT;
UPDATE files SET recipe = NULL;
CREATE TABLE pending AS SELECT * FROM files WHERE false;
PRAGMA user_version = 1;
"""
_VERSION = 1


class Receipt(NamedTuple):
    content: str
    """A hash of the file. The other fields are for pictures."""
    recipe: str | None = None
    """A hash of all that it was made from, the content of its files included."""
    setup: str | None = None
    """A hash of its template with that one's files, its table's path and the options."""
    numbered_by: str | None = None
    """Its table, if it is named only by its row's position there."""


_COLUMNS = ", ".join(Receipt._fields)


class Ledger:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        (self.version,) = database.execute("PRAGMA user_version").fetchone()

    def receipt(self, name: str) -> Receipt | None:
        """Of what a batch last wrote under that name, which may have been changed or deleted since."""
        query = f"SELECT {_COLUMNS} FROM files WHERE name = ? AND content NOT NULL"
        found = self._database.execute(query, [name]).fetchone()
        return None if found is None else Receipt(*found)

    def is_labelled(self, name: str) -> bool:
        query = "SELECT 1 FROM files WHERE name = ? AND sheet NOT NULL"
        return self._database.execute(query, [name]).fetchone() is not None

    def labelled(self) -> list[str]:
        return [name for (name,) in self._database.execute("SELECT name FROM files WHERE sheet NOT NULL")]

    def annotations(self, name: str) -> Annotations:
        (data,) = self._database.execute("SELECT sheet FROM files WHERE name = ?", [name]).fetchone()
        annotations: Annotations = from_json(data)
        return annotations

    def findings(self, recipe: str | None) -> str | None:
        found = self._database.execute("SELECT look FROM findings WHERE recipe = ?", [recipe]).fetchone()
        return found[0] if found else None

    def note_findings(self, recipe: str, look: str) -> None:
        self._database.execute("INSERT OR REPLACE INTO findings VALUES (?, ?)", [recipe, look])

    def intend(self, name: str, receipt: Receipt, annotations: bytes | None) -> None:
        """Before the file gets its name, so that no kill leaves a batch's bytes without their proof."""
        insert = f"INSERT INTO pending (name, {_COLUMNS}, sheet) VALUES (?, ?, ?, ?, ?, ?)"
        self._database.execute(insert, [name, *receipt, annotations])

    def pending(self) -> list[tuple[str, str]]:
        """The name and content that were intended and not settled, if any."""
        return self._database.execute("SELECT name, content FROM pending").fetchall()

    def settle(self, happened: bool) -> None:
        with self._transaction():
            self._database.execute("INSERT OR REPLACE INTO files SELECT * FROM pending WHERE ?", [happened])
            self._database.execute("DELETE FROM pending")

    def amend(self, name: str, receipt: Receipt) -> None:
        """Of a name that it has."""
        self._database.execute(
            f"UPDATE files SET ({_COLUMNS}) = (?, ?, ?, ?) WHERE name = ?", [*receipt, name]
        )

    def forget(self, name: str) -> None:
        self._database.execute("DELETE FROM files WHERE name = ?", [name])

    @contextmanager
    def upgrading(self) -> Iterator[None]:
        """From version 0, whole or not at all. What has no hash by the end is not a batch's."""
        with self._transaction():
            for statement in _TO_VERSION_1.split(";"):
                self._database.execute(statement)
            yield
            self._database.execute("DELETE FROM files WHERE content IS NULL")

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._database:
            self._database.execute("BEGIN")
            yield


@contextmanager
def open_ledger(folder: Path) -> Iterator[Ledger]:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(folder / LEDGER, timeout=0, isolation_level=None)) as database:
            database.executescript(_OPENING)
            if (ledger := Ledger(database)).version > _VERSION:
                raise Conflict(f"a later release of Compositor has written to {os.fspath(folder)!r}")
            yield ledger
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise Conflict(f"another batch is writing to {os.fspath(folder)!r}") from None
        raise Unavailable(f"{os.fspath(folder / LEDGER)!r} cannot be used: {error}") from None
