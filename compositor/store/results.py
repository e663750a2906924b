"""A job's files and failures. Files are stored some at a time, end to end in one blob, called a pack.

A sync, or a call to the bucket, for each picture would take longer than drawing it.
"""

from collections.abc import Collection, Sequence
from itertools import accumulate
from secrets import token_hex
from typing import Any, NamedTuple

from isal.isal_zlib import crc32
from pydantic_core import from_json
from sqlalchemy import ColumnElement, Connection, delete, func, insert, select

from compositor.errors import DamagedFile, TooLarge, Unavailable
from compositor.messages.jobs import RowFailure
from compositor.store.blobs import Blobs
from compositor.store.database import Database, json_text
from compositor.store.ids import new_id
from compositor.store.leases import Lease
from compositor.store.loose import LooseBlobs, loosen, unlist
from compositor.store.tables import job_failures, job_files, jobs

_RESERVES = 4
"""Jobs stop so far short of a full disk that edits, uploads and `/readyz` do not notice."""


class NewFile(NamedTuple):
    name: str
    data: bytes
    row: int | None = None
    look: str | None = None
    annotations: bytes | None = None


class StoredFile(NamedTuple):
    name: str
    row: int | None
    blob: str
    start: int
    bytes: int
    crc: int


class Results:
    def __init__(self, database: Database, blobs: Blobs) -> None:
        self._database, self._blobs, self._loose = database, blobs, LooseBlobs(database, blobs)

    def begin(self, lease: Lease) -> None:
        """Of earlier runs only the pictures stay: failed rows are tried again, and label files describe them all."""
        with self._database.transaction() as connection:
            lease.write(connection)
            connection.execute(delete(job_failures).where(job_failures.c.job_id == lease.job_id))
            packs = drop_files(connection, (job_files.c.job_id == lease.job_id) & job_files.c.row.is_(None))
        self._loose.discard(packs)

    def add(
        self, lease: Lease, files: Sequence[NewFile], failures: Sequence[RowFailure], ignored: list[str]
    ) -> None:
        """All or nothing. Pictures never share a pack with other files."""
        # The name spreads packs over the folders, and then tells their order.
        name, pack, job_id = f"{token_hex(1)}-{new_id()}", [file.data for file in files], lease.job_id
        try:
            self._database.claim(sum(map(len, pack)), _RESERVES)
        except Unavailable as error:
            raise TooLarge(f"its files cannot be stored: {error.cause}") from None
        starts = accumulate(map(len, pack), initial=0)
        rows = [
            _row(file) | {"blob": name, "start": start} for file, start in zip(files, starts, strict=False)
        ]
        drawn = sum(file.row is not None for file in files)
        with self._loose.putting({name: pack} if files else {}), self._database.transaction() as connection:
            lease.write(connection, drawn=jobs.c.drawn + drawn, ignored=json_text(ignored[:100]))
            if files:
                connection.execute(insert(job_files).values(job_id=job_id), rows)
                unlist(connection, name)
            if drawn:
                lease.write(connection, stalls=0)
            if failures:
                problems = [{"row": each.row, "problem": json_text(each.model_dump())} for each in failures]
                connection.execute(insert(job_failures).values(job_id=job_id), problems)

    def files(self, job_id: str, name: str | None = None) -> list[StoredFile]:
        """All of them, as they were stored; or the one of that name."""
        query = select(*(job_files.c[each] for each in StoredFile._fields)).where(
            job_files.c.job_id == job_id
        )
        if name is not None:
            query = query.where(job_files.c.name == name)
        with self._database.transaction() as connection:
            found = map(StoredFile._make, connection.execute(query).all())
        return sorted(
            found, key=lambda file: (file.blob.partition("-")[2], file.start, file.bytes, file.name)
        )

    def read(self, files: Sequence[StoredFile]) -> list[bytes]:
        """Neighbours in one pack, once their checksums have been checked."""
        start, stop = files[0].start, files[-1].start + files[-1].bytes
        pack = (self._blobs.get(files[0].blob, range(start, stop)) if start < stop else None) or b""
        contents = [pack[file.start - start : file.start - start + file.bytes] for file in files]
        for file, data in zip(files, contents, strict=True):
            if (len(data), crc32(data)) != (file.bytes, file.crc):
                raise DamagedFile(
                    f"the stored copy of {file.name!r} is damaged or gone: submit its row again"
                )
        return contents

    def looks(self, job_id: str, most: int | None = None) -> list[tuple[int, str, str]]:
        """The row, the name and the findings of the pictures that have any."""
        query = (
            select(job_files.c.row, job_files.c.name, job_files.c.look).order_by("row", "name").limit(most)
        )
        query = query.where(job_files.c.job_id == job_id, job_files.c.look.is_not(None))
        with self._database.transaction() as connection:
            return list(map(tuple, connection.execute(query)))

    def annotations(self, job_id: str, name: str) -> Any:
        query = select(job_files.c.annotations).where(job_files.c.job_id == job_id, job_files.c.name == name)
        with self._database.transaction() as connection:
            return from_json(connection.execute(query).scalar_one())

    def failures(self, job_id: str, most: int | None = None) -> tuple[int, list[RowFailure]]:
        """How many there are, and the first ones."""
        own = job_failures.c.job_id == job_id
        with self._database.transaction() as connection:
            count = connection.execute(select(func.count()).where(own)).scalar_one()
            first = select(job_failures.c.problem).where(own).order_by(job_failures.c.row).limit(most)
            return count, list(map(RowFailure.model_validate_json, connection.scalars(first)))


def drop_files(connection: Connection, which: ColumnElement[bool]) -> Collection[str]:
    """Their packs are then loose. It returns those."""
    sizes = select(job_files.c.blob, func.sum(job_files.c.bytes)).where(which).group_by(job_files.c.blob)
    packs = {name: int(size) for name, size in connection.execute(sizes)}
    connection.execute(delete(job_files).where(which))
    for name, size in packs.items():
        loosen(connection, name, size)
    return packs


def _row(file: NewFile) -> dict[str, object]:
    fields = file._asdict()
    return {"crc": crc32(data := fields.pop("data")), "bytes": len(data), **fields}
