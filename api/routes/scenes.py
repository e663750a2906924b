"""Stored scenes, whole."""

from typing import Annotated

from compositor.api.bodies import JsonBody, SceneBody
from compositor.api.events import EVENT_RESPONSES, Event
from compositor.api.openapi import SCENE_BODY, json_body
from compositor.api.parameters import IfMatch, InQuery, TheService
from compositor.api.replies import CreatedScene, SavedScene, json_reply, scene_reply
from compositor.api.rules import Rules
from fastapi import APIRouter, Header, Query, Request, Response

from compositor.messages.queries import AtRevision
from compositor.messages.records import Naming, Record, Restore, RevisionList, ScenePage

router = APIRouter(prefix="/v1/scenes", tags=["Scenes"])


class Latest(Record):
    revision: int
    name: str | None


@router.post("", status_code=201, response_model=CreatedScene, openapi_extra=SCENE_BODY)
def create_scene(
    service: TheService, body: SceneBody, name: str | None = None, approximate: bool = False
) -> Response:
    """Store a scene and the files that it uses. Images sent with no scene are stacked.

    A PSD, PSB, OpenRaster file or scene zip is imported. `approximate` lets it use what is not drawn.
    """
    scene, parts, unsupported = body.imported(approximate)
    stored = service.scenes.create(scene, name, parts)
    more = {} if unsupported is None else {"unsupported": [each._asdict() for each in unsupported]}
    return scene_reply(stored, 201, f"/v1/scenes/{stored.id}", **more)


@router.get("", response_model=ScenePage)
@Rules(lane="quick")
def list_scenes(
    service: TheService,
    search: str | None = None,
    cursor: str | None = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
) -> Response:
    """The newest first. Pass a page's `next` as `cursor` for the one after it.

    With `search`, only the scenes whose name holds all its words, in any letter case.
    """
    return json_reply(service.scenes.page(cursor, limit, search))


@router.get("/{scene_id}", response_model=SavedScene)
@Rules(lane="quick")
def get_scene(service: TheService, scene_id: str, query: InQuery[AtRevision]) -> Response:
    """By default its latest revision. The revision is also the ETag."""
    return scene_reply(service.scenes.get(scene_id, query.revision))


@router.patch("/{scene_id}", response_model=SavedScene, openapi_extra=json_body(Naming, {"name": "Seaside"}))
@Rules(lane="quick")
def rename_scene(service: TheService, scene_id: str, expected: IfMatch, body: JsonBody) -> Response:
    """The name is no part of the scene, so this makes no revision."""
    return scene_reply(service.scenes.rename(scene_id, body.model(Naming).name, expected))


@router.get("/{scene_id}/revisions", response_model=RevisionList)
@Rules(lane="quick")
def list_revisions(service: TheService, scene_id: str) -> Response:
    """The latest ones, and those that links draw."""
    return json_reply(RevisionList(revisions=service.scenes.revisions(scene_id)))


@router.get("/{scene_id}/events", response_class=Response, responses=EVENT_RESPONSES)
@Rules(lane=None)
async def watch_scene(service: TheService, request: Request, scene_id: str) -> Response:
    """A `revision` event with its `revision` and `name`, at once and whenever either changes."""

    def latest() -> Event:
        revision, name = service.storage.open().scenes.latest(scene_id)
        return Event("revision", Latest(revision=revision, name=name))

    reply: Response = await request.app.state.events.reply(request, latest)
    return reply


@router.post(
    "/{scene_id}/restore", response_model=SavedScene, openapi_extra=json_body(Restore, {"revision": 1})
)
def restore_revision(service: TheService, scene_id: str, expected: IfMatch, body: JsonBody) -> Response:
    """Store an earlier revision again, as a new one."""
    return scene_reply(service.scenes.restore(scene_id, body.model(Restore).revision, expected))


@router.put("/{scene_id}", response_model=SavedScene, openapi_extra=SCENE_BODY)
def replace_scene(
    service: TheService,
    scene_id: str,
    expected: IfMatch,
    body: SceneBody,
    idempotency_key: Annotated[str | None, Header(max_length=255)] = None,
) -> Response:
    """Store another scene under the same id.

    A repeat with the same `If-Match` and `Idempotency-Key` gets the revision that the first try stored.
    """
    scene, parts = body.scene()
    return scene_reply(service.scenes.replace(scene_id, scene, expected, parts, idempotency_key))


@router.delete("/{scene_id}", status_code=204)
@Rules(lane="quick")
def delete_scene(service: TheService, scene_id: str, expected: IfMatch) -> None:
    """Its history goes and its links end. Its assets stay."""
    service.scenes.delete(scene_id, expected)
