"""Whether the service works, and what it can do."""

from typing import Literal

from compositor.api.parameters import TheService
from compositor.api.rules import Rules
from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel

from compositor.devices.adapter import Adapter
from compositor.encode.formats import ANIMATIONS, MEDIA_TYPES, ONLY_ANIMATIONS, Format, check_encodable
from compositor.errors import Unavailable

router = APIRouter(tags=["Health"])


class Alive(BaseModel):
    status: Literal["ok"] = "ok"


class Ready(Alive):
    adapter: Adapter


class Formats(BaseModel):
    stills: list[Format]
    animations: list[Format]


@router.get("/healthz")
@Rules(access="open", lane=None)
async def healthz() -> Alive:
    """The process is alive. This waits for nothing."""
    return Alive()


@router.get("/readyz")
@Rules(access="open", lane=None)
def readyz(request: Request, service: TheService) -> Ready:
    """It can draw and store; 503 if not."""
    try:
        return Ready(adapter=service.check())
    except Unavailable as error:
        request.scope["error"] = error.cause  # It may name the database's host, and this call needs no key.
        raise Unavailable("the service cannot store or draw; its log says why") from None


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
@Rules(lane=None)
async def metrics(request: Request) -> Response:
    """For Prometheus."""
    return Response(generate_latest(request.app.state.metrics.registry), media_type=CONTENT_TYPE_LATEST)


@router.get("/v1/formats")
@Rules(lane="quick")
def list_formats() -> Formats:
    """Those that it can write. Some need one of the package's extras."""
    formats = list(filter(_is_installed, MEDIA_TYPES))
    return Formats(
        stills=[each for each in formats if each not in ONLY_ANIMATIONS],
        animations=[each for each in formats if each in ANIMATIONS],
    )


def _is_installed(format: Format) -> bool:
    try:
        check_encodable(format, (1, 1))
    except Unavailable:
        return False
    return True
