"""Ends a worker that can no longer draw, so that the supervisor replaces it."""

import os

from anyio import to_thread
from compositor.api.logs import log
from starlette.types import ASGIApp, Receive, Scope, Send

from compositor.service import Service

_TRIAL = {"width": 8, "height": 8, "layers": [{"fill": "red"}]}


class Triage:
    """wgpu reports a lost device as it would any wrong call. A trial render tells the two apart."""

    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app = app
        self._service = service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self._app(scope, receive, send)
        except Exception:
            try:
                await to_thread.run_sync(self._service.render, _TRIAL)
            except Exception:
                log.critical("the device is lost", exc_info=True)
                os._exit(1)
            raise
