"""Calls that take a whole scene and store nothing."""

from compositor.api.bodies import SceneBody
from compositor.api.openapi import IMAGE_RESPONSES, SCENE_BODY
from compositor.api.parameters import (
    FrameOptions,
    ImageOptions,
    InQuery,
    LayoutOptions,
    PickOptions,
    TheService,
)
from compositor.api.replies import image_reply, json_reply
from fastapi import APIRouter, Response

from compositor.messages.queries import Layout, LayoutQuery, Pick, PickQuery, Timeline, View

router = APIRouter(prefix="/v1", tags=["One call"])


@router.post("/composite", response_class=Response, responses=IMAGE_RESPONSES, openapi_extra=SCENE_BODY)
def composite(service: TheService, options: InQuery[ImageOptions], body: SceneBody) -> Response:
    """Draw a scene. Files sent with no scene are stacked, the first at the back."""
    scene, parts = body.scene(besides=options.profile)
    profile = options.read_profile(service, parts)
    return image_reply(service.rendition(scene, options.view(), parts), options, profile)


@router.post("/pick", response_model=Pick, openapi_extra=SCENE_BODY)
def pick(service: TheService, options: InQuery[PickOptions], body: SceneBody) -> Response:
    """Say which layer is seen at a point."""
    scene, parts = body.scene()
    return json_reply(service.pick(scene, options.query(PickQuery), parts))


@router.post("/layout", response_model=Layout, openapi_extra=SCENE_BODY)
def layout(service: TheService, options: InQuery[LayoutOptions], body: SceneBody) -> Response:
    """Give each layer's corners on the canvas, and its number in the id map."""
    scene, parts = body.scene()
    return json_reply(service.layout(scene, options.query(LayoutQuery), parts))


@router.post("/timeline", response_model=Timeline, openapi_extra=SCENE_BODY)
def timeline(service: TheService, options: InQuery[FrameOptions], body: SceneBody) -> Response:
    """Give the moments of its animation's frames."""
    scene, parts = body.scene()
    return json_reply(service.rendition(scene, options.query(View), parts).timeline())
