"""A scene's revisions, as runs: a whole document, and then a splice for each edit after it.

So an edit writes only what it changes. A run is deleted once none of its revisions is recent or linked.
"""

import time
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, insert, select

from compositor.store.tables import revisions, uses

_LONGEST_RUN = 50
_INSERT = insert(revisions)


class Splice(NamedTuple):
    """`text` in the place of a document's characters from `start` to `stop`."""

    start: int
    stop: int
    text: str

    def apply(self, document: str) -> str:
        return "".join((document[: self.start], self.text, document[self.stop :]))


class History:
    """Keeps the last `length` revisions of each scene, and those that links draw."""

    def __init__(self, length: int) -> None:
        self._length = length

    def is_kept(self, latest: int) -> ColumnElement[bool]:
        return (revisions.c.revision > latest - self._length) | (revisions.c.linked_until > int(time.time()))

    def read(
        self, connection: Connection, scene_id: str, revision: int, latest: int
    ) -> tuple[str, int] | None:
        """The document and the first revision of its run, if it is kept."""
        of_scene = revisions.c.scene_id == scene_id
        base = select(revisions.c.base).where(
            of_scene, revisions.c.revision == revision, self.is_kept(latest)
        )
        in_run = revisions.c.revision.between(base.correlate(None).scalar_subquery(), revision)
        rows = connection.execute(
            select(revisions).where(of_scene, in_run).order_by(revisions.c.revision)
        ).all()
        document = ""
        for row in rows:
            document = Splice(row.start, row.stop, row.text).apply(document)
        return (document, rows[0].revision) if rows else None

    def append(
        self,
        connection: Connection,
        scene_id: str,
        revision: int,
        created: datetime,
        document: str,
        base: int,
        splice: Splice | None,
    ) -> int:
        """`splice` makes the document from the one before, whose run begins at `base`. Returns the new base."""
        if splice is None or revision - base >= _LONGEST_RUN or 2 * len(splice.text) > len(document):
            splice, base = Splice(0, 0, document), revision
        row = {"scene_id": scene_id, "revision": revision, "created": created, "base": base}
        connection.execute(_INSERT, row | splice._asdict())
        if base == revision > self._length:
            self._prune(connection, scene_id, revision)
        return base

    def _prune(self, connection: Connection, scene_id: str, latest: int) -> None:
        of_scene = revisions.c.scene_id == scene_id
        needed = select(revisions.c.base).where(of_scene, self.is_kept(latest)).correlate(None)
        connection.execute(delete(revisions).where(of_scene, revisions.c.base.not_in(needed)))
        oldest = latest - self._length + 1
        connection.execute(delete(uses).where(uses.c.scene_id == scene_id, uses.c.dropped_in <= oldest))
