"""Stored scenes, whole."""

from typing import Annotated

from compositor.api.bodies import SceneBody
from compositor.api.openapi import SCENE_BODY
from compositor.api.parameters import IfMatch, TheService
from compositor.api.replies import CreatedScene, SavedScene, json_reply, scene_reply
from fastapi import APIRouter, Query, Response

from compositor.sdk.records import ScenePage

router = APIRouter(prefix="/v1/scenes", tags=["Scenes"])


@router.post("", status_code=201, response_model=CreatedScene, openapi_extra=SCENE_BODY)
def create_scene(service: TheService, body: SceneBody, approximate: bool = False) -> Response:
    """Store a scene and the files that it uses. Images sent with no scene are stacked.

    A PSD, PSB, OpenRaster file or scene zip is imported. `approximate` lets it use what is not drawn.
    """
    scene, parts, unsupported = body.imported(approximate)
    stored = service.scenes.create(scene, parts)
    more = {} if unsupported is None else {"unsupported": [each._asdict() for each in unsupported]}
    return scene_reply(stored, 201, f"/v1/scenes/{stored.id}", **more)


@router.get("", response_model=ScenePage)
def list_scenes(
    service: TheService, cursor: str | None = None, limit: Annotated[int, Query(ge=1, le=1000)] = 50
) -> Response:
    """The newest first. Pass a page's `next` as `cursor` for the one after it."""
    return json_reply(service.scenes.page(cursor, limit))


@router.get("/{scene_id}", response_model=SavedScene)
def get_scene(service: TheService, scene_id: str) -> Response:
    """The latest revision, which is also the ETag."""
    return scene_reply(service.scenes.get(scene_id))


@router.put("/{scene_id}", response_model=SavedScene, openapi_extra=SCENE_BODY)
def replace_scene(service: TheService, scene_id: str, expected: IfMatch, body: SceneBody) -> Response:
    """Store another scene under the same id."""
    scene, parts = body.scene()
    return scene_reply(service.scenes.replace(scene_id, scene, expected, parts))


@router.delete("/{scene_id}", status_code=204)
def delete_scene(service: TheService, scene_id: str, expected: IfMatch) -> None:
    """Its assets stay."""
    service.scenes.delete(scene_id, expected)
