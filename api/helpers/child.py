"""What runs in one of the service's helpers."""

import asyncio
import faulthandler
import gc
import math
import threading
from collections import Counter
from typing import NoReturn

from anyio.to_thread import current_default_thread_limiter
from compositor.api.logs import start_logging
from compositor.api.routing import routed_app
from starlette.types import ASGIApp, Message, Scope

from compositor.errors import Busy
from compositor.service import Service
from compositor.settings import Settings
from compositor.util.turns import stepping_aside
from compositor.util.watch import stage_seconds


def cache_figures(service: Service) -> Counter[str]:
    """Of one process. The metrics add them up."""
    figures = Counter(texture_bytes=service.engine.texture_bytes)
    for cache in service.engine.library.caches:
        figures.update(image_bytes=cache.bytes_used, hits=cache.hits, misses=cache.misses)
    return figures


class Routes:
    """A helper's role."""

    def __init__(self, settings: Settings) -> None:
        start_logging(settings.log_level)
        faulthandler.enable()
        self._service, self._deleted, self._loop = Service(settings), 0, asyncio.new_event_loop()
        self._service.warm_up()
        self._app = routed_app(self._service)
        gc.freeze()
        threading.Thread(target=self._loop.run_until_complete, args=[_heartbeat(settings)]).start()

    def __call__(self, scope: Scope, body: bytes, deleted: int) -> tuple[list[Message], Scope, Counter[str]]:
        """Gives the response and what the log needs of the scope. The worker has `deleted` so many assets."""
        if deleted != self._deleted:
            self._service.assets.forget_uses()
            self._deleted = deleted
        messages = asyncio.run_coroutine_threadsafe(_response(self._app, scope, body), self._loop).result()
        logged = {name: scope[name] for name in ("endpoint", "path_params", "error") if name in scope}
        logged["seconds"] = stage_seconds()
        return messages, logged if messages else {"seconds": {}}, cache_figures(self._service)


async def _heartbeat(settings: Settings) -> None:
    current_default_thread_limiter().total_tokens = math.inf  # The worker's queue bounds the threads.
    while True:  # A codec that hangs with the GIL would keep it from seeing the worker go.
        faulthandler.dump_traceback_later(settings.request_timeout + settings.stuck_timeout, exit=True)
        await asyncio.sleep(1)


async def _response(app: ASGIApp, scope: Scope, body: bytes) -> list[Message]:
    """Empty for one that is not simply answered: the worker's queue and its log must deal with that."""
    incoming, sent = asyncio.Queue[Message](), list[Message]()
    incoming.put_nowait({"type": "http.request", "body": body})

    async def send(message: Message) -> None:
        sent.append(message)

    def refuse() -> NoReturn:
        raise Busy("a download or a long animation gives up its turn, which only the worker can do")

    stepping_aside.set(refuse)
    try:
        await app(scope, incoming.get, send)
    except Exception:
        return []
    start, *parts = sent
    if start["status"] == Busy.status or not parts or parts[-1].get("more_body"):
        return []
    return [start, {"type": "http.response.body", "body": b"".join(part["body"] for part in parts)}]
