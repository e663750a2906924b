"""Fetches the URLs that a batch's rows name, several at a time and ahead of their drawing."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from functools import lru_cache

from compositor.assets.local import is_url
from compositor.batch.jobs import Job
from compositor.scene.files import map_overrides
from compositor.scene.values import FileLike

_AT_ONCE = 16


class Downloads:
    def __init__(self, fetch: Callable[[str], FileLike]) -> None:
        self._threads = ThreadPoolExecutor(_AT_ONCE, "compositor-download")
        # So a row's sizes, and the rows around it, get the same file.
        self._start = lru_cache(4 * _AT_ONCE)(lambda url: self._threads.submit(fetch, url))

    def ahead_of(self, jobs: Iterable[Job]) -> Iterator[Job]:
        """The same jobs. Those that name URLs are held back a little, while their downloads run."""
        held: deque[Job] = deque()
        urls: list[object] = []

        def start(file: FileLike) -> FileLike:
            if is_url(file):
                urls.append(self._start(str(file)))
            return file

        for job in jobs:
            urls.clear()
            map_overrides(job.overrides, start)
            held.append(job)
            while len(held) > (_AT_ONCE if urls else 0):
                yield held.popleft()
        yield from held

    def fetched(self, file: FileLike) -> FileLike:
        """Any other file than a URL stays as it is."""
        if not is_url(file):
            return file
        download = self._start(str(file))
        if error := download.exception():
            raise copy(error)  # Other rows may get the same one, and each adds its layer.
        return download.result()

    def into(self, job: Job) -> Job:
        """For another process, which need not fetch them again."""
        return job._replace(overrides=map_overrides(job.overrides, self.fetched))

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
