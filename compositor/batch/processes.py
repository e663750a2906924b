"""Runs a batch's jobs on this machine's cores.

Drawing and the codecs release the GIL, so threads go a long way, and they share their caches. Where they leave
cores idle, processes join in.
"""

import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from functools import partial
from pickle import PicklingError
from queue import SimpleQueue

from compositor.batch.helper import Helper
from compositor.batch.jobs import Executor, Failure, Job, Outcome, Recipe
from compositor.batch.worker import THREADS, Worker
from compositor.errors import CompositorError, InvalidInput
from compositor.sdk.backend import Backend
from compositor.util.bands import CORES
from compositor.util.overlap import overlapped

_WINDOW_SECONDS = 1.0  # A process takes about as long to start.
_LEAST_GAIN = 1.15


def on_processes(count: int) -> Executor:
    """The `executor` of a batch that runs in so many new processes, each with a device and caches of its own."""
    if count < 1:
        raise InvalidInput(f"must be 1 or more, not {count}", field="processes")
    return partial(_on_processes, count)


def on_every_core(backend: Backend, recipe: Recipe, jobs: Iterable[Job]) -> Iterator[Outcome]:
    """The usual `Executor` of a `Compositor`, once it is given a backend."""
    with closing(Worker(backend, recipe)) as worker, closing(_Team(worker, recipe)) as team:
        yield from overlapped(team.draw, worker.fetching_ahead(jobs), THREADS + CORES - 1)


def _on_processes(count: int, recipe: Recipe, jobs: Iterable[Job]) -> Iterator[Outcome]:
    free: SimpleQueue[Helper] = SimpleQueue()

    def draw(job: Job) -> Outcome:
        helper = free.get()
        try:
            return helper(job)
        finally:
            free.put(helper)

    with ExitStack() as running:
        for helper in [running.enter_context(closing(Helper())) for _ in range(count)]:
            helper.prepare(recipe)
            free.put(helper)
        yield from overlapped(draw, jobs, 2 * count)


class _Team:
    """Starts with threads alone, and doubles its helpers for as long as that raises the rate.

    So a short batch starts none, and a machine that is busy, or a container that has few cores, starts one.
    """

    def __init__(self, worker: Worker, recipe: Recipe) -> None:
        self._worker = worker
        self._free: SimpleQueue[Callable[[Job], Outcome]] = SimpleQueue()
        for _ in range(THREADS):
            self._free.put(worker)
        self._helpers: list[Helper] = []
        self._finished = 0
        self._over = threading.Event()
        self._hiring = threading.Lock()
        if not getattr(sys, "frozen", False):  # There `sys.executable` is the application.
            threading.Thread(target=self._grow, args=[recipe], daemon=True).start()

    def draw(self, job: Job) -> Outcome:
        """A job that a helper fails is tried again here: it may name an upload that only this process has."""
        member = self._free.get()
        try:
            if member is not self._worker:
                try:
                    outcome = member(self._worker.with_downloads(job))
                except (CompositorError, PicklingError, TypeError, AttributeError):
                    outcome = None
                if outcome and not isinstance(outcome, Failure):
                    return outcome
            return self._worker(job)
        finally:
            self._finished += 1
            self._free.put(member)

    def close(self) -> None:
        with self._hiring:
            self._over.set()
        for helper in self._helpers:
            helper.close()

    def _grow(self, recipe: Recipe) -> None:
        rate, cores = self._measure()
        if (
            not 0.7 < cores < CORES - 0.5
        ):  # Below that it waits for something else, such as its rows or a disk.
            return
        with suppress(CompositorError, OSError, PicklingError):
            while count := min(max(1, len(self._helpers)), CORES - 1 - len(self._helpers)):
                with self._hiring:
                    if self._over.is_set():
                        return
                    for _ in range(count):
                        self._helpers.append(Helper())
                for helper in self._helpers[-count:]:
                    helper.prepare(recipe)
                    self._free.put(helper)
                before, (rate, _) = rate, self._measure()
                if rate <= before * _LEAST_GAIN:
                    return

    def _measure(self) -> tuple[float, float]:
        """Jobs a second, and the cores that this process keeps busy, once the caches have filled."""
        self._over.wait(_WINDOW_SECONDS)
        finished, start, busy = self._finished, time.monotonic(), time.process_time()
        if self._over.wait(_WINDOW_SECONDS):
            return 0, 0
        seconds = time.monotonic() - start
        return (self._finished - finished) / seconds, (time.process_time() - busy) / seconds
