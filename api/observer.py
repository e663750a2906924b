"""Gives each request an id and its timings, and leaves a line in the log and a count in the metrics."""

import logging
import re
from secrets import token_hex
from time import perf_counter

from compositor.api.errors import error_response
from compositor.api.logs import log
from compositor.api.metrics import Metrics
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from compositor.errors import CompositorError

_REQUEST_ID = re.compile(r"[A-Za-z0-9_.:=-]{1,100}")


class Observer:
    """The layers within add their stages to `scope["seconds"]`, and their error as `scope["error"]`."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        start, status, fault = perf_counter(), 0, None
        given = Headers(scope=scope).get("x-request-id", "")
        request_id = given if _REQUEST_ID.fullmatch(given) else token_hex(8)
        seconds = scope["seconds"] = {}

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, spent = message["status"], seconds | {"total": perf_counter() - start}
                timing = ", ".join(f"{name};dur={1000 * each:.2f}" for name, each in spent.items())
                added = (b"x-request-id", request_id.encode()), (b"server-timing", timing.encode())
                message["headers"] = [*message.get("headers", ()), *added]
            await send(message)

        try:
            await self._app(scope, receive, send_with_headers)
        except Exception as error:
            # An answer that has begun is left unfinished, and the server then closes the connection.
            fault = error
            if not status:
                failure = CompositorError(f"the service failed; its log says why, under {request_id}")
                await error_response(failure)(scope, receive, send_with_headers)
        self._record(scope, request_id, status, perf_counter() - start, fault)

    def _record(
        self, scope: Scope, request_id: str, status: int, total: float, fault: Exception | None
    ) -> None:
        """The route stands in for the URL, which may be a signed link or hold a user's text."""
        route, stages = getattr(scope.get("endpoint"), "__name__", "none"), dict(scope["seconds"])
        self._metrics.record(route, status, total, stages)
        if fault or status >= 500:
            level = logging.ERROR
        else:
            level = logging.INFO if scope["path"].startswith("/v1/") or status >= 400 else logging.DEBUG
        if log.isEnabledFor(level):
            fields = {
                "request_id": request_id,
                "client": (scope.get("client") or [None])[0],
                "method": scope["method"],
                "route": route,
                "scene": scope.get("path_params", {}).get("scene_id"),
                "status": status,
                "error": scope.get("error"),
                "ms": {name: round(1000 * each, 2) for name, each in (stages | {"total": total}).items()},
            }
            log.log(level, "request", extra=fields, exc_info=fault)
