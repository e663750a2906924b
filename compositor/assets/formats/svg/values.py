"""CSS values as tokens, and the arithmetic of lengths and angles.

Throughout, `ValueError` means that a value is not valid CSS, so that a browser would skip its declaration.
"""

import math
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import tinycss2

from compositor.assets.formats.svg.limits import not_drawn

Token = Any
"""One of tinycss2's nodes."""

_PIXELS = {"px": 1, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "q": 96 / 101.6, "pt": 4 / 3, "pc": 16}
DEGREES = {"deg": 1, "grad": 0.9, "rad": 180 / math.pi, "turn": 360}
_CONSTANTS = {"pi": math.pi, "e": math.e}
_FUNCTIONS: dict[str, Callable[..., float]] = {
    "calc": float, "abs": abs, "sqrt": math.sqrt, "pow": math.pow, "hypot": math.hypot,
    "min": lambda *terms: min(terms), "max": lambda *terms: max(terms),
    "clamp": lambda least, wanted, most: max(least, min(wanted, most)),
}  # fmt: skip
_TRIGONOMETRY = {"sin": math.sin, "cos": math.cos, "tan": math.tan}
_OTHER_FUNCTIONS = {
    "round",
    "mod",
    "rem",
    "sign",
    "log",
    "exp",
    "asin",
    "acos",
    "atan",
    "atan2",
    "attr",
    "env",
}
_OTHER_UNITS = {"cap", "ic", "lh", "rlh", "rex", "rch", "cqw", "cqh", "cqi", "cqb", "cqmin", "cqmax"}


class Context(NamedTuple):
    """What relative values are relative to."""

    canvas: tuple[float, float] = (300, 150)
    viewport: tuple[float, float] = (300, 150)
    """Of the nearest `svg`, in its user units."""
    font_size: float = 16
    root_font_size: float = 16
    color: str = "#000000ff"

    @property
    def diagonal(self) -> float:
        return math.hypot(*self.viewport) / math.sqrt(2)

    @property
    def units(self) -> Mapping[str, float]:
        return _units(self.canvas, self.font_size, self.root_font_size)


@lru_cache(256)
def _units(canvas: tuple[float, float], font_size: float, root_font_size: float) -> Mapping[str, float]:
    width, height = (side / 100 for side in canvas)
    view = {"vw": width, "vh": height, "vmin": min(width, height), "vmax": max(width, height)}
    font = {"em": font_size, "ex": font_size / 2, "ch": font_size / 2, "rem": root_font_size}
    return _PIXELS | font | {kind + unit: size for kind in ("", "d", "s", "l") for unit, size in view.items()}


def significant(tokens: list[Token]) -> list[Token]:
    return [token for token in tokens if token.type not in ("whitespace", "comment")]


def tokens_of(text: str) -> list[Token]:
    return significant(tinycss2.parse_component_value_list(text))


def text_of(tokens: list[Token]) -> str:
    return " ".join(token.serialize() for token in tokens)


def split(tokens: list[Token], separator: str = ",", keep_spaces: bool = False) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token in tokens if keep_spaces else significant(tokens):
        if token == separator:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def only(tokens: list[Token]) -> Token:
    (token,) = tokens
    return token


def word(token: Token) -> str:
    return str(token.lower_value) if token.type == "ident" else ""


def function(token: Token) -> str:
    return str(token.lower_name) if token.type == "function" else ""


def url_of(token: Token) -> str | None:
    if token.type == "url":
        return str(token.value).strip()
    return str(only(significant(token.arguments)).value).strip() if function(token) == "url" else None


def length(token: Token, context: Context, whole: float | None = None) -> float:
    """In user units. A percentage is of `whole`."""
    return evaluate(token, context.units if whole is None else {**context.units, "%": whole / 100})


def degrees(token: Token) -> float:
    return evaluate(token, DEGREES)


def number(token: Token) -> float:
    return evaluate(token, {"%": 0.01})


def evaluate(token: Token, units: Mapping[str, float], names: Mapping[str, float] = _CONSTANTS) -> float:
    if token.type == "number":
        return float(token.value)
    unit = "%" if token.type == "percentage" else getattr(token, "lower_unit", "")
    if unit in units:
        return float(token.value * units[unit])
    if word(token) in names:
        return names[word(token)]
    if token.type == "() block":
        return _sum(significant(token.content), units, names)
    if (name := function(token)) in _FUNCTIONS:
        try:
            return _FUNCTIONS[name](*(_sum(part, units, names) for part in split(token.arguments)))
        except (TypeError, ArithmeticError) as error:
            raise ValueError(name) from error
    if name in _TRIGONOMETRY:
        radians = {unit: math.radians(size) for unit, size in DEGREES.items()}
        return _TRIGONOMETRY[name](_sum(significant(token.arguments), radians, names))
    if name in _OTHER_FUNCTIONS or unit in _OTHER_UNITS:
        raise not_drawn(f"the CSS value {token.serialize()}")
    raise ValueError(token.type)


def _sum(tokens: list[Token], units: Mapping[str, float], names: Mapping[str, float]) -> float:
    first, *rest = (evaluate(token, units, names) for token in tokens[::2])
    terms = [first]
    for operator, value in zip(tokens[1::2], rest, strict=True):
        if operator == "*" or operator == "/":
            terms[-1] *= value if operator == "*" else 1 / value
        elif operator == "+" or operator == "-":
            terms.append(value if operator == "+" else -value)
        else:
            raise ValueError(operator.type)
    return sum(terms)


def position(tokens: list[Token], context: Context, size: tuple[float, float]) -> tuple[float, float]:
    """A point in a box of this size, as `transform-origin` and the `at` of a shape give it."""
    parts = [tokens[:2], tokens[2:]] if len(tokens) == 4 else [[token] for token in tokens[:2]]
    first, second = [*parts, tokens_of("center")][:2]
    if word(first[0]) in ("top", "bottom") or word(second[0]) in ("left", "right"):
        first, second = second, first

    def along(part: list[Token], side: float, start: str, end: str) -> float:
        share = {start: 0, "center": 0.5, end: 1}.get(word(part[0]))
        if share is None:
            return length(only(part), context, side)
        return share * side + sum(length(offset, context, side) for offset in part[1:]) * (1 - 2 * share)

    return along(first, size[0], "left", "right"), along(second, size[1], "top", "bottom")
