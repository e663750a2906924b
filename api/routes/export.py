"""A scene as a file to take away."""

from typing import Any

from compositor.api.bodies import SceneBody
from compositor.api.openapi import SCENE_BODY
from compositor.api.parameters import CanvasOptions, InQuery, TheService
from fastapi import APIRouter, Response

from compositor.messages.queries import AtRevision, ExportFormat, ExportQuery

router = APIRouter(prefix="/v1", tags=["Export"])

_MEDIA_TYPES = {"ora": "image/openraster", "zip": "application/zip"}
_RESPONSES: dict[int | str, dict[str, Any]] = {
    200: {
        "description": "The file",
        "content": {
            kind: {"schema": {"type": "string", "format": "binary"}} for kind in _MEDIA_TYPES.values()
        },
    }
}


class ExportOptions(CanvasOptions):
    format: ExportFormat
    """OpenRaster, or a zip of the scene and its files."""


class StoredExportOptions(ExportOptions, AtRevision):
    pass


@router.post("/export", response_class=Response, responses=_RESPONSES, openapi_extra=SCENE_BODY)
def export(service: TheService, options: InQuery[ExportOptions], body: SceneBody) -> Response:
    """Turn a scene into OpenRaster, or into a zip with its files, and store nothing."""
    scene, parts = body.scene()
    return _download(service.export(scene, options.query(ExportQuery), parts), "scene", options)


@router.get("/scenes/{scene_id}/export", response_class=Response, responses=_RESPONSES)
def get_export(service: TheService, scene_id: str, options: InQuery[StoredExportOptions]) -> Response:
    """The scene as OpenRaster, or as a zip with its files."""
    data = service.scenes.export(scene_id, options.revision, options.query(ExportQuery))
    return _download(data, scene_id, options)


def _download(data: bytes, name: str, options: ExportOptions) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}.{options.format}"'}
    return Response(data, 200, headers | {"Cache-Control": "no-cache"}, _MEDIA_TYPES[options.format])
