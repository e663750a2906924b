"""Guesses at what a wrong name was meant to be, as the end of a message."""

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
    **dict.fromkeys(("z", "z_index", "z-index", "zindex"), "depth"),
    **dict.fromkeys(("font_size", "font-size", "fontsize"), "size"),
    "alpha": "opacity",
    "children": "layers",
    "left": "x",
    "top": "y",
    "name": "id",
}


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Empty if nothing is close."""
    if len(name) > _MAX_LENGTH:
        return ""
    folded = {each.casefold(): each for each in islice(known, _MAX_NAMES)}
    close = get_close_matches(name.casefold(), folded, n=1)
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
    ours = _ELSEWHERE.get(name.lower(), name)
    return did_you_mean(ours if ours in known else name, known)


def _models_in(annotation: object) -> Iterator[type[BaseModel]]:
    if arguments := get_args(annotation):
        for argument in arguments:
            yield from _models_in(argument)
    elif isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
