"""CSS's basic shapes, as `clipPath` elements."""

import math
from xml.etree.ElementTree import Element, SubElement

from compositor.assets.formats.svg.limits import not_drawn
from compositor.assets.formats.svg.nodes import ellipse, rounded_box
from compositor.assets.formats.svg.transforms import Box, Size
from compositor.assets.formats.svg.values import (
    Context,
    Token,
    function,
    length,
    only,
    position,
    significant,
    split,
    tokens_of,
    word,
)


def clip_path(shape: Token | None, box: Box, context: Context) -> Element:
    """With no shape, the box itself clips."""
    shape = only(tokens_of("inset(0)")) if shape is None else shape
    name, size, rule = function(shape), (box[2], box[3]), "nonzero"
    if name in ("polygon", "path"):
        parts = split(shape.arguments)
        if parts[0] and word(parts[0][0]):
            rule = word(only(parts.pop(0)))
        if name == "path":
            outline = only(only(parts)).value
        else:
            points = (f"{length(x, context, size[0])} {length(y, context, size[1])}" for x, y in parts)
            outline = f"M{' '.join(points)}Z"
    elif name in ("circle", "ellipse"):
        outline = _round(name, *_parted(shape, "at"), context, size)
    elif name in ("inset", "rect", "xywh"):
        outline = _boxed(name, *_parted(shape, "round"), context, size)
    else:
        raise not_drawn(f"clip-path: {name}()")
    clip = Element("clipPath")
    SubElement(clip, "path", {"d": outline, "clip-rule": rule, "transform": f"translate({box[0]} {box[1]})"})
    return clip


def _parted(shape: Token, keyword: str) -> tuple[list[Token], list[Token]]:
    tokens = significant(shape.arguments)
    at = next((at for at, token in enumerate(tokens) if word(token) == keyword), len(tokens))
    return tokens[:at], tokens[at + 1 :]


def _round(name: str, radii: list[Token], at: list[Token], context: Context, size: Size) -> str:
    x, y = position(at or tokens_of("center"), context, size)
    across, down = [abs(x), abs(size[0] - x)], [abs(y), abs(size[1] - y)]

    def radius(token: Token, sides: list[float], whole: float) -> float:
        return {"closest-side": min(sides), "farthest-side": max(sides)}.get(word(token), 0) or (
            0 if word(token) else length(token, context, whole)
        )

    radii = radii or tokens_of("closest-side")
    if name == "circle":
        return ellipse(x, y, *[radius(only(radii), across + down, math.hypot(*size) / math.sqrt(2))] * 2)
    return ellipse(x, y, radius(radii[0], across, size[0]), radius(radii[-1], down, size[1]))


def _boxed(name: str, sides: list[Token], corners: list[Token], context: Context, size: Size) -> str:
    if name == "xywh":
        left, top, width, height = (length(each, context, size[at % 2]) for at, each in enumerate(sides))
    else:
        edges = (0, size[0], size[1], 0)
        top, right, bottom, left = (
            edges[at] if word(each) == "auto" else length(each, context, size[1 - at % 2])
            for at, each in enumerate(_four(sides))
        )
        if name == "inset":
            right, bottom = size[0] - right, size[1] - bottom
        width, height = max(right - left, 0), max(bottom - top, 0)
    parts = split(corners or tokens_of("0"), "/")
    xs, ys = (
        [length(each, context, side) for each in _four(part)]
        for part, side in zip((parts[0], parts[-1]), size, strict=True)
    )
    needs = (width, xs[0] + xs[1]), (width, xs[2] + xs[3]), (height, ys[0] + ys[3]), (height, ys[1] + ys[2])
    shrink = min([1, *(room / needed for room, needed in needs if needed)])
    return rounded_box(
        (left, top, width, height), [(x * shrink, y * shrink) for x, y in zip(xs, ys, strict=True)]
    )


def _four(values: list[Token]) -> list[Token]:
    """As CSS fills in sides and corners that are left out."""
    if not 1 <= len(values) <= 4:
        raise ValueError("one to four values")
    return [values[at] for at in ((0, 0, 0, 0), (0, 1, 0, 1), (0, 1, 2, 1), (0, 1, 2, 3))[len(values) - 1]]
