"""The scene's fields in Markdown, from the models."""

import json
import re
from functools import cache
from typing import get_args

from compositor.scene.document import Scene
from compositor.scene.schema import Schema
from compositor.scene.units import SHARE_UNITS
from compositor.scene.values import Mode

# Limits this large only keep the arithmetic finite.
_FAR = 10_000


@cache
def models() -> dict[str, Schema]:
    """By name, each after the first one that has it in a field."""
    schema = Scene.model_json_schema()
    every = {"Scene": schema, **schema["$defs"]}
    names = ["Scene"]
    for name in names:
        names += [
            new
            for new in dict.fromkeys(re.findall(r"\$defs/(\w+)", json.dumps(every[name]["properties"])))
            if new not in names
        ]
    return {name: every[name] for name in names}


def section(name: str, model: Schema) -> str:
    rows = [
        f"| `{field}` | {kind(schema)} | {default(schema, field in model.get('required', ()))} | {meaning(schema)} |"
        for field, schema in model["properties"].items()
    ]
    about = [meaning(model), ""] if "description" in model else []
    return "\n".join(
        ["", f"## {name}", "", *about, "| Field | Type | Default | Meaning |", "|---|---|---|---|", *rows, ""]
    )


def meaning(schema: Schema) -> str:
    return " ".join(schema.get("description", "").split()).replace("|", r"\|")


def default(schema: Schema, required: bool) -> str:
    if required:
        return "required"
    value = schema.get("default")
    return (
        ""
        if value is None
        else f"`{value}`"
        if isinstance(value, str)
        else f"`{json.dumps(value).removesuffix('.0')}`"
    )


def kind(schema: Schema) -> str:
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        return f"[{name}](#{name.lower()})"
    if "anyOf" in schema:
        return " or ".join(
            dict.fromkeys(kind(each) for each in schema["anyOf"] if each.get("type") != "null")
        )
    if set(schema.get("enum", ())) >= set(get_args(Mode)):
        return "[blend mode](effects.md#blend-modes)" + " of CSS or Photoshop" * ("xor" not in schema["enum"])
    if "enum" in schema or "const" in schema:
        return ", ".join(f"`{value}`" for value in schema.get("enum") or [schema["const"]])
    if "prefixItems" in schema:
        return _row(schema["prefixItems"])
    match schema.get("type"):
        case "array":
            most, items = schema.get("maxItems"), kind(schema["items"])
            return f"list{f' (up to {most:,})' if most else ''} of " + (
                f"({items})" if " or " in items else items
            )
        case "number" | "integer":
            return _number(schema)
        case "string" if schema.get("pattern", "").endswith("%$"):
            return "percentage"
        case "string" if schema.get("pattern", "").endswith(SHARE_UNITS):
            return "share"
        case "string":
            return {"color": "colour", "asset": "file"}.get(schema.get("format", ""), "string")
        case "object" if isinstance(values := schema.get("additionalProperties"), dict):
            return f"object, each value a {kind(values)}"
    return str(schema.get("type", "any"))


def _row(schemas: list[Schema]) -> str:
    """A list of a fixed length."""
    items = list(map(kind, schemas))
    if len(set(items)) > 1:
        return f"[{', '.join(items)}]"
    if "anyOf" in schemas[0]:
        return f"[{len(items)} of those]"
    if schemas[0].get("type") != "number":
        return f"[{len(items)} lists, each {items[0]}]"
    limits = items[0].removeprefix("number") if items[0].startswith("number") else f", {items[0]}"
    return f"[{len(items)} numbers{limits}]"


def _number(schema: Schema) -> str:
    signs = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}
    limits = {name: schema[name] for name in signs if abs(schema.get(name, _FAR)) < _FAR}
    if limits.keys() == {"minimum", "maximum"}:
        return (
            "integer, " if schema["type"] == "integer" else ""
        ) + f"{limits['minimum']:g} to {limits['maximum']:g}"
    bounds = " and".join(f" {signs[name]} {limit:g}" for name, limit in limits.items())
    return f"{schema['type']}{bounds}"
