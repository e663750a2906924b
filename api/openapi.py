"""Describes the bodies that routes read and write themselves. The tests run every example."""

from typing import Any

from pydantic import BaseModel

from compositor.encode.formats import MEDIA_TYPES

_FILE = {"type": "string", "format": "binary"}
_SCENE = {
    "width": 480,
    "height": 270,
    "background": "#cfe8ff",
    "layers": [
        {"id": "sun", "fill": "gold", "shape": "ellipse", "x": 260, "y": 80, "width": 140, "height": 140},
        {"id": "sea", "fill": "#1b6ca8", "y": 170, "width": 480, "height": 100, "depth": 0.4},
    ],
}  # fmt: skip
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="64" height="64"><circle cx="32" cy="32" r="30"/></svg>'


BODIES: list[type[BaseModel]] = []
"""The models that `json_body` has been given, which the document's components need."""


def reference(name: str) -> dict[str, Any]:
    return {"$ref": f"#/components/schemas/{name}"}


def json_body(model: str | type[BaseModel], example: object, part: str | None = None) -> dict[str, Any]:
    """`model` may be a component's name. With `part`, it may also come as that part, beside files."""
    if not isinstance(model, str):
        BODIES.append(model)
    described = reference(model if isinstance(model, str) else model.__name__)
    content: dict[str, Any] = {"application/json": {"schema": described, "example": example}}
    if part is not None:
        properties = {
            part: {"type": "string", "description": "The JSON. It names files by their file names."},
            "files": {"type": "array", "items": _FILE},
        }
        content["multipart/form-data"] = {
            "schema": {"type": "object", "properties": properties, "required": ["files"]}
        }
    return {"requestBody": {"required": True, "content": content}}


def query_parameters(model: type[BaseModel]) -> list[dict[str, Any]]:
    """A query string holds no lists, so `size`, `region` and `data` go there as text."""
    schema, parameters = model.model_json_schema(), []
    for name, field in schema["properties"].items():
        kinds = [
            kind for kind in field.pop("anyOf", [{}]) if kind.get("type") not in ("array", "object", "null")
        ]
        notes = {"required": name in schema.get("required", ()), "description": field.pop("description", "")}
        given = {key: value for key, value in (field | kinds[0]).items() if value is not None}
        parameters.append({"in": "query", "name": name, **notes, "schema": given})
    return parameters


SCENE_BODY = json_body("Scene", _SCENE, "scene")
SCENE_BODY["requestBody"]["content"]["application/octet-stream"] = {"schema": _FILE}  # A layered file.
FILE_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": _FILE}, "image/svg+xml": {"example": SVG}},
    }
}
TABLE_BODY = {
    "requestBody": {
        "required": True,
        "content": {
            "application/octet-stream": {"schema": _FILE},
            "text/csv": {"example": "file,sun.fill\ndusk,red\n"},
        },
    }
}
ZIP_CONTENT = {"application/zip": {"schema": _FILE}}
CONDITIONAL = {"parameters": [{"in": "header", "name": "if-none-match", "schema": {"type": "string"}}]}
IMAGE_RESPONSES: dict[int | str, dict[str, Any]] = {
    200: {"description": "The picture", "content": {kind: {"schema": _FILE} for kind in MEDIA_TYPES.values()}}
}
