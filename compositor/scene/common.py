"""A quicker way from dicts to layers, for those that set only common fields.

Pydantic visits every field of a `Layer`, given or not. Here it checks only the common ones, by the same
annotations, and the defaults come in one copy, or not at all. Anything else, a faulty layer too, goes the usual way.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from compositor.scene.document import DEFAULTS, Layer

_COMMON = frozenset(
    (
        *("id", "image", "fill", "x", "y", "width", "height", "anchor", "scale", "rotation"),
        *("corners", "fit", "depth", "opacity", "blend", "radius", "label"),
    )
)


@cache
def _validator() -> TypeAdapter[list[dict[str, Any]]]:
    fields = {name: Layer.model_fields[name].rebuild_annotation() for name in _COMMON}
    common = TypedDict("Common", fields, total=False)  # type: ignore[misc]
    return TypeAdapter(list[common], config=ConfigDict(allow_inf_nan=False))  # type: ignore[arg-type]


def with_common_set(layer: Layer, patch: Mapping[str, Any]) -> Layer | None:
    """None unless the patch only replaces common fields, with valid values."""
    if not _COMMON.issuperset(patch) or any(
        value is None or hasattr(value, "keys") for value in patch.values()
    ):
        return None
    try:
        return layer.model_copy(update=_validator().validator.validate_python([patch])[0])
    except ValidationError:
        return None


@cache
def _sparse_layer() -> type[Layer]:
    """Its instances hold only what was given, and find the defaults in the class.

    That is a tenth of the memory. But they dump and compare without the defaults, so users must never see one.
    """

    class SparseLayer(Layer):
        pass

    for name, default in DEFAULTS.items():
        setattr(SparseLayer, name, default)
    return SparseLayer


def with_common_built(layers: Sequence[Any], sparse: bool = False) -> list[Any]:
    """The same layers, in which each valid dict of common fields has become a `Layer`."""
    built, places = list(layers), []
    for at, layer in enumerate(layers):
        if type(layer) is dict:
            if _COMMON.issuperset(layer):
                places.append(at)
            elif type(layer.get("layers")) is list:
                built[at] = {**layer, "layers": with_common_built(layer["layers"], sparse)}
    try:
        valid = _validator().validator.validate_python([layers[at] for at in places])
    except ValidationError:
        return built
    new, put, kind = object.__new__, object.__setattr__, _sparse_layer() if sparse else Layer
    given: set[str] = set()
    for at, fields in zip(places, valid, strict=True):
        if not sparse or fields.keys() != given:  # Nothing is assigned to a sparse layer, so like ones share.
            given = set(fields)
        # As `model_construct` ends, without its own visit to every field.
        built[at] = layer = new(kind)
        put(layer, "__dict__", fields if sparse else DEFAULTS | fields)
        put(layer, "__pydantic_fields_set__", given)
        put(layer, "__pydantic_extra__", None)
        put(layer, "__pydantic_private__", None)
    return built
