"""Groups jobs for a worker, which takes less time over several at once."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from time import monotonic

from compositor.assets.local import is_asset_id
from compositor.batch.jobs import Job

_MOST_JOBS, _LONGEST_SECONDS = 16, 0.1
_GUESSED_JOB_SECONDS, _UNTIMED_JOBS, _DECAY = 0.0015, 4, 0.9


class Chunks:
    """Small at first, at the end and for slow jobs, so that all workers have some."""

    def __init__(self, jobs: Iterable[Job], total: int | None) -> None:
        self._rows = (list(of_row) for _, of_row in groupby(jobs, attrgetter("row")))
        self._total, self._taken, self._done = total, 0, 0
        self._timed_jobs, self._seconds = 1.0, _GUESSED_JOB_SECONDS

    @property
    def jobs_left(self) -> int:
        """Of an unknown number, it is half as many as there have been."""
        return self._taken // 2 if self._total is None else self._total - self._taken

    @property
    def job_seconds(self) -> float:
        return self._seconds / self._timed_jobs

    def time(self, jobs: int, seconds: float) -> None:
        """The first jobs also pay for what all share, and do not count."""
        self._done += jobs
        if self._done > _UNTIMED_JOBS:
            self._timed_jobs = _DECAY * self._timed_jobs + jobs
            self._seconds = _DECAY * self._seconds + seconds

    def take(self, underway: int) -> list[Job]:
        """One of so many at a time, or none at the end. A row's sizes stay together, and share decoded images."""
        size = min(_MOST_JOBS, self._done // 4, self.jobs_left // (3 * underway))
        chunk, start = list[Job](), monotonic()
        for jobs in self._rows:
            chunk += jobs
            seconds = monotonic() - start + len(chunk) * self.job_seconds
            if len(chunk) >= size or seconds > _LONGEST_SECONDS or any(_held_files(jobs[0])):
                break
        self._taken += len(chunk)
        return chunk


def _held_files(job: Job) -> Iterator[bool]:
    """Pixels, bytes and downloads take memory for as long as their job waits."""
    return (not isinstance(file, Path) and not is_asset_id(file) for file in job.files)
