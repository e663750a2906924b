"""Fetches the URLs that a batch's rows name, several at a time and ahead of their drawing."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from functools import lru_cache

from compositor.assets.local import is_url
from compositor.assets.source import Resolver, Source
from compositor.batch.jobs import Job
from compositor.scene.files import map_overrides
from compositor.scene.values import FileLike

_AT_ONCE = 16


class Downloads:
    """Large ones wait on disk, so memory does not grow with how many there are."""

    def __init__(self, resolve: Resolver) -> None:
        self._resolve = resolve
        self._threads = ThreadPoolExecutor(_AT_ONCE, "compositor-download")
        # So a row's sizes, and the rows around it, get the same file.
        self._start = lru_cache(4 * _AT_ONCE)(lambda url: self._threads.submit(resolve, url))

    def ahead_of(self, jobs: Iterable[Job]) -> Iterator[Job]:
        """The same jobs. Those that name URLs are held back a little, while their downloads run."""
        held: deque[tuple[Job, int]] = deque()
        for job in jobs:
            urls = [str(file) for file in job.files if is_url(file)]
            for url in urls:
                self._start(url)
            held.append((job, len(urls)))
            while held and sum(count for _, count in held) >= (_AT_ONCE if urls else 0):
                yield held.popleft()[0]
        yield from (job for job, _ in held)

    def source(self, file: FileLike) -> Source:
        """Of any kind of file."""
        if not is_url(file):
            return self._resolve(file)
        download = self._start(str(file))
        if error := download.exception():
            raise copy(error)  # Other rows may get the same one, and each adds its layer.
        return download.result()

    def into(self, job: Job) -> Job:
        """For another process, which need not fetch them again."""

        def content(file: FileLike) -> FileLike:
            return self.source(file).read() if is_url(file) else file

        if not any(map(is_url, job.files)):
            return job
        return job._replace(overrides=map_overrides(job.overrides, content), files=())

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
