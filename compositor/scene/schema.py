"""The JSON Schema of a scene, with the rules between a layer's fields that a schema can state."""

from typing import Any

from pydantic.json_schema import models_json_schema

from compositor.scene.checks import CONTENT, ONLY_FOR
from compositor.scene.document import Scene

Schema = dict[str, Any]


def _has(field: str) -> Schema:
    return {"required": [field], "properties": {field: {"not": {"type": "null"}}}}


ONE_CONTENT = {
    "if": {"anyOf": list(map(_has, CONTENT))},
    "then": {"oneOf": list(map(_has, CONTENT))},
    "else": _has("adjust"),
}
"""For a layer. Generators of clients pass over a condition, and would stumble on a bare `oneOf`."""


def scene_schema() -> Schema:
    references, definitions = models_json_schema([(Scene, "validation")])
    layer = definitions["$defs"]["Layer"]

    def unless_default(field: str, *others: Schema) -> Schema:
        return {"anyOf": [{"properties": {field: {"const": layer["properties"][field]["default"]}}}, *others]}

    rules = {field: list(map(_has, sorted(kinds))) for fields, kinds, _ in ONLY_FOR for field in fields}
    rules["keypoints"] = [_has("label")]
    rules["radius"] = [{"properties": {"shape": {"const": "rect"}}}]
    layer |= ONE_CONTENT | {
        "dependentSchemas": {field: unless_default(field, *rules[field]) for field in rules}
    }
    return references[Scene, "validation"] | definitions
