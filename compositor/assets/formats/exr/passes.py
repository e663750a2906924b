"""Which of an OpenEXR file's channels are its picture, and which its depth. Where their names leave doubt, none are."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from compositor.assets.formats.reader import named_channels
from compositor.errors import InvalidInput

Channel = tuple[int, str]
"""The number of its part, and its name there."""

# What renderers call the finished picture, the likeliest first. Blender's compositor writes the first.
_PICTURES = ("composite.combined", "", "combined", "rgba", "beauty", "composite", "image", "color", "c")
_DEPTHS = ("depth", "z", "zdepth")
_LETTERS = {"red": "r", "green": "g", "blue": "b", "alpha": "a"}


class Passes(NamedTuple):
    colors: list[Channel]
    alpha: list[Channel]
    depth: list[Channel]


class _Pass(NamedTuple):
    name: str
    """In lower case. In a file of several parts, channels that name no pass are of their part's."""
    channels: dict[str, Channel]
    """By the last word of their names."""

    @property
    def rank(self) -> int:
        kinds = self.name, self.name.rpartition(".")[2]
        if known := [kind for kind in kinds if kind in _PICTURES]:
            return _PICTURES.index(known[0])
        # Programs that know nothing of parts read the first.
        return len(_PICTURES) + all(part or "." in name for part, name in self.channels.values())

    @property
    def values(self) -> list[Channel]:
        return [channel for letter, channel in self.channels.items() if letter != "a"]

    @property
    def alpha(self) -> list[Channel]:
        return [channel for letter, channel in self.channels.items() if letter == "a"]

    @property
    def colors(self) -> list[Channel]:
        """A `Y` beside an `X` is part of a vector."""
        letters = "rgb" if self.channels.keys() >= {*"rgb"} else "" if "x" in self.channels else "y"
        return [self.channels[letter] for letter in letters if letter in self.channels]

    @property
    def as_picture(self) -> list[Channel]:
        """Also a vector, or a single value."""
        if self.channels.keys() >= {*"xyz"} and not self.colors:
            return [self.channels[letter] for letter in "xyz"]
        return self.colors or self.values * (len(self.values) == 1)

    @property
    def depth(self) -> list[Channel]:
        if self.name.rpartition(".")[2] in _DEPTHS:
            return [self.channels["z"]] if "z" in self.channels else self.values * (len(self.values) == 1)
        bare = [each for each in self.values if each[1].lower() in _DEPTHS]
        return [] if "x" in self.channels else bare[:1]


def passes_of(headers: list[dict[str, Any]]) -> Passes:
    """The picture is the pass that is named so, or else the only one that it can be."""
    passes = list(_passes(headers))
    first, *others = passes
    if not others and len(lone := first.values or first.alpha) == 1:
        return Passes(lone, first.alpha if first.values else [], first.depth)
    pictures = [each for each in passes if each.colors and not (each.depth and each.depth == each.colors)]
    best = min((each.rank for each in pictures), default=0)
    pictures = [each for each in pictures if each.rank == best]
    deep = [each for each in passes if each.depth]
    if len(pictures) != 1:
        return Passes([], [], deep[0].depth if len(deep) == 1 else [])
    (picture,) = pictures
    if len(deep) > 1:  # Each of a scene's view layers has its own.
        beside = [each for each in deep if each.name.rpartition(".")[0] == picture.name.rpartition(".")[0]]
        deep = [picture] if picture.depth else beside
    return Passes(picture.colors, picture.alpha, deep[0].depth if len(deep) == 1 else [])


def pass_named(headers: list[dict[str, Any]], name: str) -> Passes:
    """By its whole name or its last word, in any case. It has the picture's alpha and depth, unless it has its own."""
    passes, wanted, main = list(_passes(headers)), name.lower().removesuffix(".*"), passes_of(headers)
    found = [each for each in passes if each.name == wanted] or [
        each for each in passes if each.name.rpartition(".")[2] == wanted
    ]
    if len(found) != 1 or not (colors := found[0].as_picture):
        how_many = "several passes" if len(found) > 1 else "no pass"
        cause = f"the file has {how_many} named {name!r} to draw; it has {listed(headers)}"
        raise InvalidInput(cause, field="render_pass")
    window = headers[colors[0][0]]["dataWindow"]
    shared = [each for each in main.alpha if np.array_equal(headers[each[0]]["dataWindow"], window)]
    return Passes(colors, found[0].alpha or shared, main.depth)


def listed(headers: list[dict[str, Any]]) -> str:
    """For an error."""
    return named_channels(
        [
            name if "." in name or not each.name else f"{headers[part]['name']}.{name}"
            for each in _passes(headers)
            for part, name in each.channels.values()
        ]
    )


def _passes(headers: list[dict[str, Any]]) -> Iterator[_Pass]:
    """Those of the first view, if the file is in stereo."""
    views = headers[0].get("multiView") or [header["view"] for header in headers if "view" in header]
    for part, header in enumerate(headers):
        found: dict[str, dict[str, Channel]] = {}
        for channel in header["channels"]:
            *path, letter = channel.name.split(".")
            view = path.pop() if path and path[-1] in views else header.get("view")
            if view in (None, *views[:1]):
                name = ".".join(path) or (header.get("name", "") if len(headers) > 1 else "")
                letter = _LETTERS.get(letter.lower(), letter.lower())
                found.setdefault(name.lower(), {})[letter] = part, channel.name
        yield from map(_Pass._make, found.items())
