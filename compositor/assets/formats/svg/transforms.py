"""The `transform` attribute and CSS's transform properties, as one matrix."""

import math
import re
from collections.abc import Callable, Mapping

from fontTools.misc.transform import Identity, Transform

from compositor.assets.formats.svg.limits import not_drawn
from compositor.assets.formats.svg.tree import numbers_in
from compositor.assets.formats.svg.values import (
    Context,
    Token,
    degrees,
    function,
    length,
    number,
    only,
    position,
    split,
    text_of,
    tokens_of,
    word,
)

Size = tuple[float, float]
Box = tuple[float, float, float, float]
"""x, y, width, height."""

PROPERTIES = ("translate", "rotate", "scale", "transform")
"""In the order in which they are multiplied."""
_CALL = re.compile(r"[\s,]*(matrix|translate|scale|rotate|skewX|skewY)\s*\(([-+.,\deE\s]*)\)\s*")
_ONE_MATRIX = re.compile(r"matrix\([-+.,\de]*\)")
_TILTS = ("rotatex", "rotatey")


def attribute_as_css(text: str) -> str:
    """The attribute has a syntax of its own. It comes back as one computed `matrix()`."""
    matrix, at = Identity, 0
    while call := _CALL.match(text, at):
        at = call.end()
        match call[1], numbers_in(call[2]):
            case "matrix", [_, _, _, _, _, _] as values:
                matrix = matrix.transform(values)
            case "translate", ([_] | [_, _]) as values:
                matrix = matrix.translate(*values)
            case "scale", ([_] | [_, _]) as values:
                matrix = matrix.scale(*values)
            case "rotate", [turn, *centre] if len(centre) in (0, 2):
                x, y = centre or (0, 0)
                matrix = matrix.translate(x, y).rotate(math.radians(turn)).translate(-x, -y)
            case "skewX" | "skewY" as name, [angle]:
                matrix = matrix.skew(*(math.radians(angle) * (name[-1] == axis) for axis in "XY"))
            case _:
                return ""
    return written(matrix) if at == len(text) else ""


def as_functions(name: str, tokens: list[Token], context: Context) -> str:
    """Any of `PROPERTIES`, checked, as a value of `transform`. Percentages have to wait for the box."""
    if word(tokens[0]) == "none":
        return ""
    if name == "rotate":
        axis = "".join(map(word, tokens))
        if len(tokens) > 2:
            raise not_drawn("a 3D transform")
        tokens = tokens_of(f"rotate{axis}({text_of([token for token in tokens if not word(token)])})")
    elif name != "transform":
        tokens = tokens_of(f"{name}({','.join(token.serialize() for token in tokens[:2])})")
    _product(tokens, context, (1, 1))
    return text_of(tokens)


def matrix_of(style: Mapping[str, str], context: Context, reference: Callable[[], Box]) -> Transform:
    """`reference` gives the box that percentages and the origin are measured in."""
    text = " ".join(filter(None, map(style.get, PROPERTIES)))
    if not text:
        return Identity
    if _ONE_MATRIX.fullmatch(text) and not ("transform-origin" in style or "transform-box" in style):
        return Transform(*numbers_in(text))
    tokens = tokens_of(text)
    left, top, *size = reference()
    x, y = position(tokens_of(style.get("transform-origin", "0 0")), context, (size[0], size[1]))
    about_origin = Identity.translate(left + x, top + y).transform(
        _product(tokens, context, (size[0], size[1]))
    )
    return about_origin.translate(-left - x, -top - y)


def _product(calls: list[Token], context: Context, size: Size) -> Transform:
    # With no perspective, one tilt is only a squeeze. A second would bring back the depth of the first.
    if sum(function(call) in _TILTS for call in calls) > 1:
        raise not_drawn("a 3D transform")
    matrix = Identity
    for call in calls:
        if not function(call):
            raise ValueError(call.type)
        matrix = matrix.transform(
            _step(function(call), [only(part) for part in split(call.arguments)], context, size)
        )
    return matrix


def _step(name: str, arguments: list[Token], context: Context, size: Size) -> Transform:
    if name.startswith(("translate", "rotate", "skew")) and any(
        each.type == "number" and each.value for each in arguments if name != "rotate3d"
    ):
        raise ValueError("a unit is missing")
    match name, arguments:
        case "matrix", [_, _, _, _, _, _]:
            return Transform(*map(number, arguments))
        case ("translate" | "translatex", [x]):
            return Identity.translate(length(x, context, size[0]), 0)
        case "translatey", [y]:
            return Identity.translate(0, length(y, context, size[1]))
        case ("translate", [x, y]) | ("translate3d", [x, y, _]):
            return Identity.translate(length(x, context, size[0]), length(y, context, size[1]))
        case ("scale", [x, y]) | ("scale3d", [x, y, _]):
            return Identity.scale(number(x), number(y))
        case ("scale" | "scalex" | "scaley", [by]):
            return Identity.scale(
                1 if name == "scaley" else number(by), 1 if name == "scalex" else number(by)
            )
        case ("rotate" | "rotatez", [turn]):
            return Identity.rotate(_radians(turn))
        case ("rotatex" | "rotatey", [turn]):
            squeeze = math.cos(_radians(turn))
            return Identity.scale(*((1, squeeze) if name == "rotatex" else (squeeze, 1)))
        case ("skew" | "skewx", [x]):
            return Identity.skew(_radians(x), 0)
        case "skewy", [y]:
            return Identity.skew(0, _radians(y))
        case "skew", [x, y]:
            return Identity.skew(_radians(x), _radians(y))
        case ("translatez" | "scalez", [_]):
            return Identity
        case ("perspective" | "matrix3d" | "rotate3d", _):
            raise not_drawn(f"the 3D transform {name}()")
    raise ValueError(name)


def _radians(token: Token) -> float:
    return math.radians(degrees(token))


def written(matrix: Transform) -> str:
    return f"matrix({','.join(f'{value:.9g}' for value in matrix)})"
