"""Replies, already as bytes: FastAPI would otherwise serialise them on the event loop."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version
from itertools import chain
from time import monotonic
from typing import Any

import numpy as np
from compositor.api.parameters import entity_tags
from compositor.api.ranges import video_reply
from fastapi import Request, Response
from fastapi.responses import StreamingResponse
from numpy.typing import NDArray
from pydantic import BaseModel
from starlette.types import Receive, Scope, Send

from compositor.encode.formats import MEDIA_TYPES, npy_header
from compositor.errors import CompositorError
from compositor.messages.findings import HEADER, Finding, briefly
from compositor.messages.queries import Encoding
from compositor.messages.records import Progress, Saved
from compositor.scene.document import Scene
from compositor.service.rendition import Rendition
from compositor.util.turns import off_turn

VERSION = version("compositor")
REVISION = "Compositor-Revision"
_TURN_SECONDS = 0.25


class SavedScene(BaseModel):
    id: str
    revision: int
    name: str | None
    scene: Scene


class CreatedScene(SavedScene):
    unsupported: list[dict[str, str]] | None = None
    """After an import, what is not drawn: each has a `layer` and a `feature`."""


class AddedLayer(SavedScene):
    layer: str


class Stream(StreamingResponse):
    """Once it has begun no error can be answered, so it breaks off, as when its caller goes."""

    def __init__(
        self, parts: Iterator[bytes], headers: Mapping[str, str] | None, media_type: str, status: int = 200
    ) -> None:
        super().__init__(parts, status, headers, media_type)
        self.parts = parts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        except CompositorError as error:
            scope["error"] = error.cause


class ArrayReply(Response):
    """An npy file, sent from where the pixels lie. A copy would take longer than drawing them."""

    def __init__(self, array: NDArray[Any], headers: Mapping[str, str]) -> None:
        array = np.ascontiguousarray(array)
        header, self.pixels = npy_header(array), array.data.cast("B")
        length = {"Content-Length": str(len(header) + array.nbytes)}
        super().__init__(header, 200, {**headers, **length}, MEDIA_TYPES["npy"])

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        await send({"type": "http.response.body", "body": self.body, "more_body": True})
        await send({"type": "http.response.body", "body": self.pixels})


def whole(reply: Response) -> Response:
    """In one piece, which can be sent to another process."""
    if isinstance(reply, Stream):
        return Response(b"".join(reply.parts), headers=reply.headers)
    if isinstance(reply, ArrayReply):
        return Response(b"".join((reply.body, reply.pixels)), headers=reply.headers)
    reply.body = bytes(reply.body)
    return reply


def json_reply(model: BaseModel, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(model.model_dump_json(), status, headers, "application/json")


def scene_reply(saved: Saved, status: int = 200, location: str | None = None, **more: object) -> Response:
    """A `SavedScene`, around the document as it is stored. Clients count on that coming last."""
    head = json.dumps(
        {"id": saved.id, "revision": saved.revision, "name": saved.name, **more}, separators=(",", ":")
    )
    headers = revision_headers(saved.revision) | ({"Location": location} if location else {})
    return Response(f'{head[:-1]},"scene":{saved.document}}}', status, headers, "application/json")


def image_reply(
    rendition: Rendition, options: Encoding, profile: bytes | None, headers: Mapping[str, str] | None = None
) -> Response:
    """An animation is sent while it is drawn."""
    if options.format == "npy":
        frame = rendition.still()
        return ArrayReply(frame.array, _about(frame.dpi, frame.findings, headers))
    content, dpi, findings = rendition.output(options.format, options.quality, profile, _taking_turns())
    headers = _about(dpi, findings, headers)
    if isinstance(content, bytes):
        return Response(content, 200, headers, MEDIA_TYPES[options.format])
    return Stream(chain([next(content)], content), headers, MEDIA_TYPES[options.format])


def tagged_reply(
    request: Request,
    rendition: Rendition,
    options: Encoding,
    profile: bytes | None,
    headers: Mapping[str, str],
) -> Response:
    """To a GET, which may ask for a range. `headers` has the ETag."""

    def draw() -> Iterator[bytes]:
        return rendition.output(options.format, options.quality, profile, _taking_turns()).parts()

    if (media_type := MEDIA_TYPES[options.format]).startswith("video/"):
        return video_reply(request, media_type, headers, draw)
    return image_reply(rendition, options, profile, headers)


def _about(
    dpi: float | None, findings: Sequence[Finding], others: Mapping[str, str] | None
) -> dict[str, str]:
    headers = dict(others or {})
    if dpi:  # For the formats that cannot hold it exactly.
        headers["Compositor-DPI"] = str(dpi)
    if findings:
        headers[HEADER] = briefly(findings)
    return headers


def _taking_turns() -> Progress:
    """Some encoders give nothing until the end. A new turn lets other requests in, and has a deadline of its own."""
    since = monotonic()

    def after_frame(_done: int, _total: int) -> None:
        nonlocal since
        if monotonic() > since + _TURN_SECONDS:
            with off_turn():
                pass
            since = monotonic()

    return after_frame


def revision_headers(revision: int) -> dict[str, str]:
    return {"ETag": f'"{revision}"', "Cache-Control": "no-cache"}


def picture_headers(revision: int, asked: str) -> dict[str, str]:
    """The ETag is weak, since another device or another version of an encoder gives the picture in other bytes."""
    tag = f"{revision}-{hashlib.sha256(f'{VERSION} {asked}'.encode()).hexdigest()[:16]}"
    return {"ETag": f'W/"{tag}"', "Cache-Control": "no-cache", REVISION: str(revision)}


def unchanged_reply(request: Request, headers: Mapping[str, str]) -> Response | None:
    """304, with nothing drawn, to one who has this picture."""
    (picture,) = entity_tags(headers["ETag"])
    for tag in entity_tags(request.headers.get("if-none-match", "")):
        if tag in (picture, "*"):
            return Response(None, 304, headers)
        # A whole video serves whoever encoded it. A part serves only beside parts of the same bytes.
        if tag.startswith(f"{picture}.") and "range" not in request.headers:
            return Response(None, 304, {**headers, "ETag": f'"{tag}"'})
    return None
