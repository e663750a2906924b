"""Where a scene names files."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from PIL.Image import Image
from pydantic import BaseModel

from compositor.errors import blaming
from compositor.scene.patch import Overrides
from compositor.scene.values import FileLike

T = TypeVar("T")
Change = Callable[[FileLike], FileLike]

_FILE_TYPES = (str, Path, bytes, Image, np.ndarray)
# A layer's field, and the field inside it where it is an object.
_FILE_FIELDS = (("image", None), ("font", None), ("mask", "image"), ("depth", "map"), ("displace", "map"))


def map_files(node: T, change: Change, name: str | None = None) -> T:
    """A scene, layer or patch with each file replaced, copied only where it changes.

    It may be a model, or a mapping that is not validated yet: what is malformed is left to validation.
    """
    fields = _fields(node)
    name = fields.get("id") or name
    updates: dict[str, Any] = {}
    for outer, inner in _FILE_FIELDS:
        value = fields.get(outer)
        files = _fields(value).get(inner) if inner and value is not None else value
        if files is not None:
            with blaming(name, f"{outer}.{inner}" if inner else outer):
                changed = _change_each(files, change)
            if changed is not files:
                updates[outer] = _updated(value, {inner: changed}) if inner else changed
    if isinstance(children := fields.get("layers"), list | tuple):
        updates["layers"] = [map_files(child, change) for child in children]
    return _updated(node, updates) if updates else node


def map_overrides(overrides: Overrides, change: Change) -> dict[str, Any]:
    return {layer_id: map_files(patch, change, layer_id) for layer_id, patch in overrides.items()}


def _change_each(files: object, change: Change) -> object:
    if isinstance(files, list | tuple):
        return [_change_each(file, change) for file in files]
    return change(files) if isinstance(files, _FILE_TYPES) else files


def _fields(node: object) -> Mapping[str, Any]:
    if isinstance(node, Mapping):
        return node
    return vars(node) if isinstance(node, BaseModel) else {}


def _updated(node: Any, updates: dict[str, Any]) -> Any:
    return node.model_copy(update=updates) if isinstance(node, BaseModel) else {**node, **updates}
