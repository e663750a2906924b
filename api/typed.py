"""Makes `/openapi.json` exact enough that a client generated from it finds mistakes as it is compiled."""

import json
from operator import attrgetter
from typing import Any

from compositor.api.openapi import BODIES, query_parameters, reference
from compositor.api.parameters import query_model
from compositor.api.rules import rules_of
from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from fastapi.routing import APIRoute
from pydantic.json_schema import models_json_schema

from compositor.messages.problems import Problem
from compositor.scene.schema import ONE_CONTENT, Schema
from compositor.scene.units import SHARE_UNITS

_KEY = {"type": "http", "scheme": "bearer", "description": "COMPOSITOR_API_KEY, if the service has one."}


def _in_units(example: str, wholes: range, units: list[str]) -> Schema:
    """Generators read a pattern as any string. An enum they know, and the second branch they read as a branded string.

    That branch is true of every string, since `required` applies only to objects.
    """
    cast = f"one that is not a whole number from {wholes[0]} to {wholes[-1]} needs a cast"
    pattern = {"type": "string", "pattern": rf"^-?[0-9]+(\.[0-9]+)?({'|'.join(units)})$"}
    return {
        "description": f'Such as "{example}". In TypeScript, {cast}.',
        "anyOf": [
            {"type": "string", "enum": [f"{number}{unit}" for unit in units for number in wholes]},
            {"allOf": [pattern, {"properties": {"hasUnit": {"const": True}}, "required": ["hasUnit"]}]},
        ],
    }


_PERCENTAGE = _in_units("50%", range(-100, 201), ["%"])
_SHARE = _in_units("5vw", range(101), ["vw", "vh", "vmin", "vmax"])


def describe(app: FastAPI, routes: list[APIRoute]) -> Schema:
    document = get_openapi(
        title=app.title,
        version=app.version,
        summary=app.summary,
        routes=app.routes,
        separate_input_output_schemas=False,
    )
    models = [(model, "validation") for model in (*BODIES, Problem)]
    more = models_json_schema(models, ref_template=reference("{model}")["$ref"])[1]["$defs"]  # type: ignore[arg-type]
    schemas = {
        name: _for_generators(schema) for name, schema in (more | document["components"]["schemas"]).items()
    }
    _add_patch(schemas, "Layer")
    schemas["Layer"] |= ONE_CONTENT
    for schema in schemas.values():
        if overrides := schema.get("properties", {}).get("overrides"):
            overrides["additionalProperties"] = reference("LayerPatch")
    document["components"] = {
        "schemas": schemas | {"Percentage": _PERCENTAGE, "Share": _SHARE},
        "securitySchemes": {"key": _KEY},
    }
    for route in filter(attrgetter("include_in_schema"), routes):
        for method in route.methods or ():
            operation = document["paths"][route.path_format][method.lower()]
            operation["security"] = [{"key": []}] if rules_of(route).access == "key" else []
            if model := query_model(route.endpoint):
                operation["parameters"] = [*operation.get("parameters", ()), *query_parameters(model)]
    return document


def _for_generators(schema: Any) -> Any:
    if isinstance(schema, list):
        return list(map(_for_generators, schema))
    if not isinstance(schema, dict):
        return schema
    if str(schema.get("pattern")).endswith("%$"):
        return reference("Percentage")
    if str(schema.get("pattern")).endswith(SHARE_UNITS):
        return reference("Share")
    schema = {key: _for_generators(value) for key, value in schema.items()}
    for field in schema.get("properties", {}).values():
        # Generators take a field that has a default to be always there, and so demand it in requests.
        if (default := field.pop("default", None)) is not None:
            field["description"] = (
                f"{field.get('description', '')} By default `{json.dumps(default)}`.".lstrip()
            )
    return schema


def _add_patch(schemas: dict[str, Schema], name: str) -> Schema:
    """Describe a merge patch of that model: any of its fields, null, and a patch in the place of an object."""

    def patchable(field: Schema) -> Schema:
        notes = {key: field[key] for key in ("title", "description") if key in field}
        branches = [
            _add_patch(schemas, model)
            if (model := branch.get("$ref", "").rpartition("/")[2]) in schemas
            else branch
            for branch in field.get("anyOf", [field])
            if branch.get("type") != "null"
        ]
        return notes | {"anyOf": [*branches, {"type": "null"}]}

    if (title := f"{name}Patch") not in schemas:
        schemas[title] = {"type": "object", "title": title, "additionalProperties": False}
        schemas[title]["description"] = (
            "The fields to change. Null restores a default, and objects are merged."
        )
        schemas[title]["properties"] = {
            key: patchable(field) for key, field in schemas[name]["properties"].items()
        }
    return reference(title)
