"""Jobs, from their submission until they are deleted."""

from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any, NamedTuple

from pydantic_core import from_json
from sqlalchemy import ColumnElement, Connection, delete, func, insert, literal, select, update
from sqlalchemy.exc import IntegrityError

from compositor.errors import Busy, Conflict, MissingFile, NotFound
from compositor.messages.findings import Look
from compositor.messages.jobs import BRIEF, UNFINISHED, JobPage, JobStatus
from compositor.messages.records import Saved
from compositor.settings import Settings
from compositor.store.blobs import Blobs
from compositor.store.database import Database, json_text
from compositor.store.ids import check_cursor, is_id, new_id
from compositor.store.leases import Leases
from compositor.store.loose import LooseBlobs
from compositor.store.results import Results, drop_files
from compositor.store.tables import assets, job_files, job_inputs, job_uses, jobs

_QUEUED = {"state": "queued", "held_until": 0, "stalls": 0, "notify_tries": 0} | dict.fromkeys(
    ("error", "ended", "expires", "notify_at")
)
_IDS_IN_A_QUERY = 10_000


class JobInputs(NamedTuple):
    document: str
    """The scene as it was, whatever becomes of it."""
    request: str
    rows: bytes


class JobStore:
    def __init__(self, database: Database, blobs: Blobs, settings: Settings) -> None:
        self._database, self._loose = database, LooseBlobs(database, blobs)
        self._most_queued = settings.max_queued_jobs
        self.leases, self.results = Leases(database, settings.job_days), Results(database, blobs)

    def check_room(self) -> None:
        with self._database.transaction() as connection:
            self._check_room(connection, 1)

    def add(
        self,
        scene: Saved,
        inputs: JobInputs,
        asset_ids: Collection[str],
        total: int,
        ignored: list[str],
        webhook: str | None,
    ) -> str:
        """Of the assets, those that exist are kept for as long as it is."""
        self._database.claim(sum(map(len, inputs)))
        job_id, wanted = new_id(), sorted(asset_ids)  # One order of locks.
        about = {"id": job_id, "scene": scene.id, "revision": scene.revision, "created": datetime.now(UTC)}
        about |= {"total": total, "drawn": 0, "ignored": json_text(ignored[:100]), "webhook": webhook}
        try:
            with self._database.transaction() as connection:
                connection.execute(insert(jobs), about | _QUEUED)
                self._check_room(connection, 0)
                connection.execute(insert(job_inputs), {"job_id": job_id, **inputs._asdict()})
                for at in range(0, len(wanted), _IDS_IN_A_QUERY):
                    some = assets.c.id.in_(wanted[at : at + _IDS_IN_A_QUERY])
                    found = select(literal(job_id), assets.c.id).where(some)
                    connection.execute(insert(job_uses).from_select(["job_id", "asset_id"], found))
        except IntegrityError:
            raise MissingFile("an asset that the job needs has been deleted: upload it again") from None
        return job_id

    def inputs(self, job_id: str) -> JobInputs:
        query = select(*(job_inputs.c[name] for name in JobInputs._fields)).where(
            job_inputs.c.job_id == job_id
        )
        with self._database.transaction() as connection:
            if row := connection.execute(query).first():
                return JobInputs(*row)
        raise _not_found(job_id)

    def status(self, job_id: str, most: int | None = None) -> JobStatus:
        """With at most so many failures and findings."""
        return self._status(self._row(job_id), most)

    def check(self, job_id: str) -> None:
        """Raises unless there is such a job."""
        self._row(job_id)

    def page(self, cursor: str | None, limit: int) -> JobPage:
        check_cursor(cursor)
        query = select(jobs).order_by(jobs.c.id.desc()).limit(limit + 1)
        with self._database.transaction() as connection:
            rows = connection.execute(query.where(jobs.c.id < cursor) if cursor else query).all()
        found = [self._status(row, BRIEF) for row in rows[:limit]]
        return JobPage(jobs=found, next=found[-1].id if len(rows) > limit else None)

    def cancel(self, job_id: str) -> None:
        unfinished = update(jobs).where(_named(job_id), jobs.c.state.in_(UNFINISHED))
        with self._database.transaction() as connection:
            connection.execute(unfinished.values(self.leases.ending("cancelled")))

    def retry(self, job_id: str) -> None:
        ended = update(jobs).where(_named(job_id), jobs.c.state.not_in(UNFINISHED))
        with self._database.transaction() as connection:
            if connection.execute(ended.values(_QUEUED)).rowcount:
                return self._check_room(connection, 0)
        raise Conflict(f"the job has not ended: it is {self._row(job_id).state}")

    def delete(self, job_id: str) -> None:
        if not self._delete(job_id):
            raise _not_found(job_id)

    def collect(self, dry_run: bool = False) -> dict[str, int]:
        """Delete those that have expired. Returns the sizes of their files, by `job ID`."""
        has_expired = jobs.c.expires < datetime.now(UTC)
        size = select(func.sum(job_files.c.bytes)).where(job_files.c.job_id == jobs.c.id).scalar_subquery()
        with self._database.transaction() as connection:
            expired = connection.execute(select(jobs.c.id, size).where(has_expired)).all()
        return {
            f"job {id}": int(size or 0) for id, size in expired if dry_run or self._delete(id, has_expired)
        }

    def _row(self, job_id: str) -> Any:
        with self._database.transaction() as connection:
            if row := connection.execute(select(jobs).where(_named(job_id))).first():
                return row
        raise _not_found(job_id)

    def _delete(self, job_id: str, *conditions: ColumnElement[bool]) -> bool:
        self._database.make_room()
        lock = update(jobs).where(_named(job_id), *conditions).values(holder=None)
        with self._database.transaction() as connection:
            if not connection.execute(lock).rowcount:
                return False
            packs = drop_files(connection, job_files.c.job_id == job_id)
            connection.execute(delete(jobs).where(jobs.c.id == job_id))
        self._loose.discard(packs)
        return True

    def _check_room(self, connection: Connection, more: int) -> None:
        count = connection.execute(select(func.count()).where(jobs.c.state.in_(UNFINISHED))).scalar_one()
        if count + more > self._most_queued:
            raise Busy(f"{self._most_queued:,} jobs have yet to end (max_queued_jobs)")

    def _status(self, row: Any, most: int | None) -> JobStatus:
        failed, failures = self.results.failures(row.id, most)
        looks = self.results.looks(row.id, most)
        findings = [
            each for at, name, look in looks for each in Look.model_validate_json(look).of_row(at, name)
        ]
        parsed = {"ignored": from_json(row.ignored), "error": row.error and from_json(row.error)}
        return JobStatus(**row._asdict() | parsed, failed=failed, failures=failures, findings=findings[:most])


def _named(job_id: str) -> ColumnElement[bool]:
    if not is_id(job_id):
        raise _not_found(job_id)
    return jobs.c.id == job_id


def _not_found(job_id: str) -> NotFound:
    return NotFound(f"there is no job {job_id[:100]!r}")
