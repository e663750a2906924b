"""Masks and boxes of a scene's labelled layers."""

from typing import Any

from compositor.api.bodies import SceneBody
from compositor.api.helpers.delegation import delegated
from compositor.api.openapi import SCENE_BODY
from compositor.api.parameters import InQuery, TheService
from fastapi import APIRouter, Response

from compositor.labels import Labels
from compositor.labels.formats import LabelFormat, export, is_yolo
from compositor.messages.queries import AtRevision, LabelQuery

router = APIRouter(prefix="/v1", tags=["Labels"])

_RESPONSES: dict[int | str, dict[str, Any]] = {
    200: {
        "description": "A COCO data set of one image, or YOLO's lines",
        "content": {"application/json": {"schema": {"type": "object"}}, "text/plain": {}},
    }
}


class LabelFileQuery(LabelQuery):
    format: LabelFormat = "coco"
    classes: str | None = None
    """The classes in order, with commas between. By default those in the picture, sorted."""
    keypoint_names: str | None = None
    """The keypoints in order, with commas between. By default as they are written in the scene."""
    depth: bool = False
    """Give COCO's image a `depth`: little-endian float32 from the top left, compressed by zlib, in base64."""
    file_name: str = "image.png"
    """What COCO calls the picture."""

    def reply(self, labels: Labels) -> Response:
        classes, names = (
            None if each is None else each.split(",") for each in (self.classes, self.keypoint_names)
        )
        data = export(labels, self.format, classes, self.file_name, names, self.depth)
        return Response(data, media_type="text/plain" if is_yolo(self.format) else "application/json")


class StoredLabelFileQuery(LabelFileQuery, AtRevision):
    pass


@router.post("/labels", response_class=Response, responses=_RESPONSES, openapi_extra=SCENE_BODY)
@delegated
def labels(service: TheService, query: InQuery[LabelFileQuery], body: SceneBody) -> Response:
    """Give each labelled layer's masks, boxes and visible fraction, and store nothing."""
    scene, parts = body.scene()
    return query.reply(service.labels(scene, query, parts))


@router.get("/scenes/{scene_id}/labels", response_class=Response, responses=_RESPONSES)
def get_labels(service: TheService, scene_id: str, query: InQuery[StoredLabelFileQuery]) -> Response:
    """Give each labelled layer's masks, boxes and visible fraction."""
    return query.reply(service.scenes.labels(scene_id, query.revision, query))
