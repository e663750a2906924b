"""Following signed links."""

import time

from compositor.api.helpers.delegation import delegated
from compositor.api.openapi import CONDITIONAL, IMAGE_RESPONSES
from compositor.api.parameters import TheService
from compositor.api.replies import picture_headers, tagged_reply, unchanged_reply
from compositor.api.routes.bare import BareRoute
from compositor.api.rules import Rules
from fastapi import APIRouter, Request, Response

from compositor.messages.links import PREFIX
from compositor.messages.queries import Encoding

router = APIRouter(prefix=PREFIX, tags=["Variants and links"], route_class=BareRoute)

_FRESH_SECONDS = 300


@router.head("/{signature}/{variant}", include_in_schema=False)
@router.get(
    "/{signature}/{variant}",
    response_class=Response,
    responses=IMAGE_RESPONSES | {304: {"description": "Unchanged"}},
    openapi_extra=CONDITIONAL,
)
@Rules(access="signed")
@delegated
def follow_link(service: TheService, request: Request, signature: str, variant: str) -> Response:
    """Draw the variant that a signed link holds. It needs no key."""
    link, format, stored = service.scenes.links.follow(signature, variant)
    fresh = _FRESH_SECONDS if link.expires is None else min(_FRESH_SECONDS, link.expires - int(time.time()))
    headers = picture_headers(stored.revision, variant)
    headers["Cache-Control"] = f"public, max-age={max(fresh, 0)}"
    headers["Access-Control-Allow-Origin"] = "*"  # For `<img crossorigin>`, and so for a canvas.
    if unchanged := unchanged_reply(request, headers):
        return unchanged
    encoding = Encoding(format=format, quality=link.quality, profile=link.profile)
    profile = service.assets.profile(encoding, link.output == "color")
    return tagged_reply(
        request, service.scenes.rendition(stored, link, link.overrides), encoding, profile, headers
    )
