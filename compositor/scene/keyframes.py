"""The field `animate`: its checks, its values at a moment, and a layer or scene that has taken them."""

import re
from bisect import bisect_right
from collections.abc import Mapping
from itertools import pairwise
from operator import itemgetter
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field

from compositor.scene.easing import parse_easing
from compositor.scene.hints import field_hint
from compositor.scene.paths import Target, target_of
from compositor.scene.units import Share, SignedShare, number_in
from compositor.scene.values import parse_color

MAX_SECONDS = 3600


def _checked_easing(css: str) -> str:
    parse_easing(css)
    return css


Seconds = Annotated[float, Field(ge=0, le=MAX_SECONDS)]
Value = (
    float | Annotated[SignedShare | Annotated[str, Field(max_length=200)], Field(union_mode="left_to_right")]
)
EasingName = Annotated[str, Field(max_length=2000), AfterValidator(_checked_easing)]
Keyframe = tuple[Seconds, Value] | tuple[Seconds, Value, EasingName]
Track = Annotated[list[Keyframe], Field(min_length=1, max_length=10_000)]
Tracks = Annotated[dict[Annotated[str, Field(max_length=100)], Track], Field(max_length=64)]

_PERCENTAGE = re.compile(r"-?[0-9]{1,5}(\.[0-9]+)?%")
_TIME = itemgetter(0)
_HAIR = 1e-9  # So that a frame whose time is a sum of floats has reached the keyframe that it falls on.


def check_tracks(tracks: Tracks, model: type[BaseModel], fixed: tuple[str, ...]) -> None:
    """`fixed` are the fields that must stay as they are."""
    for path, track in tracks.items():
        if path.partition(".")[0] in fixed:
            raise ValueError(f"{path!r} cannot be animated here")
        if (target := target_of(model, path)) is None:
            names = [part for part in path.split(".") if not part.isdecimal()]
            raise ValueError(f"there is no field {path!r}{field_hint(model, names)}")
        if not (target.numbers or target.color):
            raise ValueError(f"{path!r} is not a number or a colour")
        if inner := next((other for other in tracks if other.startswith(f"{path}.")), None):
            raise ValueError(f"{inner!r} is a part of {path!r}: animate one of them")
        if any(later < earlier for earlier, later in pairwise(map(_TIME, track))):
            raise ValueError(f"the times of {path!r} must not decrease")
        kinds = {_kind(keyframe[1], target, path) for keyframe in track}
        if len(kinds - {"zero"}) > 1:  # Zero is also 0%.
            raise ValueError(f"the values of {path!r} must all be numbers, all percentages or all colours")


def _kind(value: float | str, target: Target, path: str) -> str:
    if isinstance(value, Share) and target.share:
        return "number"
    if isinstance(value, str) and target.color:
        parse_color(value)
        return "colour"
    if (
        isinstance(value, str) and not (target.percentage and _PERCENTAGE.fullmatch(value))
    ) or not target.numbers:
        raise ValueError(f"{path!r} takes {'a colour' if target.color else 'a number'}, not {value!r}")
    if not target.numbers.least <= number_in(value) <= target.numbers.most:
        raise ValueError(
            f"{path!r} runs from {target.numbers.least:g} to {target.numbers.most:g}, not to {value!r}"
        )
    return "percentage" if isinstance(value, str) else "number" if value else "zero"


def last_time(tracks: Tracks | None) -> float:
    return max((track[-1][0] for track in (tracks or {}).values()), default=0)


def values_at(tracks: Tracks, model: type[BaseModel], time: float) -> dict[str, float | str]:
    """By path. An easing that overshoots stops at the field's limits, as in CSS."""
    values: dict[str, float | str] = {}
    for path, track in tracks.items():
        reached = bisect_right(track, time + _HAIR, key=_TIME)
        (start, first, *_), (end, last, *easing) = (
            track[max(reached - 1, 0)],
            track[min(reached, len(track) - 1)],
        )
        share = max(time - start, 0) / (end - start) if end > start else 0
        if easing and end > start:
            share = parse_easing(easing[0])(share)
        target = target_of(model, path)
        assert target
        if target.color and isinstance(first, str) and isinstance(last, str):
            values[path] = _mixed(first, last, share)
        elif target.numbers:
            number = target.numbers.nearest(number_in(first) + (number_in(last) - number_in(first)) * share)
            is_percentage = str in (type(first), type(last))
            values[path] = f"{min(max(number, -99_999), 99_999):.6f}%" if is_percentage else number
    return values


def _mixed(first: str, last: str, share: float) -> str:
    """In premultiplied sRGB, as CSS does."""
    if share == 0 or first == last:
        return first
    (*start, start_alpha), (*end, end_alpha) = parse_color(first), parse_color(last)
    before, after = start_alpha * (1 - share), end_alpha * share
    alpha = min(before + after, 1)
    color = [
        (one * before + other * after) / alpha if alpha > 0 else 0
        for one, other in zip(start, end, strict=True)
    ]
    return "#" + bytes(round(255 * min(max(channel, 0), 1)) for channel in (*color, alpha)).hex()


class _Branch(dict[str, Any]):
    """Steps towards some values, which may be dicts themselves."""


def changed_fields(node: BaseModel, values: Mapping[str, Any]) -> dict[str, Any]:
    """The fields that the paths lead into, with the values in their places. They are not validated yet."""
    tree = _Branch()
    for path, value in values.items():
        *steps, last = path.split(".")
        branch = tree
        for step in steps:
            branch = branch.setdefault(step, _Branch())
        branch[last] = value
    return {name: _changed(getattr(node, name), branch, name) for name, branch in tree.items()}


def _changed(current: Any, branch: Any, path: str) -> Any:
    if not isinstance(branch, _Branch):
        return branch
    if isinstance(current, float | int) and not isinstance(current, bool):
        current = current, current  # One number for both axes.
    is_list = isinstance(current, list | tuple)
    is_object = isinstance(current, BaseModel | bool | None)
    changed: Any = (
        list(current)
        if is_list
        else {name: getattr(current, name) for name in getattr(current, "model_fields_set", ())}
    )
    for step, inner in branch.items():
        if step.isdecimal() and is_list and int(step) < len(current):
            changed[int(step)] = _changed(current[int(step)], inner, f"{path}.{step}")
        elif not step.isdecimal() and is_object:
            changed[step] = _changed(getattr(current, step, None), inner, f"{path}.{step}")
        else:
            raise LookupError(f"{path!r} has no part {step!r} here")
    return changed
