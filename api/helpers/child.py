"""What runs in a helper."""

import asyncio
import faulthandler
import gc
import math
import os
import signal
import socket
from contextlib import suppress
from typing import NoReturn

from anyio.to_thread import current_default_thread_limiter
from compositor.api.helpers.caches import CacheFigures
from compositor.api.helpers.messages import Answer, Job, read, write
from compositor.api.logs import start_logging
from compositor.api.routing import routed_app
from starlette.types import ASGIApp, Message

from compositor.errors import Busy, Unreadable
from compositor.service import Service
from compositor.settings import Settings
from compositor.util.bands import occupying
from compositor.util.turns import stepping_aside
from compositor.util.watch import Watch, watched


def help_out(settings: Settings, link: socket.socket) -> NoReturn:
    """Until the worker closes the link, or dies."""
    start_logging(settings.log_level)
    faulthandler.enable()
    for kind in (signal.SIGINT, signal.SIGTERM):  # A terminal sends them to all, and requests must finish.
        signal.signal(kind, signal.SIG_IGN)
    service = Service(settings)
    service.warm_up()
    app = routed_app(service)
    gc.freeze()
    asyncio.run(_serve(service, app, link))


async def _serve(service: Service, app: ASGIApp, link: socket.socket) -> NoReturn:
    current_default_thread_limiter().total_tokens = math.inf  # The worker's queue bounds the threads.
    reader, writer = await asyncio.open_connection(sock=link)
    wanted, deletions = set[int](), 0

    async def answer(number: int, job: Job) -> None:
        def check() -> None:
            if number not in wanted:
                raise Unreadable("the request is called off")

        with watched(Watch(check)) as watch, occupying(job.occupied_cores):
            start, body = await _response(app, job)
        route = {name: job.scope[name] for name in ("endpoint", "path_params") if name in job.scope}
        wanted.discard(number)
        caches = CacheFigures.of(service)
        write(writer, number, Answer(start, body, watch.seconds, route, job.scope.get("error"), caches))

    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(_heartbeat(service.settings))
        write(writer, 0, None)
        with suppress(EOFError, OSError):
            while True:
                number, job = await read(reader)
                if job is None:
                    wanted.discard(number)
                    continue
                if job.deletions != deletions:
                    deletions = job.deletions
                    service.assets.forget_uses()
                wanted.add(number)
                tasks.create_task(answer(number, job))
        os._exit(0)


async def _heartbeat(settings: Settings) -> None:
    """A codec that hangs with the GIL would keep it from seeing the link close."""
    while True:
        faulthandler.dump_traceback_later(settings.request_timeout + settings.stuck_timeout, exit=True)
        await asyncio.sleep(1)


async def _response(app: ASGIApp, job: Job) -> tuple[Message | None, bytes]:
    """None for one that is not simply answered: the worker's queue and its log must deal with that."""
    incoming, sent = asyncio.Queue[Message](), list[Message]()
    incoming.put_nowait({"type": "http.request", "body": job.body})

    async def send(message: Message) -> None:
        sent.append(message)

    def refuse() -> NoReturn:
        raise Busy("a download or a long animation gives up its turn, which only the worker can do")

    stepping_aside.set(refuse)
    try:
        await app(job.scope, incoming.get, send)
    except Exception:
        return None, b""
    start, *parts = sent
    if start["status"] == Busy.status or not parts or parts[-1].get("more_body"):
        return None, b""
    return start, b"".join(part["body"] for part in parts)
