"""Blobs that no row owns: each is listed before it is written, and again once its owner has gone.

Each gets a name that is never used again. So a database deletes only its own blobs, whoever races or crashes, and no
transaction waits for one.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta

from sqlalchemy import ColumnElement, Connection, delete, insert, select

from compositor.errors import Unavailable
from compositor.store.blobs import Blobs
from compositor.store.database import Database
from compositor.store.tables import loose_blobs
from compositor.util.watch import Watch, watched

_LONGEST_WRITE = timedelta(days=1)


class LooseBlobs:
    def __init__(self, database: Database, blobs: Blobs) -> None:
        self._database = database
        self._blobs = blobs

    @contextmanager
    def putting(self, blobs: Mapping[str, Sequence[bytes]]) -> Iterator[list[str]]:
        """At the end it deletes those that are still loose, of these and of any that are added to the list."""
        maybe_loose = list(blobs)
        try:
            if blobs:
                with self._database.transaction() as connection:
                    for name, parts in blobs.items():
                        loosen(connection, name, sum(map(len, parts)))
            for name, parts in blobs.items():
                self._blobs.put(name, *parts)
            yield maybe_loose
        finally:
            if maybe_loose:  # Also for a request that has been called off.
                with watched(Watch()), suppress(Unavailable):
                    self.discard(self._listed(loose_blobs.c.name.in_(maybe_loose)))

    def left_over(self) -> dict[str, int]:
        """The sizes of those that crashes have left."""
        return self._listed(loose_blobs.c.since < datetime.now(UTC) - _LONGEST_WRITE)

    def discard(self, names: Collection[str]) -> None:
        for name in names:
            self._blobs.delete(name)
            with self._database.transaction() as connection:
                unlist(connection, name)

    def _listed(self, which: ColumnElement[bool]) -> dict[str, int]:
        with self._database.transaction() as connection:
            return {row.name: row.bytes for row in connection.execute(select(loose_blobs).where(which))}


def loosen(connection: Connection, name: str, size: int) -> None:
    connection.execute(insert(loose_blobs), {"name": name, "bytes": size, "since": datetime.now(UTC)})


def unlist(connection: Connection, name: str) -> None:
    connection.execute(delete(loose_blobs).where(loose_blobs.c.name == name))
