"""Runs a batch's tasks on this machine's cores: on threads, which share their caches, and on helper processes."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from contextvars import copy_context
from functools import partial
from typing import NamedTuple

from compositor.assets.local import LocalFiles
from compositor.batch.chunks import Chunks, Timed, timed
from compositor.batch.tasks import Executor, Failure, Outcome, Recipe, Task
from compositor.batch.worker import THREADS, Worker
from compositor.errors import CompositorError, InvalidInput
from compositor.pool.helpers import Helper, Pool
from compositor.pool.sizing import helper_settings, most_helpers
from compositor.pool.starting import can_fork
from compositor.service import Service
from compositor.util.bands import CORES, occupying
from compositor.util.overlap import overlapped

_SECONDS_FOR_A_FORK, _SECONDS_FOR_A_HELPER = 0.075, 1.0
"""Of work that is left."""
_CHUNKS_FOR_A_HELPER = 2
"""So its next one is there as soon as it has finished one."""
_PROCESSES_ON_GPU = 8
_DIED = "one of the batch's processes died; run it again to go on"


def on_processes(count: int) -> Executor:
    """The `executor` of a batch that runs in so many new processes, each with a device and caches of its own."""
    if count < 1:
        raise InvalidInput(f"must be 1 or more, not {count}", field="processes")
    return partial(_on_processes, count)


def on_every_core(service: Service, recipe: Recipe, tasks: Iterable[Task]) -> Iterator[list[Outcome]]:
    """The usual `Executor` of a `Compositor`, once it is given a service."""
    with ExitStack() as running:
        yield from _Scheduler(service, recipe, tasks, running).outcomes()


def own_worker(recipe: Recipe, has_one_core: bool = True) -> Worker:
    """For a process that does nothing else."""
    if has_one_core:
        os.environ["LP_NUM_THREADS"] = "0"  # Or Mesa starts a thread for each of the machine's.
    local = LocalFiles(recipe.settings.max_upload_bytes) if recipe.folder else None
    return Worker(Service(recipe.settings, local), recipe)


class _Scheduler:
    """Threads draw on the cores that have no helper. When one such core is left, the caller's own thread draws."""

    def __init__(self, service: Service, recipe: Recipe, tasks: Iterable[Task], running: ExitStack) -> None:
        self._service, self._recipe, self._running = service, recipe, running
        self._worker = running.enter_context(closing(Worker(service, recipe)))
        self._threads = ThreadPoolExecutor(THREADS, "compositor-batch")
        running.callback(self._threads.shutdown, cancel_futures=True)
        self._pool = running.enter_context(closing(Pool(1, _DIED)))
        self._chunks, self._wanted = Chunks(self._worker.downloads.ahead_of(tasks), recipe.total), 0

    def outcomes(self) -> Iterator[list[Outcome]]:
        """In the order of the tasks."""
        underway, changed, has_more = deque[_Underway](), threading.Event(), True
        self._grow(_SECONDS_FOR_A_FORK if can_fork() else _SECONDS_FOR_A_HELPER)
        while has_more or underway:
            changed.clear()
            helpers, helper = len(self._pool.ready), self._pool.least_busy(_CHUNKS_FOR_A_HELPER)
            threads = min(THREADS, CORES - helpers) if helpers else THREADS
            window = 2 * (threads + _CHUNKS_FOR_A_HELPER * helpers)
            has_room = has_more and len(underway) < window
            if underway and underway[0].answer.done() and not (has_room and helper):
                yield self._finish(underway.popleft())
                self._grow(_SECONDS_FOR_A_HELPER)
            elif has_room and (helper or sum(each.takes_a_thread for each in underway) < threads):
                if has_more := bool(chunk := self._chunks.take(window)):
                    underway.append(self._begin(chunk, helper, threads))
                    underway[-1].answer.add_done_callback(lambda _: changed.set())
            else:
                changed.wait(0.05)  # A helper may become ready, and on Windows Ctrl-C waits for this.

    def _grow(self, seconds_for_each: float) -> None:
        left = self._chunks.tasks_left
        wanted = min(int(left * self._chunks.task_seconds / seconds_for_each), left // THREADS, CORES - 1)
        if wanted > self._wanted:
            self._wanted, before = wanted, len(self._pool.helpers)
            with suppress(CompositorError, OSError):  # The batch can do without.
                most = most_helpers(adapter := self._service.engine.adapter(), _PROCESSES_ON_GPU)
                settings = helper_settings(self._recipe.settings, adapter, most + 1)
                self._pool.grow(partial(_drawer, self._recipe._replace(settings=settings)), min(wanted, most))
            self._running.enter_context(occupying(max(0, len(self._pool.helpers) - before)))

    def _begin(self, chunk: list[Task], helper: Helper | None, threads: int) -> "_Underway":
        if helper:
            with suppress(CompositorError):
                return _Underway(chunk, helper.call(list(map(self._worker.downloads.into, chunk))), helper)
        if threads > 1:
            return _Underway(chunk, self._threads.submit(copy_context().run, timed, self._worker.draw, chunk))
        (answer := Future[Timed]()).set_result(timed(self._worker.draw, chunk))
        return _Underway(chunk, answer)

    def _finish(self, underway: "_Underway") -> list[Outcome]:
        """What a helper fails is tried again here: it may name an upload that only this process has."""
        chunk, answer, helper = underway
        if helper and isinstance(answer.exception(), CompositorError):
            return self._worker.draw(chunk)
        outcomes, seconds = answer.result()
        self._chunks.time(len(chunk), seconds)
        return [
            self._worker.draw([task])[0] if helper and isinstance(outcome, Failure) else outcome
            for task, outcome in zip(chunk, outcomes, strict=True)
        ]


class _Underway(NamedTuple):
    chunk: list[Task]
    answer: Future[Timed]
    helper: Helper | None = None

    @property
    def takes_a_thread(self) -> bool:
        return not self.helper and not self.answer.done()


def _on_processes(count: int, recipe: Recipe, tasks: Iterable[Task]) -> Iterator[list[Outcome]]:
    def draw(chunk: list[Task]) -> Timed:
        answer: Future[Timed] = min(pool.helpers, key=lambda helper: len(helper.calls)).call(chunk)
        return answer.result()

    chunks, at_once = Chunks(tasks, recipe.total), _CHUNKS_FOR_A_HELPER * count
    with closing(Pool(1, _DIED)) as pool, occupying(count - 1):
        pool.grow(partial(_drawer, recipe), count)
        for outcomes, seconds in overlapped(
            draw, iter(partial(chunks.take, 2 * at_once), []), at_once, False
        ):
            chunks.time(len(outcomes), seconds)
            yield outcomes


def _drawer(recipe: Recipe) -> Callable[[list[Task]], Timed]:
    return partial(timed, own_worker(recipe).draw)
