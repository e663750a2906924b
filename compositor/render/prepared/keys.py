"""A layer's content as a key, for one that is a new object and may yet be as before."""

from collections.abc import Hashable
from pathlib import Path
from typing import Any

from compositor.assets.source import Source
from compositor.render.layout.files import SceneFiles
from compositor.scene.document import Layer

_SCALARS = {str, float, int, bool, type(None)}


def key_of(layer: Layer, files: SceneFiles) -> Hashable:
    return layer.id, _frozen(layer), *files.ids_in(layer)


def _frozen(value: Any) -> Hashable:
    if isinstance(value, Source):
        return value.id
    if isinstance(value, list | tuple):
        return tuple(map(_frozen, value))
    if isinstance(value, dict):
        return _frozen(list(value.items()))
    if (given := getattr(value, "model_fields_set", None)) is not None:
        fields = vars(value)
        return type(value).__name__, frozenset(
            [(name, each if type(each := fields[name]) in _SCALARS else _frozen(each)) for name in given]
        )
    return value if isinstance(value, str | float | int | Path | None) else id(value)  # Bytes or pixels.
