"""Takes a request through the queue: its body, then its turn, then its work under a deadline.

A turn is held only while working, never while waiting for the caller, a lock or a download.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from time import monotonic

from compositor.api.errors import error_response
from compositor.api.protocol import SLOWEST_UPLOAD
from compositor.api.queue import Queue
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from compositor.errors import Busy, CompositorError, TimedOut, Unreadable
from compositor.settings import Settings
from compositor.util.turns import stepping_aside
from compositor.util.watch import Watch, stage, watched

_WITH_BODY = ("POST", "PUT", "PATCH")
_QUICK_SECONDS = 0.005
_LARGE_REPLY = 2**16


class Admission:
    def __init__(self, app: ASGIApp, settings: Settings, queue: Queue) -> None:
        self._app = app
        self._timeout = settings.request_timeout
        self._queue = queue

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["rules"].lane:
            await _Passage(self._queue, self._timeout, scope, receive, send).run(self._app)
        else:
            await self._app(scope, receive, send)


class _Passage:
    """Stands between a route and the server's `receive` and `send`."""

    def __init__(self, queue: Queue, timeout: float, scope: Scope, receive: Receive, send: Send) -> None:
        self._queue, self._timeout = queue, timeout
        self._scope, self._receive, self._send = scope, receive, send
        self._lane = queue.lanes[scope["rules"].lane]
        self._arrived = monotonic()
        self._loop = asyncio.get_running_loop()
        self._bytes = 0
        self._gone: asyncio.Future[None] | None = None
        self._listening: asyncio.TimerHandle | asyncio.Task[None] | None = None

    async def run(self, app: ASGIApp) -> None:
        stepping_aside.set(self._aside)
        with watched(Watch(self._check, self._scope["seconds"])):
            try:
                try:
                    self._lane.check_room()
                    self._queue.check_bytes(0)
                    if self._scope["method"] not in _WITH_BODY:
                        await self._take_turn()
                except CompositorError as refusal:
                    app = error_response(refusal)
                await app(self._scope, self.receive, self.send)
            finally:
                self._lane.leave(self)
                self._hold(-self._bytes)
                if self._gone and self._listening:
                    self._listening.cancel()
                    self._gone.cancel()

    async def receive(self) -> Message:
        """The end of the body is held back until the request's turn comes."""
        if self._gone:
            await asyncio.shield(self._gone)
            return {"type": "http.disconnect"}
        try:
            allowed = self._timeout + self._bytes / SLOWEST_UPLOAD
            async with asyncio.timeout(self._arrived + allowed - monotonic()):
                message = await self._receive()
        except TimeoutError:
            raise Unreadable("the body arrives too slowly (request_timeout)") from None
        self._hold(len(message.get("body", b"")))
        self._queue.check_bytes(self._bytes)
        if message["type"] == "http.request" and not message.get("more_body"):
            await self._take_turn()
        return message

    async def send(self, message: Message) -> None:
        if message["type"] != "http.response.body":
            return await self._send(message)
        self._lane.leave(self)
        size, streaming = len(message.get("body", b"")), message.get("more_body", False)
        if size > _LARGE_REPLY:
            # The server buffers a message whole, and waits for the caller only before the next one.
            self._hold(size)
            await self._send({**message, "more_body": True})
            await self._send({**message, "body": b""})
            self._hold(-size)
        else:
            await self._send(message)
        if streaming and self._gone:
            await self._lane.enter(self, self._gone, refusable=False)
        return None

    async def _take_turn(self) -> None:
        self._gone = gone = self._loop.create_future()
        # Most picks and edits are over before it would be worth a task to listen for their caller.
        self._listening = self._loop.call_later(_QUICK_SECONDS, self._listen, gone)
        with stage("queue"):
            await self._lane.enter(self, self._gone, refusable=True)
        self._check()

    @contextmanager
    def _aside(self) -> Iterator[None]:
        """Runs on the route's thread."""

        async def leave() -> None:
            self._lane.step_aside(self)

        async def come_back() -> None:
            assert self._gone is not None
            self._lane.leave(self)
            await self._lane.enter(self, self._gone, refusable=False)

        asyncio.run_coroutine_threadsafe(leave(), self._loop).result()
        try:
            yield
        finally:
            asyncio.run_coroutine_threadsafe(come_back(), self._loop).result()

    def _listen(self, gone: asyncio.Future[None]) -> None:
        async def await_disconnect() -> None:
            while (await self._receive())["type"] != "http.disconnect":
                pass
            gone.set_result(None)

        self._listening = self._loop.create_task(await_disconnect())

    def _check(self) -> None:
        """Runs on the route's thread too."""
        if self._gone and self._gone.done():
            raise Unreadable("the caller has gone")
        if monotonic() > self._lane.working.get(self, inf) + self._timeout:
            raise TimedOut(f"the work takes more than {self._timeout:g} seconds (request_timeout)")
        if monotonic() > self._lane.aside.get(self, inf) + self._lane.timeout:
            raise Busy(
                f"it waited more than {self._lane.timeout:g} seconds for its scene, its URLs or a model (queue_timeout)"
            )

    def _hold(self, size: int) -> None:
        self._bytes += size
        self._queue.bytes_held += size
