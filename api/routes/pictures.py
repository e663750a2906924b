"""Looking at a stored scene."""

import json
from typing import Any, TypeVar

from compositor.api.bodies import Body, JsonBody
from compositor.api.deltas import delta
from compositor.api.helpers.delegation import delegated
from compositor.api.openapi import CONDITIONAL, IMAGE_RESPONSES, json_body
from compositor.api.parameters import InQuery, StoredImageQuery, TheService
from compositor.api.replies import (
    REVISION,
    image_reply,
    json_reply,
    picture_headers,
    tagged_reply,
    unchanged_reply,
)
from compositor.api.rules import Rules
from fastapi import APIRouter, Request, Response

from compositor.encode.formats import MEDIA_TYPES
from compositor.messages.queries import (
    AtRevision,
    Canvas,
    Layout,
    LayoutQuery,
    Timeline,
    TimelineQuery,
    Variant,
)
from compositor.scene.explain import validated
from compositor.scene.patch import Overrides
from compositor.service.assets import Parts
from compositor.templates.variables import data_schema
from compositor.util.watch import stage

Q = TypeVar("Q", bound=Canvas)

router = APIRouter(prefix="/v1/scenes/{scene_id}", tags=["Pictures and picks"])


class StoredLayoutQuery(LayoutQuery, AtRevision):
    pass


class StoredTimelineQuery(TimelineQuery, AtRevision):
    pass


class VariantQuery(StoredImageQuery):
    since: str | None = None
    """Send a still, and only the part that differs from the answer that had this `Compositor-Picture`."""


def with_variant(query: Q, body: Body) -> tuple[Q, Overrides, Parts]:
    """The body's values join the query's."""
    fields, parts = body.fields("variant")
    variant = validated(Variant, fields)
    return query.model_copy(update={"data": variant.data_over(query.data)}), variant.overrides, parts


@router.get(
    "/image",
    response_class=Response,
    responses=IMAGE_RESPONSES | {304: {"description": "Unchanged"}},
    openapi_extra=CONDITIONAL,
)
def get_image(
    request: Request, service: TheService, scene_id: str, query: InQuery[StoredImageQuery]
) -> Response:
    """Draw it. The ETag covers the revision and the query."""
    stored = service.scenes.get(scene_id, query.revision)
    headers = picture_headers(stored.revision, query.model_dump_json(exclude_unset=True))
    if unchanged := unchanged_reply(request, headers):
        return unchanged
    profile = query.checked_profile(service)
    return tagged_reply(request, service.scenes.rendition(stored, query), query, profile, headers)


@router.post(
    "/image",
    response_class=Response,
    responses=IMAGE_RESPONSES,
    openapi_extra=json_body(Variant, {"overrides": {"sun": {"fill": "tomato", "y": 120}}}, "variant"),
)
@delegated
def get_variant(service: TheService, scene_id: str, query: InQuery[VariantQuery], body: JsonBody) -> Response:
    """Draw it with some fields changed, and store nothing."""
    stored = service.scenes.get(scene_id, query.revision)
    query, overrides, parts = with_variant(query.model_copy(update={"findings": query.since is None}), body)
    profile = query.checked_profile(service, parts)
    rendition = service.scenes.rendition(stored, query, overrides, parts)
    headers = {REVISION: str(stored.revision)}
    if query.since is None:
        return image_reply(rendition, query, profile, headers)
    part, more = delta(rendition.still(), query.since)
    with stage("encode"):
        data = part.encode(query.format, query.quality, profile)
    return Response(data, 200, headers | more, MEDIA_TYPES[query.format])


@router.get("/layout", response_model=Layout)
@Rules(lane="quick")
def get_layout(service: TheService, scene_id: str, query: InQuery[StoredLayoutQuery]) -> Response:
    """Give each layer's corners on the canvas, and its number in the id map."""
    return json_reply(service.scenes.layout(scene_id, query.revision, query))


@router.get("/data-schema", response_model=dict[str, Any])
@Rules(lane="quick")
def get_data_schema(service: TheService, scene_id: str, query: InQuery[AtRevision]) -> Response:
    """Give the JSON Schema of the `data` that it takes."""
    schema = data_schema(service.scenes.get(scene_id, query.revision).scene)
    return Response(json.dumps(schema), media_type="application/json")


@router.get("/timeline", response_model=Timeline)
@Rules(lane="quick")
def get_timeline(service: TheService, scene_id: str, query: InQuery[StoredTimelineQuery]) -> Response:
    """Give the moments of its animation's frames."""
    stored = service.scenes.get(scene_id, query.revision)
    return json_reply(service.scenes.rendition(stored, query.view).timeline())
