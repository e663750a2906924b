"""Looking at a stored scene."""

from typing import Annotated

from compositor.api.bodies import JsonBody
from compositor.api.deltas import delta
from compositor.api.openapi import IMAGE_RESPONSES, json_body
from compositor.api.parameters import (
    InQuery,
    StoredFrameOptions,
    StoredImageOptions,
    StoredLayoutOptions,
    TheService,
)
from compositor.api.replies import (
    REVISION,
    image_reply,
    json_reply,
    picture_headers,
    tagged_reply,
    unchanged_reply,
)
from fastapi import APIRouter, Header, Request, Response

from compositor.encode import MEDIA_TYPES
from compositor.messages.queries import Layout, LayoutQuery, Timeline, Variant, View
from compositor.scene.explain import validated
from compositor.util.watch import stage

router = APIRouter(prefix="/v1/scenes/{scene_id}", tags=["Pictures and picks"])


class VariantOptions(StoredImageOptions):
    since: str | None = None
    """Send a still, and only the part that differs from the answer that had this `Compositor-Picture`."""


@router.get(
    "/image", response_class=Response, responses=IMAGE_RESPONSES | {304: {"description": "Unchanged"}}
)
def get_image(
    request: Request,
    service: TheService,
    scene_id: str,
    options: InQuery[StoredImageOptions],
    if_none_match: Annotated[str, Header()] = "",
) -> Response:
    """Draw it. The ETag covers the revision and the query."""
    view, stored = options.view(), service.scenes.get(scene_id, options.revision)
    headers = picture_headers(stored.revision, f"{request.app.version} {options.model_dump_json()}")
    if unchanged := unchanged_reply(request, headers, if_none_match):
        return unchanged
    profile = options.read_profile(service)
    return tagged_reply(request, service.scenes.rendition(stored, view), options, profile, headers)


@router.post(
    "/image",
    response_class=Response,
    responses=IMAGE_RESPONSES,
    openapi_extra=json_body(Variant, {"overrides": {"sun": {"fill": "tomato", "y": 120}}}, "variant"),
)
def get_variant(
    service: TheService, scene_id: str, options: InQuery[VariantOptions], body: JsonBody
) -> Response:
    """Draw it with some fields changed, and store nothing."""
    view, stored = options.view(), service.scenes.get(scene_id, options.revision)
    fields, parts = body.fields("variant")
    profile = options.read_profile(service, parts)
    rendition = service.scenes.rendition(stored, view, validated(Variant, fields).overrides, parts)
    headers = {REVISION: str(stored.revision)}
    if options.since is None:
        return image_reply(rendition, options, profile, headers)
    part, more = delta(rendition.still(), options.since)
    with stage("encode"):
        data = part.encode(options.format, options.quality, profile)
    return Response(data, 200, headers | more, MEDIA_TYPES[options.format])


@router.get("/layout", response_model=Layout)
def get_layout(service: TheService, scene_id: str, options: InQuery[StoredLayoutOptions]) -> Response:
    """Give each layer's corners on the canvas, and its number in the id map."""
    return json_reply(service.scenes.layout(scene_id, options.revision, options.query(LayoutQuery)))


@router.get("/timeline", response_model=Timeline)
def get_timeline(service: TheService, scene_id: str, options: InQuery[StoredFrameOptions]) -> Response:
    """Give the moments of its animation's frames."""
    stored = service.scenes.get(scene_id, options.revision)
    return json_reply(service.scenes.rendition(stored, options.query(View)).timeline())
