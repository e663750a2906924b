"""A scene as a file to take away."""

from typing import Any

from compositor.api.bodies import SceneBody
from compositor.api.helpers.delegation import delegated
from compositor.api.openapi import SCENE_BODY
from compositor.api.parameters import InQuery, TheService
from fastapi import APIRouter, Response

from compositor.messages.queries import AtRevision, ExportQuery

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


class StoredExportQuery(ExportQuery, AtRevision):
    pass


@router.post("/export", response_class=Response, responses=_RESPONSES, openapi_extra=SCENE_BODY)
@delegated
def export(service: TheService, query: InQuery[ExportQuery], body: SceneBody) -> Response:
    """Turn a scene into OpenRaster, or into a zip with its files, and store nothing."""
    scene, parts = body.scene()
    return _download(service.export(scene, query, parts), "scene", query)


@router.get("/scenes/{scene_id}/export", response_class=Response, responses=_RESPONSES)
def get_export(service: TheService, scene_id: str, query: InQuery[StoredExportQuery]) -> Response:
    """The scene as OpenRaster, or as a zip with its files."""
    data = service.scenes.export(scene_id, query.revision, query)
    return _download(data, scene_id, query)


def _download(data: bytes, name: str, query: ExportQuery) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}.{query.format}"'}
    return Response(data, 200, headers | {"Cache-Control": "no-cache"}, _MEDIA_TYPES[query.format])
