"""Scenes that are parsed only to be drawn, in which thousands of layers may set only common fields.

A pydantic model visits and stores every field of a layer, given or not, which takes longer than drawing a small one.
"""

from collections.abc import Mapping
from functools import cache
from itertools import compress
from typing import Any

from pydantic import ConfigDict, TypeAdapter
from typing_extensions import TypedDict

from compositor.scene.document import DEFAULTS, EMPTY, Layer
from compositor.scene.tree import P

_COMMON = frozenset(
    (
        *("id", "image", "fill", "x", "y", "width", "height", "anchor", "scale", "rotation"),
        *("corners", "fit", "depth", "opacity", "blend", "radius", "label"),
    )
)
_PROPERTIES = {name: member for name, member in vars(Layer).items() if isinstance(member, property)}


class CommonLayer(type("Defaults", (), DEFAULTS | _PROPERTIES)):  # type: ignore[misc]
    """The checked values of a layer's dict, which the engine reads as it reads a `Layer`. Users never see one."""

    __slots__ = ("model_fields_set",)  # Apart from the fields, which are its `__dict__`.
    model_fields_set: set[str]

    def model_copy(self, *, update: Mapping[str, Any]) -> Layer:
        return EMPTY.model_copy(update={**vars(self), **update})


@cache
def _adapter() -> TypeAdapter[list[dict[str, Any]]]:
    fields = {name: Layer.model_fields[name].rebuild_annotation() for name in _COMMON}
    common = TypedDict("Common", fields, total=False)  # type: ignore[misc]
    return TypeAdapter(list[common], config=ConfigDict(allow_inf_nan=False))  # type: ignore[arg-type]


def with_common_layers(model: type[P], fields: Any) -> P:
    """As `model.model_validate`, but its errors do not say which layer is at fault."""
    if type(fields) is not dict or type(layers := fields.get("layers")) is not list:
        return model.model_validate(fields)
    are_common = [type(layer) is dict and _COMMON.issuperset(layer) for layer in layers]
    valid = iter(_adapter().validate_python(list(compress(layers, are_common))))
    built: list[Any] = []
    given: set[str] = set()
    for layer, is_common in zip(layers, are_common, strict=True):
        if is_common:
            given = given if layer.keys() == given else set(layer)  # Like neighbours share one set.
            built.append(common := CommonLayer())
            common.__dict__, common.model_fields_set = next(valid), given  # type: ignore[misc]
        else:
            built.append(with_common_layers(Layer, layer))
    parent = model.model_validate({**fields, "layers": []})
    assert parent.layers is not None
    parent.layers.extend(built)
    return parent
