"""`Client` and `Board` for asyncio.

A call also reads, hashes and decodes files, which must stay off the event loop. So the whole of it runs on
one of the client's threads, and there is one implementation.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial, wraps
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar, Unpack

from compositor.batch.options import PictureOptions
from compositor.batch.sources import RowsInput
from compositor.inputs import SceneInput
from compositor.messages.jobs import JobStatus
from compositor.scene.document import Scene
from compositor.sdk.board import Board
from compositor.sdk.client.blocking import Client
from compositor.sdk.job import Job

P = ParamSpec("P")
R = TypeVar("R")
T = TypeVar("T")

_CALLS_AT_ONCE = 32


class _Threaded(Generic[T]):
    def __init__(self, blocking: T, threads: ThreadPoolExecutor) -> None:
        self._blocking = blocking
        self._threads = threads

    async def _run(self, method: Callable[Concatenate[T, P], R], /, *args: P.args, **kwargs: P.kwargs) -> R:
        call = partial(method, self._blocking, *args, **kwargs)
        return await asyncio.get_running_loop().run_in_executor(self._threads, call)


def _awaitable(
    method: Callable[Concatenate[T, P], R],
) -> Callable[Concatenate[_Threaded[T], P], Coroutine[Any, Any, R]]:
    @wraps(method)
    async def call(self: _Threaded[T], /, *args: P.args, **kwargs: P.kwargs) -> R:
        return await self._run(method, *args, **kwargs)

    return call


def _iterated(
    method: Callable[Concatenate[T, P], Iterator[R]],
) -> Callable[Concatenate[_Threaded[T], P], AsyncIterator[R]]:
    @wraps(method)
    async def call(self: _Threaded[T], /, *args: P.args, **kwargs: P.kwargs) -> AsyncIterator[R]:
        items = await self._run(method, *args, **kwargs)
        while (item := await self._run(lambda _: next(items, None))) is not None:
            yield item

    return call


class AsyncJob(_Threaded[Job]):
    """A `Job` whose methods are awaited."""

    @property
    def id(self) -> str:
        return self._blocking.id

    status = _awaitable(Job.status)
    files = _awaitable(Job.files)
    read = _awaitable(Job.read)
    save = _awaitable(Job.save)
    cancel = _awaitable(Job.cancel)
    retry = _awaitable(Job.retry)
    delete = _awaitable(Job.delete)
    _polls = _iterated(Job.polls)

    async def wait(self, progress: Callable[[JobStatus], object] | None = None) -> JobStatus:
        """It takes a thread only for a moment at a time, so it can be cancelled."""
        before = None
        async for status in self._polls():
            if progress and status != before:
                progress(before := status)
        return await self.status()


class AsyncBoard(_Threaded[Board]):
    """A `Board` whose methods are awaited."""

    @property
    def id(self) -> str:
        return self._blocking.id

    @property
    def name(self) -> str | None:
        return self._blocking.name

    @property
    def revision(self) -> int:
        return self._blocking.revision

    @property
    def scene(self) -> Scene:
        return self._blocking.scene

    refresh = _awaitable(Board.refresh)
    add = _awaitable(Board.add)
    update = _awaitable(Board.update)
    remove = _awaitable(Board.remove)
    move = _awaitable(Board.move)
    replace = _awaitable(Board.replace)
    delete = _awaitable(Board.delete)
    rename = _awaitable(Board.rename)
    revisions = _awaitable(Board.revisions)
    restore = _awaitable(Board.restore)
    render = _awaitable(Board.render)
    animate = _awaitable(Board.animate)
    frames = _iterated(Board.frames)
    pick = _awaitable(Board.pick)
    pick_all = _awaitable(Board.pick_all)
    pick_to_front = _awaitable(Board.pick_to_front)
    layout = _awaitable(Board.layout)
    check = _awaitable(Board.check)
    data_schema = _awaitable(Board.data_schema)
    labels = _awaitable(Board.labels)
    export = _awaitable(Board.export)
    save_variants = _awaitable(Board.save_variants)
    link = _awaitable(Board.link)

    async def submit(
        self,
        rows: RowsInput,
        *,
        revision: int | None = None,
        webhook: str | None = None,
        **options: Unpack[PictureOptions],
    ) -> AsyncJob:
        """Start a batch as a job."""
        job = await self._run(Board.submit, rows, revision=revision, webhook=webhook, **options)
        return AsyncJob(job, self._threads)


class AsyncClient(_Threaded[Any]):
    """A `Client` whose methods are awaited. Cancelling a call that has begun does not recall its request."""

    def __init__(self, url: str | None = None, **options: Any) -> None:
        super().__init__(Client(url, **options), ThreadPoolExecutor(_CALLS_AT_ONCE, "compositor-client"))

    render = _awaitable(Client.render)
    render_many: Callable[..., AsyncIterator[Any]] = _iterated(Client.render_many)
    animate = _awaitable(Client.animate)
    frames = _iterated(Client.frames)
    pick = _awaitable(Client.pick)
    pick_all = _awaitable(Client.pick_all)
    layout = _awaitable(Client.layout)
    check = _awaitable(Client.check)
    data_schema = _awaitable(Client.data_schema)
    labels = _awaitable(Client.labels)
    export = _awaitable(Client.export)
    render_labelled = _awaitable(Client.render_labelled)
    batch = _awaitable(Client.batch)
    revoke_links = _awaitable(Client.revoke_links)
    upload = _awaitable(Client.upload)
    download = _awaitable(Client.download)
    delete_asset = _awaitable(Client.delete_asset)
    list_scenes = _awaitable(Client.list_scenes)
    list_jobs = _awaitable(Client.list_jobs)

    async def create_scene(self, scene: SceneInput, name: str | None = None) -> AsyncBoard:
        """Store a scene with its files."""
        return AsyncBoard(await self._run(Client.create_scene, scene, name), self._threads)

    async def get_scene(self, scene_id: str, revision: int | None = None) -> AsyncBoard:
        """Open a stored scene."""
        return AsyncBoard(await self._run(Client.get_scene, scene_id, revision), self._threads)

    async def get_job(self, job_id: str) -> AsyncJob:
        """Open a job."""
        return AsyncJob(await self._run(Client.get_job, job_id), self._threads)

    async def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._blocking.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
