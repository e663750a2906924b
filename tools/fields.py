"""Writes docs/fields.md from the scene's schema: python -m tools.fields"""

import json
import re
from pathlib import Path
from typing import get_args

from compositor import Scene
from compositor.scene.units import SHARE_UNITS
from compositor.scene.values import Mode

PAGE = Path(__file__).parents[1] / "docs" / "fields.md"
OPENING = """# Fields

To look up a field's type and default, start at [Scene](#scene) or [Layer](#layer) and follow the links.
[Scenes](scenes.md), [Layout](layout.md), [Text](text.md) and [Effects](effects.md) show how the fields work together.
A running service serves them as JSON Schema, at `/schema.json`.

| Where a type says | Write |
|---|---|
| colour | A CSS colour: `"teal"`, `"#0006"`. |
| file | A path, an asset id or a URL: see [Naming a file](scenes.md#naming-a-file). |
| percentage | A string such as `"50%"`: see [Percentages](layout.md#percentages). |
| share | A string such as `"5vw"`: see [Shares of the canvas](layout.md#shares-of-the-canvas). |
| 0 to 1 | A number in that range, including both ends. |
| [2 numbers, 0 to 1] | A list of exactly that many, each in that range: `[0.5, 1]`. |
| A link, such as [Shadow](#shadow) | An object with those fields: `{"y": 8, "blur": 12}`. |

<!-- Written from the models by: python -m tools.fields -->
"""
# Limits this large only keep the arithmetic finite.
FAR = 10_000


def page():
    schema = Scene.model_json_schema()
    models = {"Scene": schema, **schema["$defs"]}
    names = ["Scene"]
    for name in names:
        names += [
            new
            for new in dict.fromkeys(re.findall(r"\$defs/(\w+)", json.dumps(models[name]["properties"])))
            if new not in names
        ]
    return OPENING + "".join(section(name, models[name]) for name in names)


def section(name, model):
    rows = [
        f"| `{field}` | {kind(schema)} | {default(schema, field in model.get('required', ()))} | {meaning(schema)} |"
        for field, schema in model["properties"].items()
    ]
    about = [meaning(model), ""] if "description" in model else []
    return "\n".join(
        ["", f"## {name}", "", *about, "| Field | Type | Default | Meaning |", "|---|---|---|---|", *rows, ""]
    )


def meaning(schema):
    return " ".join(schema.get("description", "").split()).replace("|", r"\|")


def default(schema, required):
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


def kind(schema):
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
        return row(schema["prefixItems"])
    match schema.get("type"):
        case "array":
            most, items = schema.get("maxItems"), kind(schema["items"])
            return f"list{f' (up to {most:,})' if most else ''} of " + (
                f"({items})" if " or " in items else items
            )
        case "number" | "integer":
            return number(schema)
        case "string" if schema.get("pattern", "").endswith("%$"):
            return "percentage"
        case "string" if schema.get("pattern", "").endswith(SHARE_UNITS):
            return "share"
        case "string":
            return {"color": "colour", "asset": "file"}.get(schema.get("format"), "string")
        case "object" if isinstance(values := schema.get("additionalProperties"), dict):
            return f"object, each value a {kind(values)}"
    return schema.get("type", "any")


def row(schemas):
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


def number(schema):
    signs = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}
    limits = {name: schema[name] for name in signs if abs(schema.get(name, FAR)) < FAR}
    if limits.keys() == {"minimum", "maximum"}:
        return "integer, " * (schema["type"] == "integer") + f"{limits['minimum']:g} to {limits['maximum']:g}"
    bounds = " and".join(f" {signs[name]} {limit:g}" for name, limit in limits.items())
    return schema["type"] + bounds


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
