"""Groups tasks for a worker, which takes less time over several at once."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from time import monotonic, thread_time

from compositor.assets.local import is_asset_id
from compositor.batch.tasks import Outcome, Task

_MOST_TASKS, _LONGEST_SECONDS = 16, 0.1
_GUESSED_TASK_SECONDS, _UNTIMED_TASKS, _DECAY = 0.0015, 4, 0.9

Timed = tuple[list[Outcome], float]
"""A chunk's, with the seconds for which it kept its thread busy."""


def timed(draw: Callable[[list[Task]], list[Outcome]], chunk: list[Task]) -> Timed:
    start = thread_time()
    return draw(chunk), thread_time() - start


class Chunks:
    """Small at first, at the end and for slow tasks, so that all workers have some."""

    def __init__(self, tasks: Iterable[Task], total: int | None) -> None:
        self._rows = (list(of_row) for _, of_row in groupby(tasks, attrgetter("row")))
        self._total, self._taken, self._done = total, 0, 0
        self._timed_tasks, self._seconds = 1.0, _GUESSED_TASK_SECONDS

    @property
    def tasks_left(self) -> int:
        """Of an unknown number, it is half as many as there have been."""
        return self._taken // 2 if self._total is None else self._total - self._taken

    @property
    def task_seconds(self) -> float:
        return self._seconds / self._timed_tasks

    def time(self, tasks: int, seconds: float) -> None:
        """The first tasks also pay for what all share, and do not count."""
        self._done += tasks
        if self._done > _UNTIMED_TASKS:
            self._timed_tasks = _DECAY * self._timed_tasks + tasks
            self._seconds = _DECAY * self._seconds + seconds

    def take(self, underway: int) -> list[Task]:
        """One of so many at a time, or none at the end. A row's sizes stay together, and share decoded images."""
        size = min(_MOST_TASKS, self._done // 4, self.tasks_left // (3 * underway))
        chunk, start = list[Task](), monotonic()
        for tasks in self._rows:
            chunk += tasks
            seconds = monotonic() - start + len(chunk) * self.task_seconds
            if len(chunk) >= size or seconds > _LONGEST_SECONDS or any(_held_files(tasks[0])):
                break
        self._taken += len(chunk)
        return chunk


def _held_files(task: Task) -> Iterator[bool]:
    """Pixels, bytes and downloads take memory for as long as their task waits."""
    return (not isinstance(file, Path) and not is_asset_id(file) for file in task.files)
