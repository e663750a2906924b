"""Scenes as plain data, and JSON merge patches (RFC 7396) on it."""

import json
from collections.abc import Callable, Mapping
from datetime import date
from decimal import Decimal
from typing import Any

import numpy as np
from pydantic import BaseModel

from compositor.errors import InvalidInput
from compositor.scene.document import Scene

Patch = Mapping[str, Any]
Overrides = Mapping[str, Patch]
"""Patches by layer id."""

# The one field whose null is a value of its own, not the default.
_NULLABLE = "alpha_cutoff"


def as_data(value: Any) -> Any:
    """A copy made of dicts and lists, with only the fields that were given. Files stay as they are."""
    if isinstance(value, Scene):  # Appending to the default list does not count as giving it.
        value = value.model_copy(update={"layers": value.layers})
    if isinstance(value, BaseModel):
        return value.model_dump(exclude_unset=True)
    if isinstance(value, Mapping):
        return {key: as_data(item) for key, item in value.items()}
    return [as_data(item) for item in value] if isinstance(value, list | tuple) else value


def _refuse(value: object) -> object:
    raise InvalidInput(f"a scene cannot hold a {type(value).__name__} there")


def to_json_bytes(data: object, otherwise: Callable[[object], object] = _refuse) -> bytes:
    """Of what `as_data` gives, with Python's and NumPy's own numbers and dates."""

    def as_json(value: object) -> object:
        if isinstance(value, Decimal | date):
            return float(value) if isinstance(value, Decimal) else value.isoformat()
        return value.tolist() if isinstance(value, np.generic | np.ndarray) else otherwise(value)

    return json.dumps(data, default=as_json).encode()


def as_patch(fields: Patch) -> Any:
    """A plain patch in which a model, such as a `Shadow`, replaces the old value where a dict would merge."""
    if not isinstance(fields, Mapping):
        return fields
    return {name: _replacing(value) for name, value in fields.items()}


def _replacing(value: Any) -> Any:
    """What a model leaves out becomes null, so that it takes its default and still counts as not given."""
    if not isinstance(value, BaseModel):
        return as_data(value)
    return {
        field.serialization_alias or name: (
            _replacing(getattr(value, name)) if name in value.model_fields_set or name == _NULLABLE else None
        )
        for name, field in type(value).model_fields.items()
    }


def merge_patch(target: Any, patch: Any) -> Any:
    if not isinstance(patch, Mapping):
        return patch
    merged = dict(target) if isinstance(target, Mapping) else {}
    for name, value in patch.items():
        if value is None and name != _NULLABLE:
            merged.pop(name, None)
        else:
            merged[name] = merge_patch(merged.get(name), value)
    return merged
