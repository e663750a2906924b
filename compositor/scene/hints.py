"""Guesses at what a wrong name was meant to be, as the end of a message."""

import re
from collections.abc import Collection, Iterable, Iterator
from difflib import get_close_matches
from itertools import islice
from typing import get_args

from pydantic import BaseModel

# Comparing two names takes time quadratic in their length, and a request may hold many long ones.
_MAX_NAMES, _MAX_LENGTH = 1000, 64

# What CSS, canvas libraries and image editors call our fields. By spelling, 'rotate' is closest to 'state'.
_ELSEWHERE = {
    **dict.fromkeys(("src", "url", "file", "path", "source"), "image"),
    **dict.fromkeys(("rotate", "angle"), "rotation"),
    **dict.fromkeys(("z", "z_index", "zindex"), "depth"),
    **dict.fromkeys(("font_size", "fontsize"), "size"),
    **dict.fromkeys(("border", "border_width", "border_color", "text_stroke"), "outline"),
    **dict.fromkeys(("border_radius", "corner_radius", "rounded"), "radius"),
    **dict.fromkeys(("font_family", "family", "typeface"), "font"),
    **dict.fromkeys(("font_weight", "bold"), "weight"),
    **dict.fromkeys(("font_color", "text_color"), "color"),
    **dict.fromkeys(("background_color", "bg"), "background"),
    **dict.fromkeys(("box_shadow", "text_shadow", "drop_shadow"), "shadow"),
    **dict.fromkeys(("gap", "flex", "flex_direction", "direction", "justify"), "layout"),
    **dict.fromkeys(("blend_mode", "mix_blend_mode", "mode"), "blend"),
    **dict.fromkeys(("right", "bottom"), "pin"),
    **dict.fromkeys(("if", "condition"), "when"),
    "text_align": "align",
    "text_transform": "case",
    "object_fit": "fit",
    "margin": "padding",
    "content": "text",
    "variables": "data",
    "alpha": "opacity",
    "children": "layers",
    "left": "x",
    "top": "y",
    "name": "id",
}


def did_you_mean(name: str, known: Iterable[str], least: float = 0.6) -> str:
    """Empty if nothing is close."""
    if len(name) > _MAX_LENGTH:
        return ""
    folded = {each.casefold(): each for each in islice(known, _MAX_NAMES)}
    close = get_close_matches(name.casefold(), folded, 1, least)
    return f"; did you mean {folded[close[0]]!r}?" if close else ""


def field_hint(model: type[BaseModel], path: Iterable[str | int]) -> str:
    """For a path, such as shadow.colour, of which some step names no field."""
    models = [model]
    for name in (step for step in path if isinstance(step, str)):
        fields = [
            (info.serialization_alias or key, info)
            for each in models
            for key, info in each.model_fields.items()
        ]
        if not (found := [info for key, info in fields if key == name]):
            return _closest_field(name, [key for key, _ in fields])
        models = [inner for info in found for inner in _models_in(info.annotation)]
    return ""


def _closest_field(name: str, known: Collection[str]) -> str:
    """A slip of the hand is near its word, and keeps its first letter or its length. `border` is no `order`."""
    spelt = re.sub(r"(?<=[a-z])(?=[A-Z])|[- ]", "_", name[: _MAX_LENGTH + 1]).lower()
    if (ours := _ELSEWHERE.get(spelt)) in known:
        return did_you_mean(str(ours), known)
    return did_you_mean(
        spelt, [each for each in known if each[0] == spelt[:1] or len(each) == len(spelt)], 0.74
    )


def _models_in(annotation: object) -> Iterator[type[BaseModel]]:
    if arguments := get_args(annotation):
        for argument in arguments:
            yield from _models_in(argument)
    elif isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
