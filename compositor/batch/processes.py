"""Runs a batch's jobs on this machine's cores.

Threads share their caches, and go a long way on large pictures, since drawing and the codecs release the GIL. Small
pictures are mostly Python, so there processes take over.
"""

import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import partial
from itertools import groupby
from operator import attrgetter
from queue import SimpleQueue

from compositor.batch.helper import Helper
from compositor.batch.jobs import Executor, Failed, Job, Outcome, Recipe
from compositor.batch.worker import THREADS, Worker
from compositor.errors import CompositorError, InvalidInput
from compositor.sdk.backend import Backend
from compositor.settings import MIB
from compositor.util.bands import CORES
from compositor.util.overlap import overlapped

_WINDOW_SECONDS = 0.2
_SECONDS_FOR_A_HELPER = 1.5
"""Of work that is left. One takes a third of that to start."""
_ROWS_FOR_A_HELPER = 2
_LEAST_CACHE_BYTES = 128 * MIB


def on_processes(count: int) -> Executor:
    """The `executor` of a batch that runs in so many new processes, each with a device and caches of its own."""
    if count < 1:
        raise InvalidInput(f"must be 1 or more, not {count}", field="processes")
    return partial(_on_processes, count)


def on_every_core(backend: Backend, recipe: Recipe, jobs: Iterable[Job]) -> Iterator[Outcome]:
    """The usual `Executor` of a `Compositor`, once it is given a backend."""
    with closing(Worker(backend, recipe)) as worker, closing(_Team(worker, recipe)) as team:
        most_underway = max(THREADS, 1 + _ROWS_FOR_A_HELPER * (CORES - 1))
        yield from _by_rows(team.draw, worker.downloads.ahead_of(jobs), most_underway)


def _on_processes(count: int, recipe: Recipe, jobs: Iterable[Job]) -> Iterator[Outcome]:
    free: SimpleQueue[Helper] = SimpleQueue()

    def draw(row: list[Job]) -> list[Outcome]:
        helper = free.get()
        try:
            return list(map(helper, row))
        finally:
            free.put(helper)

    with ExitStack() as running:
        for helper in [running.enter_context(closing(Helper())) for _ in range(count)]:
            helper.prepare(recipe)
            for _ in range(_ROWS_FOR_A_HELPER):
                free.put(helper)
        yield from _by_rows(draw, jobs, _ROWS_FOR_A_HELPER * count)


def _by_rows(
    draw: Callable[[list[Job]], list[Outcome]], jobs: Iterable[Job], threads: int
) -> Iterator[Outcome]:
    """A row's sizes stay in one process, which then decodes their images once."""
    for outcomes in overlapped(draw, (list(row) for _, row in groupby(jobs, attrgetter("row"))), threads):
        yield from outcomes


class _Team:
    """Starts with threads. If they leave cores idle, helpers take over, as many as the work that is left pays for."""

    def __init__(self, worker: Worker, recipe: Recipe) -> None:
        self._worker = worker
        self._free: SimpleQueue[Helper | None] = SimpleQueue()
        """A place for each row that may be underway. None is one in this process."""
        for _ in range(THREADS):
            self._free.put(None)
        self._threads, self._helpers = THREADS, list[Helper]()
        self._ready = self._finished = 0
        self._over = threading.Event()
        self._changing = threading.Lock()
        if not getattr(sys, "frozen", False):  # There `sys.executable` is the application.
            threading.Thread(target=self._grow, args=[recipe], daemon=True).start()

    def draw(self, row: list[Job]) -> list[Outcome]:
        helper = self._free.get()
        try:
            return [self._on(helper, job) for job in row]
        finally:
            with self._changing:
                self._finished += len(row)
                if helper or not self._ready or self._threads <= max(1, CORES - self._ready):
                    self._free.put(helper)
                else:
                    self._threads -= 1

    def close(self) -> None:
        with self._changing:
            self._over.set()
        for helper in self._helpers:
            helper.close()

    def _on(self, helper: Helper | None, job: Job) -> Outcome:
        """A job that a helper fails is tried again here: it may name an upload that only this process has."""
        if helper:
            with suppress(CompositorError):
                if not isinstance(outcome := helper(self._worker.downloads.into(job)), Failed):
                    return outcome
        return self._worker(job)

    def _grow(self, recipe: Recipe) -> None:
        recipe = _with_share_of_caches(recipe)
        with suppress(CompositorError, OSError):
            while len(self._helpers) < CORES - 1 and not self._over.is_set():
                wanted = min(self._wanted(recipe.total), CORES - 1)
                with self._changing:
                    new = [] if self._over.is_set() else [Helper() for _ in range(len(self._helpers), wanted)]
                    self._helpers += new
                for helper in new:
                    helper.prepare(recipe)
                    self._ready += 1
                    for _ in range(_ROWS_FOR_A_HELPER):
                        self._free.put(helper)

    def _wanted(self, total: int | None) -> int:
        """How many helpers, from a short look. Rows of unknown number are taken to be half done."""
        before, start, busy = self._finished, time.monotonic(), time.process_time()
        self._over.wait(_WINDOW_SECONDS)
        done, seconds = self._finished - before, time.monotonic() - start
        cores = (time.process_time() - busy) / seconds
        # Below that it waits for something else, such as its rows or a disk.
        if not done or not 0.7 < cores < 0.9 * (CORES - self._ready):
            return 0
        left = self._finished if total is None else total - self._finished
        return int(left / done * seconds * (cores + self._ready) / _SECONDS_FOR_A_HELPER)


def _with_share_of_caches(recipe: Recipe) -> Recipe:
    """So that many helpers do not take as many times the memory."""
    budgets = {name: getattr(recipe.settings, name) for name in ("image_cache_bytes", "texture_cache_bytes")}
    shares = {name: min(whole, max(whole // CORES, _LEAST_CACHE_BYTES)) for name, whole in budgets.items()}
    return replace(recipe, settings=recipe.settings.model_copy(update=shares))
