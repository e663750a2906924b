"""Calls that take a whole scene and store nothing."""

from compositor.api.bodies import SceneBody
from compositor.api.openapi import IMAGE_RESPONSES, SCENE_BODY
from compositor.api.parameters import Image, Point, TheService
from compositor.api.replies import image_reply, json_reply
from fastapi import APIRouter, Response

from compositor.sdk.queries import Layout, Pick

router = APIRouter(prefix="/v1", tags=["One call"])


@router.post("/composite", response_class=Response, responses=IMAGE_RESPONSES, openapi_extra=SCENE_BODY)
def composite(service: TheService, options: Image, body: SceneBody) -> Response:
    """Draw a scene. Files sent with no scene are stacked, the first at the back."""
    scene, parts = body.scene()
    return image_reply(service.render(scene, options.view(), parts), options)


@router.post("/pick", response_model=Pick, openapi_extra=SCENE_BODY)
def pick(service: TheService, point: Point, body: SceneBody) -> Response:
    """Say which layer is seen at a point."""
    scene, parts = body.scene()
    return json_reply(service.pick(scene, point, parts))


@router.post("/layout", response_model=Layout, openapi_extra=SCENE_BODY)
def layout(service: TheService, body: SceneBody) -> Response:
    """Give each layer's corners on the canvas, and its number in the id map."""
    return json_reply(service.layout(*body.scene()))
