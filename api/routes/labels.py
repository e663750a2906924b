"""Masks and boxes of a scene's labelled layers."""

from typing import Any

from compositor.api.bodies import SceneBody
from compositor.api.openapi import SCENE_BODY
from compositor.api.parameters import InQuery, TheService, WindowOptions
from fastapi import APIRouter, Response
from pydantic import NonNegativeInt

from compositor.labels import Labels
from compositor.labels.formats import LabelFormat, export
from compositor.messages.queries import AtRevision, LabelQuery, Threshold

router = APIRouter(prefix="/v1", tags=["Labels"])

_MEDIA_TYPES = {"coco": "application/json", "yolo": "text/plain", "yolo-seg": "text/plain"}
_RESPONSES: dict[int | str, dict[str, Any]] = {
    200: {
        "description": "A COCO data set of one image, or YOLO's lines",
        "content": {"application/json": {"schema": {"type": "object"}}, "text/plain": {}},
    }
}


class LabelOptions(WindowOptions):
    format: LabelFormat = "coco"
    classes: str | None = None
    """The classes in order, with commas between. By default those in the picture, sorted."""
    file_name: str = "image.png"
    """What COCO calls the picture."""
    threshold: Threshold = 0.5
    """The least coverage × opacity that counts."""
    min_area: NonNegativeInt = 1
    """Objects that show fewer pixels are left out."""

    def reply(self, labels: Labels) -> Response:
        classes = None if self.classes is None else self.classes.split(",")
        data = export(labels, self.format, classes, self.file_name)
        return Response(data, media_type=_MEDIA_TYPES[self.format])


class StoredLabelOptions(LabelOptions, AtRevision):
    pass


@router.post("/labels", response_class=Response, responses=_RESPONSES, openapi_extra=SCENE_BODY)
def labels(service: TheService, options: InQuery[LabelOptions], body: SceneBody) -> Response:
    """Give each labelled layer's masks, boxes and visible fraction, and store nothing."""
    scene, parts = body.scene()
    return options.reply(service.labels(scene, options.query(LabelQuery), parts))


@router.get("/scenes/{scene_id}/labels", response_class=Response, responses=_RESPONSES)
def get_labels(service: TheService, scene_id: str, options: InQuery[StoredLabelOptions]) -> Response:
    """Give each labelled layer's masks, boxes and visible fraction."""
    return options.reply(service.scenes.labels(scene_id, options.revision, options.query(LabelQuery)))
