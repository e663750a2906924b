"""Runs the store's jobs, one at a time and the oldest first, in a process that gives way to requests."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import wait
from contextlib import suppress
from functools import partial
from time import monotonic

from compositor.errors import CompositorError, Conflict, Unavailable
from compositor.jobs.running import runner
from compositor.jobs.webhooks import deliver_due
from compositor.pool.helpers import Pool
from compositor.service import Service
from compositor.store.leases import LEASE_SECONDS, Lease

_POLL_SECONDS, _IDLE_SECONDS, _COLLECT_SECONDS = 1, 120, 60
_log = logging.getLogger(__name__)
_log.addHandler(logging.NullHandler())


class Dispatcher:
    """A run is stopped by killing its process, which a job has to survive at any moment anyway."""

    def __init__(self, service: Service, only_its_own: bool) -> None:
        self._service, self._store = service, service.storage.open().jobs
        self._own = set[str]() if only_its_own else None
        self._pool = Pool(1, "the process that was drawing the job has died")
        self._is_closed, self._collect_at = False, 0.0
        self._runs, self._chores = _Loop(self._run_next), _Loop(self._do_chores)
        for loop in self._runs, self._chores:
            loop.start()

    def attend(self, job_id: str) -> None:
        """Something has changed for it."""
        if self._own is not None:
            self._own.add(job_id)
        self._runs.wake()
        self._chores.wake()

    def close(self) -> None:
        self._is_closed = True
        self._runs.stop()
        self._pool.close()
        self._chores.stop()

    def _run_next(self) -> None:
        while not self._is_closed and (lease := self._store.leases.take(self._own)):
            with suppress(Conflict):  # It has been cancelled, deleted or taken over.
                self._run(lease)
            self._chores.wake()
        for helper in self._pool.helpers:
            if monotonic() > helper.last_call + _IDLE_SECONDS:
                helper.close()

    def _run(self, lease: Lease) -> None:
        leases = self._store.leases
        _log.info("job taken", extra={"job": lease.job_id})
        try:
            has_finished = self._watch(lease)
        except (CompositorError, OSError) as raised:
            error = raised if isinstance(raised, CompositorError) else Unavailable(str(raised))
            _log.warning("job stopped", extra={"job": lease.job_id, "error": str(error)})
            (leases.stall if isinstance(error, Unavailable) else leases.finish)(lease, error)
        else:
            (leases.finish if has_finished else leases.release)(lease)

    def _watch(self, lease: Lease) -> bool:
        """Renews the lease while the job is drawn. False if this process has to stop first."""
        if all(helper.is_over for helper in self._pool.helpers):
            self._pool.close()
            self._pool.helpers.clear()
            self._pool.grow(partial(runner, self._service.storage.settings), 1)
        (helper,) = self._pool.helpers
        answer = helper.call(lease)
        try:
            while not wait([answer], LEASE_SECONDS / 10).done:
                if self._is_closed:
                    return False
                self._store.leases.renew(lease)
        finally:
            if not answer.done():
                helper.close()
        answer.result()
        return True

    def _do_chores(self) -> None:
        deliver_due(self._service, self._own)
        if monotonic() > self._collect_at:
            self._collect_at = monotonic() + _COLLECT_SECONDS
            self._store.collect()


class _Loop(threading.Thread):
    """Takes a step now and then, when it is woken, and once more when it is stopped."""

    def __init__(self, step: Callable[[], None]) -> None:
        super().__init__(name="compositor-jobs", daemon=True)
        self._step, self._woken, self._is_last = step, threading.Event(), False

    def run(self) -> None:
        is_last = False
        while not is_last:
            self._woken.wait(_POLL_SECONDS)
            self._woken.clear()
            is_last = self._is_last
            try:
                self._step()
            except Unavailable as error:  # `/readyz` tells of it.
                _log.debug("jobs wait", extra={"error": error.cause})
            except Exception:
                _log.exception("jobs wait")

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self._is_last = True
        self.wake()
        self.join()
