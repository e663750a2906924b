"""Edits to a stored scene's layers."""

from urllib.parse import quote

from compositor.api.bodies import JsonBody
from compositor.api.openapi import json_body
from compositor.api.parameters import IfMatch, LayerName, TheService
from compositor.api.replies import AddedLayer, SavedScene, json_reply, revision_headers, scene_reply
from compositor.api.rules import Rules
from fastapi import APIRouter, Response

from compositor.messages.queries import PickQuery
from compositor.messages.records import Raised
from compositor.scene.order import Move
from compositor.scene.values import Model

router = APIRouter(prefix="/v1/scenes/{scene_id}", tags=["Layers"])

_BOAT = {"id": "boat", "fill": "crimson", "x": 80, "y": 160, "width": 90, "height": 24}


class Order(Model):
    to: Move


@router.post(
    "/layers", status_code=201, response_model=AddedLayer, openapi_extra=json_body("Layer", _BOAT, "layer")
)
@Rules(lane="quick")
def add_layer(
    service: TheService, scene_id: str, expected: IfMatch, body: JsonBody, parent: str | None = None
) -> Response:
    """Add a layer to the scene, or to the group `parent`. With no depth it goes in front of its siblings."""
    fields, parts = body.fields("layer")
    stored, layer_id = service.scenes.add_layer(scene_id, fields, parent, expected, parts)
    return scene_reply(stored, 201, f"/v1/scenes/{stored.id}/layers/{quote(layer_id)}", layer=layer_id)


@router.patch(
    "/layers/{layer_id}", response_model=SavedScene, openapi_extra=json_body("LayerPatch", {"y": 40}, "layer")
)
@Rules(lane="quick")
def update_layer(
    service: TheService, scene_id: str, layer_id: LayerName, expected: IfMatch, body: JsonBody
) -> Response:
    """Apply a JSON merge patch."""
    patch, parts = body.fields("layer")
    return scene_reply(service.scenes.update_layer(scene_id, layer_id, patch, expected, parts))


@router.delete("/layers/{layer_id}", response_model=SavedScene)
@Rules(lane="quick")
def remove_layer(service: TheService, scene_id: str, layer_id: LayerName, expected: IfMatch) -> Response:
    """Remove a layer, or a group with its children."""
    return scene_reply(service.scenes.remove_layer(scene_id, layer_id, expected))


@router.post(
    "/layers/{layer_id}/order", response_model=SavedScene, openapi_extra=json_body(Order, {"to": "front"})
)
@Rules(lane="quick")
def move_layer(
    service: TheService, scene_id: str, layer_id: LayerName, expected: IfMatch, body: JsonBody
) -> Response:
    """Refused with 409 where the layer's depth varies or its order is listed."""
    return scene_reply(service.scenes.move_layer(scene_id, layer_id, body.model(Order).to, expected))


@router.post(
    "/pick-to-front", response_model=Raised, openapi_extra=json_body(PickQuery, {"x": 330, "y": 120})
)
@Rules(lane="quick")
def pick_to_front(service: TheService, scene_id: str, expected: IfMatch, body: JsonBody) -> Response:
    """Bring the layer that is seen at a point to the front, in one step."""
    raised = service.scenes.pick_to_front(scene_id, body.model(PickQuery), expected)
    return json_reply(raised, headers=revision_headers(raised.revision))
