"""A quicker way from dicts to layers, for those that set only common fields.

Pydantic visits every field of a `Layer`, given or not. Here it checks only the common ones, by the same
annotations, and the defaults come in one copy. Anything else, a faulty layer too, goes the usual way.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from compositor.scene.document import Layer

_COMMON = frozenset(
    (
        *("id", "image", "fill", "x", "y", "width", "height", "anchor", "scale", "rotation"),
        *("fit", "depth", "opacity", "blend", "radius", "label"),
    )
)
_DEFAULTS = {name: field.default for name, field in Layer.model_fields.items()}


@cache
def _validator() -> TypeAdapter[list[dict[str, Any]]]:
    fields = {name: Layer.model_fields[name].rebuild_annotation() for name in _COMMON}
    common = TypedDict("Common", fields, total=False)  # type: ignore[misc]
    return TypeAdapter(list[common], config=ConfigDict(allow_inf_nan=False))  # type: ignore[arg-type]


def with_plain_built(layers: Sequence[Any]) -> list[Any]:
    """The same layers, in which each plain and valid dict has become a `Layer`."""
    built, places = list(layers), []
    for at, layer in enumerate(layers):
        if type(layer) is dict:
            if _COMMON.issuperset(layer):
                places.append(at)
            elif type(layer.get("layers")) is list:
                built[at] = {**layer, "layers": with_plain_built(layer["layers"])}
    try:
        valid = _validator().validator.validate_python([layers[at] for at in places])
    except ValidationError:
        return built
    new, put = object.__new__, object.__setattr__
    for at, fields in zip(places, valid, strict=True):
        # As `model_construct` ends, without its own visit to every field.
        built[at] = layer = new(Layer)
        put(layer, "__dict__", _DEFAULTS | fields)
        put(layer, "__pydantic_fields_set__", set(fields))
        put(layer, "__pydantic_extra__", None)
        put(layer, "__pydantic_private__", None)
    return built
