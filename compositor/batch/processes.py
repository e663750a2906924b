"""Runs a batch's jobs in several processes, since threads take turns at planning."""

import os
import signal
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

from compositor.assets.local import LocalFiles
from compositor.batch.jobs import Executor, Job, Outcome, Recipe
from compositor.batch.worker import Worker
from compositor.errors import InvalidInput, Unavailable
from compositor.service import Service
from compositor.settings import Settings
from compositor.util.overlap import overlapped
from compositor.util.parent import end_with_parent

_worker: Worker


def on_processes(count: int) -> Executor:
    """The `executor` of a batch that runs in so many new processes, each with a device and caches of its own."""
    if count < 1:
        raise InvalidInput(f"must be 1 or more, not {count}", field="processes")
    return partial(_run, count)


def own_worker(recipe: Recipe, settings: Settings) -> Worker:
    """For a process that does nothing else."""
    return Worker(Service(settings, LocalFiles(settings.max_upload_bytes)), recipe)


def keep_to_one_core() -> None:
    """Or Mesa's software driver starts a thread for each of the machine's."""
    os.environ["LP_NUM_THREADS"] = "0"


def _run(count: int, recipe: Recipe, jobs: Iterable[Job]) -> Iterator[Outcome]:
    with ProcessPoolExecutor(count, get_context("spawn"), _start, (recipe,)) as pool:
        try:
            yield from overlapped(lambda job: pool.submit(_draw, job).result(), jobs, 2 * count)
        except BrokenExecutor:
            raise Unavailable("one of the batch's processes died; run it again to go on") from None


def _start(recipe: Recipe) -> None:
    global _worker
    end_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent stops the batch.
    keep_to_one_core()
    _worker = own_worker(recipe, recipe.settings)


def _draw(job: Job) -> Outcome:
    return _worker(job)
