"""Hands a request to a helper, if one is less busy than the worker."""

import asyncio
import re

from compositor.api.errors import error_response
from compositor.api.helpers.balancer import Balancer
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from compositor.errors import CompositorError, Unreadable
from compositor.service import Service
from compositor.settings import MIB
from compositor.util.watch import checkpoint

# These change no scene, and gain little from what the worker has cached of one.
_SHARED = re.compile(
    r"POST /v1/(?:composite|pick|layout|timeline|labels|export|scenes/[^/]*/image)|GET /v1/links/.*"
)
_OF_SCOPE = "type", "asgi", "http_version", "method", "scheme", "path", "root_path", "query_string", "headers"
# A larger body is mostly files, which are decoded without the GIL.
_LARGEST_BODY = 4 * MIB
_CHECK_SECONDS = 0.05


class Delegation:
    """Within `Admission`, so a request has its turn by the time that its body has been read."""

    def __init__(self, app: ASGIApp, service: Service, balancer: Balancer) -> None:
        self._app, self._assets, self._balancer = app, service.assets, balancer
        settings = service.settings
        # A body past a limit is left to its route, which refuses it unread.
        self._largest_body = min(_LARGEST_BODY, settings.max_scene_bytes, settings.max_request_bytes)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not self._is_shared(scope):
            return await self._app(scope, receive, send)
        try:
            unread = [await _whole_body(receive)] if scope["method"] == "POST" else []
            messages = await self._ask(scope, b"".join(each["body"] for each in unread))
        except CompositorError as error:
            return await error_response(error)(scope, receive, send)
        if messages:
            await send(messages[0])
            return await send(messages[1])

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        self._balancer.own_jobs += 1
        try:
            return await self._app(scope, receive_again, send)
        finally:
            self._balancer.own_jobs -= 1

    async def _ask(self, scope: Scope, body: bytes) -> list[Message]:
        if not (helper := self._balancer.choose()):
            return []
        call = helper.call({name: scope[name] for name in _OF_SCOPE}, body, self._assets.deletions)
        answer = asyncio.wrap_future(call)
        while not (await asyncio.wait([answer], timeout=_CHECK_SECONDS))[0]:
            try:
                checkpoint()
            except CompositorError:
                helper.call_off(call)  # It keeps its turn until the helper has stopped too.
        messages, logged, self._balancer.figures[helper] = answer.result()
        scope["seconds"] |= logged.pop("seconds")
        scope.update(logged)
        checkpoint()  # Only the worker knows why it was called off.
        return list(messages)

    def _is_shared(self, scope: Scope) -> bool:
        if not _SHARED.fullmatch(f"{scope['method']} {scope['path']}"):
            return False
        headers = Headers(scope=scope)
        if "range" in headers:  # The worker keeps the video.
            return False
        return (
            "transfer-encoding" not in headers and int(headers.get("content-length", 0)) <= self._largest_body
        )


async def _whole_body(receive: Receive) -> Message:
    chunks = []
    while (message := await receive())["type"] == "http.request":
        chunks.append(message["body"])
        if not message.get("more_body"):
            return {**message, "body": b"".join(chunks)}
    raise Unreadable("the request was cut short")
