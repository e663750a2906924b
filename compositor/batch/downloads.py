"""Fetches the URLs and uploads that a batch's rows name, ahead of their drawing or for another process."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from copy import copy
from functools import lru_cache
from pathlib import Path

from cachetools import LRUCache, cached

from compositor.assets.local import is_asset_id, is_url
from compositor.assets.source import Resolver, Source
from compositor.backend import AssetBackend
from compositor.batch.tasks import Executor, Outcome, Recipe, Task
from compositor.errors import DamagedFile, MissingFile, NotFound
from compositor.scene.files import Change, map_data, map_overrides
from compositor.scene.values import FileLike

_AT_ONCE = 16


class Downloads:
    """Large ones wait on disk, so memory does not grow with how many there are."""

    def __init__(self, resolve: Resolver) -> None:
        self._resolve = resolve
        self._threads = ThreadPoolExecutor(_AT_ONCE, "compositor-download")
        # So a row's sizes, and the rows around it, get the same file.
        self._start = lru_cache(4 * _AT_ONCE)(lambda url: self._threads.submit(resolve, url))

    def ahead_of(self, tasks: Iterable[Task]) -> Iterator[Task]:
        """The same tasks. Those that name URLs are held back a little, while their downloads run."""
        held: deque[tuple[Task, int]] = deque()
        for task in tasks:
            urls = [str(file) for file in task.files if is_url(file)]
            for url in urls:
                self._start(url)
            held.append((task, len(urls)))
            while held and sum(count for _, count in held) >= (_AT_ONCE if urls else 0):
                yield held.popleft()[0]
        yield from (task for task, _ in held)

    def source(self, file: FileLike) -> Source:
        """Of any kind of file."""
        if not is_url(file):
            return self._resolve(file)
        download = self._start(str(file))
        if error := download.exception():
            raise copy(error)  # Other rows may get the same one, and each adds its layer.
        return download.result()

    def into(self, task: Task) -> Task:
        """For another process, which need not fetch them again."""
        return _with_content(task, lambda file: self.source(file).read() if is_url(file) else file)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)


def with_uploads(
    assets: AssetBackend, executor: Executor, recipe: Recipe, tasks: Iterable[Task]
) -> Iterable[Sequence[Outcome]]:
    """Its processes may have no way to the store that holds them."""
    download = cached(LRUCache(recipe.settings.url_cache_bytes, len))(assets.download)

    def content(file: FileLike) -> FileLike:
        with suppress(NotFound, MissingFile, DamagedFile):  # The worker reports it, with its row and layer.
            return download(str(file)) if is_asset_id(file) else file
        return file

    return executor(recipe, (_with_content(task, content) for task in tasks))


def _with_content(task: Task, content: Change) -> Task:
    if all(isinstance(file, Path) for file in task.files):
        return task
    data = map_data(task.data, task.file_variables, content)
    return task._replace(overrides=map_overrides(task.overrides, content), data=data, files=())
