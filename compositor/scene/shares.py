"""Shares of the canvas, such as "5vw", as pixels."""

from collections.abc import Iterable
from operator import attrgetter, is_
from typing import Any

from pydantic import BaseModel

from compositor.errors import InvalidInput, blaming
from compositor.scene.boxes import MAXIMA, MINIMA, POSITIONS, SIZES
from compositor.scene.explain import validated
from compositor.scene.tree import P, Parent, given_fields, with_children
from compositor.scene.units import Share, number_in

Sides = tuple[float | None, float | None]

_WITH_LENGTHS = frozenset(
    (
        *(*POSITIONS, *SIZES, *MINIMA, *MAXIMA, "pin", "padding", "layout", "radius", "stroke"),
        *("text", "size", "letter_spacing", "blur", "motion_blur", "outline", "shadow", "reflection"),
        *("lens", "camera", "animate"),
    )
)
_PLAIN = {float, int, str, bool, type(None)}


def has_shares(nodes: list[Any]) -> bool:
    """Of layers without their children, or of a scene. It makes no Python call for a plain number."""
    return any(_any_share(map(attrgetter(name), nodes)) for name in given_fields(nodes) & _WITH_LENGTHS)


def without_shares(node: P, canvas: Sides) -> P:
    """What has none stays the same object."""
    fields = {name: getattr(node, name) for name in node.model_fields_set & _WITH_LENGTHS}
    if changes := {name: value for name, value in fields.items() if _any_share([value])}:
        for name, value in changes.items():
            with blaming(getattr(node, "id", None), name):
                changes[name] = getattr(validated(_model_of(node), {name: _in_pixels(value, canvas)}), name)
        node = node.model_copy(update=changes)
    layers = [without_shares(layer, canvas) for layer in node.layers or ()]
    return node if all(map(is_, layers, node.layers or ())) else with_children(node, [], layers)


def _model_of(node: Parent) -> type[BaseModel]:
    return type(node if isinstance(node, BaseModel) else node.model_copy(update={}))


def _any_share(values: Iterable[Any]) -> bool:
    if (kinds := set(map(type, values := list(values)))) <= _PLAIN:
        return False
    return Share in kinds or any(_any_share(_parts(each)) for each in values if type(each) not in _PLAIN)


def _parts(value: Any) -> Iterable[Any]:
    fields = vars(value) if isinstance(value, BaseModel) else value
    return fields.values() if isinstance(fields, dict) else fields if isinstance(fields, list | tuple) else ()


def _in_pixels(value: Any, canvas: Sides) -> Any:
    if isinstance(value, Share):
        sides = {"vw": canvas[:1], "vh": canvas[1:]}.get(value.unit, canvas)
        if len(known := [side for side in sides if side]) < len(sides):
            raise InvalidInput(
                f"{value} is a share of a canvas that takes its size from here: give the scene one"
            )
        return number_in(value) * (max if value.unit == "vmax" else min)(known) / 100
    if isinstance(value, BaseModel):
        value = {name: getattr(value, name) for name in value.model_fields_set}
    if isinstance(value, dict):
        return {name: _in_pixels(each, canvas) for name, each in value.items()}
    return [_in_pixels(each, canvas) for each in value] if isinstance(value, list | tuple) else value
