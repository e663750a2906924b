"""Who runs a job. A lease lapses unless it is renewed, and every write of a run first proves that it still holds."""

import time
from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from secrets import token_hex
from typing import Any, NamedTuple

from sqlalchemy import Connection, case, select, update

from compositor.errors import CompositorError, Conflict, Unavailable
from compositor.messages.jobs import UNFINISHED, JobState
from compositor.messages.problems import Problem
from compositor.store.database import Database, json_text
from compositor.store.tables import jobs

LEASE_SECONDS = 5
_MOST_STALLS, _MOST_LAPSES = 3, 10
"""With no picture stored in between. A job may be what kills its whole machine."""


class Lease(NamedTuple):
    job_id: str
    holder: str

    def write(self, connection: Connection, **values: object) -> None:
        """Locks the job's row, and renews the lease. Raises `Conflict` if the job is no longer this holder's."""
        held = update(jobs).where(jobs.c.id == self.job_id, jobs.c.holder == self.holder)
        if not connection.execute(held.values({"held_until": time.time() + LEASE_SECONDS} | values)).rowcount:
            raise Conflict("the job has been cancelled, or is run elsewhere")


class Leases:
    def __init__(self, database: Database, days: float) -> None:
        self._database = database
        self._kept_for = timedelta(days)

    def take(self, among: Collection[str] | None) -> Lease | None:
        """Of the oldest job that nobody runs."""
        is_free = jobs.c.state.in_(UNFINISHED) & (jobs.c.held_until < (now := time.time()))
        stalls = jobs.c.stalls + case((jobs.c.state == "running", 1), else_=0)
        with self._database.transaction() as connection:
            free = connection.scalars(select(jobs.c.id).where(is_free).order_by(jobs.c.id)).all()
            for lease in (Lease(each, token_hex(16)) for each in free if among is None or each in among):
                this = update(jobs).where(jobs.c.id == lease.job_id, is_free).returning(jobs.c.stalls)
                held = {"state": "running", "holder": lease.holder, "held_until": now + LEASE_SECONDS}
                if (count := connection.scalar(this.values(held | {"stalls": stalls}))) is None:
                    continue
                if count < _MOST_LAPSES:
                    return lease
                lease.write(connection, **self.ending("failed", Unavailable("its service keeps dying")))
        return None

    def renew(self, lease: Lease) -> None:
        with self._database.transaction() as connection:
            lease.write(connection)

    def release(self, lease: Lease) -> None:
        """So that the next holder need not wait for it to lapse."""
        with self._database.transaction() as connection:
            lease.write(connection, state="queued", holder=None, held_until=0)

    def finish(self, lease: Lease, error: CompositorError | None = None) -> None:
        with self._database.transaction() as connection:
            lease.write(connection, **self.ending("failed" if error else "done", error))

    def stall(self, lease: Lease, error: CompositorError) -> None:
        """The cause may pass, so the job is taken again once the lease has lapsed, unless it keeps stalling."""
        with self._database.transaction() as connection:
            lease.write(connection, state="queued", stalls=jobs.c.stalls + 1)
            stalls = connection.execute(select(jobs.c.stalls).where(jobs.c.id == lease.job_id)).scalar_one()
            if stalls >= _MOST_STALLS:
                lease.write(connection, **self.ending("failed", error))

    def ending(self, state: JobState, error: CompositorError | None = None) -> dict[str, Any]:
        """The columns of a job that ends now. Its webhook falls due in the same write."""
        return {
            "state": state,
            "error": error and json_text(Problem.of(error).model_dump()),
            "ended": (now := datetime.now(UTC)),
            "expires": now + self._kept_for,
            "holder": None,
            "notify_at": case((jobs.c.webhook.is_not(None), time.time())),
            "notify_tries": 0,
        }
