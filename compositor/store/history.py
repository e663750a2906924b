"""A scene's revisions, as runs: a whole document, and then the splices of each edit after it.

So an edit writes only what it changes. A run is deleted once none of its revisions is recent or linked.
"""

import json
import time
from collections.abc import Sequence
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
        if not rows:
            return None
        document = rows[0].text
        for row in rows[1:]:
            for splice in json.loads(row.text):
                document = Splice(*splice).apply(document)
        return document, rows[0].revision

    def append(
        self,
        connection: Connection,
        scene_id: str,
        revision: int,
        created: datetime,
        document: str,
        base: int,
        splices: Sequence[Splice],
        key: str | None,
    ) -> int:
        """`splices` make the document from the one before, whose run begins at `base`. Returns the new base."""
        text = json.dumps(splices, ensure_ascii=False)
        if not splices or revision - base >= _LONGEST_RUN or 2 * len(text) > len(document):
            text, base = document, revision
        row = {"scene_id": scene_id, "revision": revision, "created": created, "base": base, "text": text}
        connection.execute(_INSERT, row | {"idempotency_key": key})
        if base == revision > self._length:
            self._prune(connection, scene_id, revision)
        return base

    def _prune(self, connection: Connection, scene_id: str, latest: int) -> None:
        of_scene = revisions.c.scene_id == scene_id
        needed = select(revisions.c.base).where(of_scene, self.is_kept(latest)).correlate(None)
        connection.execute(delete(revisions).where(of_scene, revisions.c.base.not_in(needed)))
        oldest = latest - self._length + 1
        connection.execute(delete(uses).where(uses.c.scene_id == scene_id, uses.c.dropped_in <= oldest))
