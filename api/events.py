"""Server-sent events. A stream asks the store for news, so it also hears of what other replicas do."""

import asyncio
from collections.abc import AsyncIterator, Callable
from time import monotonic
from typing import Any, NamedTuple

from anyio.to_thread import run_sync
from fastapi import Request, Response
from fastapi.sse import KEEPALIVE_COMMENT, EventSourceResponse, format_sse_event
from pydantic import BaseModel

from compositor.errors import Busy, NotFound, Unavailable

EVENT_RESPONSES: dict[int | str, dict[str, Any]] = {
    200: {
        "description": "Server-sent events",
        "content": {"text/event-stream": {"schema": {"type": "string"}}},
    }
}
_MOST_STREAMS, _POLL_SECONDS, _KEEP_ALIVE_SECONDS = 256, 0.2, 15


class Event(NamedTuple):
    name: str
    data: BaseModel
    is_last: bool = False


class Events:
    """Used on the event loop alone."""

    def __init__(self) -> None:
        self.is_stopping: Callable[[], bool] = lambda: False
        """The server waits for its answers to end."""
        self._open = 0

    async def reply(self, request: Request, latest: Callable[[], Event]) -> Response:
        """The first event at once, and another whenever it differs. `deleted` ends the stream."""
        if self._open >= _MOST_STREAMS:
            raise Busy(f"{_MOST_STREAMS} streams of events are open already")
        stream = self._stream(request, latest, await run_sync(latest))
        return EventSourceResponse(stream, headers={"Cache-Control": "no-cache", "X-Accel-Buffering": "no"})

    async def _stream(
        self, request: Request, latest: Callable[[], Event], event: Event
    ) -> AsyncIterator[bytes]:
        self._open += 1
        try:
            sent, sent_at = None, monotonic()
            while True:
                if event != sent:
                    yield format_sse_event(event=event.name, data_str=event.data.model_dump_json())
                    sent, sent_at = event, monotonic()
                elif monotonic() > sent_at + _KEEP_ALIVE_SECONDS:
                    yield KEEPALIVE_COMMENT
                    sent_at = monotonic()
                if event.is_last or self.is_stopping() or await request.is_disconnected():
                    return
                await asyncio.sleep(_POLL_SECONDS)
                event = await run_sync(latest)
        except NotFound:
            yield format_sse_event(event="deleted", data_str="{}")
        except Unavailable as error:  # Its reader connects again.
            request.scope["error"] = error.cause
        finally:
            self._open -= 1
