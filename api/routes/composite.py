"""Calls that take a whole scene and store nothing."""

from compositor.api.bodies import SceneBody
from compositor.api.helpers.delegation import delegated
from compositor.api.openapi import IMAGE_RESPONSES, SCENE_BODY
from compositor.api.parameters import ImageQuery, InQuery, TheService
from compositor.api.replies import image_reply, json_reply
from compositor.api.rules import Rules
from fastapi import APIRouter, Response

from compositor.messages.queries import Layout, LayoutQuery, Pick, PickQuery, Timeline, TimelineQuery

router = APIRouter(prefix="/v1", tags=["One call"])


@router.post("/composite", response_class=Response, responses=IMAGE_RESPONSES, openapi_extra=SCENE_BODY)
@delegated
def composite(service: TheService, query: InQuery[ImageQuery], body: SceneBody) -> Response:
    """Draw a scene. Files sent with no scene are stacked, the first at the back."""
    scene, parts = body.scene(besides=query.profile)
    profile = query.checked_profile(service, parts)
    return image_reply(service.rendition(scene, query, parts), query, profile)


@router.post("/pick", response_model=Pick, openapi_extra=SCENE_BODY)
@Rules(lane="quick")
@delegated
def pick(service: TheService, query: InQuery[PickQuery], body: SceneBody) -> Response:
    """Say which layer is seen at a point."""
    scene, parts = body.scene()
    return json_reply(service.pick(scene, query, parts))


@router.post("/layout", response_model=Layout, openapi_extra=SCENE_BODY)
@Rules(lane="quick")
@delegated
def layout(service: TheService, query: InQuery[LayoutQuery], body: SceneBody) -> Response:
    """Give each layer's corners on the canvas, and its number in the id map."""
    scene, parts = body.scene()
    return json_reply(service.layout(scene, query, parts))


@router.post("/timeline", response_model=Timeline, openapi_extra=SCENE_BODY)
@Rules(lane="quick")
@delegated
def timeline(service: TheService, query: InQuery[TimelineQuery], body: SceneBody) -> Response:
    """Give the moments of its animation's frames."""
    scene, parts = body.scene()
    return json_reply(service.rendition(scene, query.view, parts).timeline())
