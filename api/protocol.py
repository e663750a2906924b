"""Limits on how a request arrives. Uvicorn would gather its headers without end, before any key is seen."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import Any

from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser
from uvicorn import Config

from compositor.settings import Settings

SLOWEST_UPLOAD = 2**16  # Bytes a second, after a first `request_timeout` of grace.
_MAX_HEAD_BYTES = 2**17
_HEAD_SECONDS = 20


def bounded_http(settings: Settings) -> type[asyncio.Protocol]:
    """For uvicorn's `http` option: its usual protocol, behind a `_Gate`."""
    usual = Config(lambda: None, factory=True, http="httptools", ws="none", log_config=None)
    usual.load()
    make: Callable[..., asyncio.Protocol] = usual.http_protocol_class

    class Bounded(_Gate):
        def __init__(self, **arguments: Any) -> None:
            super().__init__(make(**arguments), settings)

    return Bounded


class _Gate(asyncio.Protocol):
    """Passes everything on, and follows the requests with a parser of its own."""

    def __init__(self, inner: asyncio.Protocol, settings: Settings) -> None:
        self._inner = inner
        self._parser = HttpRequestParser(self)
        # `Admission` explains its own limits to the caller. These end the rest of a body that it has refused.
        self._body_seconds = settings.request_timeout + _HEAD_SECONDS
        self._max_body_bytes = 2 * settings.max_request_bytes
        self._head_bytes = self._body_bytes = 0
        self._deadline: float | None = monotonic() + _HEAD_SECONDS
        self._timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = transport
        self._inner.connection_made(transport)
        self._enforce()

    def data_received(self, data: bytes) -> None:
        self._head_bytes += len(data)
        self._deadline = self._deadline or monotonic() + _HEAD_SECONDS
        with suppress(HttpParserError, HttpParserUpgrade):  # Uvicorn answers these.
            self._parser.feed_data(data)
        self._inner.data_received(data)
        self._enforce()

    def connection_lost(self, exc: Exception | None) -> None:
        if self._timer:
            self._timer.cancel()
        self._inner.connection_lost(exc)

    def eof_received(self) -> bool | None:
        return self._inner.eof_received()

    def pause_writing(self) -> None:
        self._inner.pause_writing()

    def resume_writing(self) -> None:
        self._inner.resume_writing()

    def on_message_begin(self) -> None:
        self._deadline = self._deadline or monotonic() + _HEAD_SECONDS

    def on_headers_complete(self) -> None:
        self._head_bytes = 0
        self._deadline = monotonic() + self._body_seconds

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0  # Not for good: trailers are headers too.
        self._body_bytes += len(body)
        if self._deadline:
            self._deadline += len(body) / SLOWEST_UPLOAD

    def on_message_complete(self) -> None:
        self._body_bytes, self._deadline = 0, None

    def _enforce(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        if self._head_bytes > _MAX_HEAD_BYTES or self._body_bytes > self._max_body_bytes:
            self._transport.close()
        elif self._deadline:
            self._timer = asyncio.get_running_loop().call_later(
                self._deadline - monotonic(), self._transport.close
            )
