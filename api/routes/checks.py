"""What looks wrong in a scene's picture."""

from compositor.api.bodies import JsonBody, SceneBody
from compositor.api.helpers.delegation import delegated
from compositor.api.openapi import SCENE_BODY, json_body
from compositor.api.parameters import InQuery, TheService
from compositor.api.routes.pictures import StoredLayoutQuery, with_variant
from fastapi import APIRouter, Response
from pydantic_core import to_json

from compositor.messages.findings import Finding
from compositor.messages.queries import LayoutQuery, Variant

router = APIRouter(prefix="/v1", tags=["Checks"])


@router.post("/check", response_model=list[Finding], openapi_extra=SCENE_BODY)
@delegated
def check(service: TheService, query: InQuery[LayoutQuery], body: SceneBody) -> Response:
    """List what looks wrong, such as a text that is cut short, covered or hard to read."""
    scene, parts = body.scene()
    return Response(to_json(service.findings(scene, query, parts)), media_type="application/json")


@router.post(
    "/scenes/{scene_id}/check",
    response_model=list[Finding],
    openapi_extra=json_body(Variant, {"overrides": {"sun": {"y": 400}}}, "variant"),
)
@delegated
def check_variant(
    service: TheService, scene_id: str, query: InQuery[StoredLayoutQuery], body: JsonBody
) -> Response:
    """The same for a stored scene, or for a variant of it."""
    query, overrides, parts = with_variant(query, body)
    found = service.scenes.findings(scene_id, query.revision, query, overrides, parts)
    return Response(to_json(found), media_type="application/json")
