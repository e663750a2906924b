"""Today's CSS colours, as the hexadecimal sRGB that resvg knows."""

from typing import TYPE_CHECKING

from tinycss2.color4 import parse_color

from compositor.assets.formats.svg.limits import not_drawn
from compositor.assets.formats.svg.values import (
    DEGREES,
    Context,
    Token,
    evaluate,
    function,
    number,
    only,
    significant,
    split,
    text_of,
    tokens_of,
    word,
)

if TYPE_CHECKING:
    from coloraide import Color

# As Chromium has them in a light theme. The last is a name that tinycss2 lacks.
_NAMES = {
    "canvas": "#fff", "canvastext": "#000", "field": "#fff", "fieldtext": "#000", "window": "#fff",
    "windowtext": "#000", "buttonface": "#efefef", "buttontext": "#000", "graytext": "#808080",
    "linktext": "#00e", "visitedtext": "#551a8b", "activetext": "#f00", "mark": "#ff0", "marktext": "#000",
    "rebeccapurple": "#639",
}  # fmt: skip
# The names of each function's parts, and what CSS multiplies coloraide's values by.
_PARTS = {
    "rgb": ("srgb", "rgb", (255, 255, 255)), "hsl": ("hsl", "hsl", (1, 100, 100)),
    "hwb": ("hwb", "hwb", (1, 100, 100)), "lab": ("lab", "lab", (1, 1, 1)), "lch": ("lch", "lch", (1, 1, 1)),
    "oklab": ("oklab", "lab", (1, 1, 1)), "oklch": ("oklch", "lch", (1, 1, 1)),
}  # fmt: skip


def hex_color(token: Token, context: Context) -> str:
    """`#rrggbbaa`. What lies outside sRGB is clipped, as browsers do on an sRGB screen."""
    plain = parse_color(token) if token.type != "function" or function(token) in ("rgb", "rgba") else None
    if plain is None or isinstance(plain, str):
        plain = _color(token, context).convert("srgb").normalize(nans=False)[:]
    return "#" + bytes(int(min(max(part or 0, 0), 1) * 255 + 0.5) for part in plain).hex()


def as_oklab(token: Token, context: Context) -> str:
    """Empty for the older ways to write a colour, which are mixed in sRGB."""
    if function(token) == "light-dark":
        return as_oklab(split(token.arguments)[0][0], context)
    if function(token) in ("", "rgb", "rgba", "hsl", "hsla", "hwb"):
        return ""
    return _color(token, context).convert("oklab").to_string(fit=False)


def _color(token: Token, context: Context) -> "Color":
    from coloraide import Color  # Slow to import, and most files do without it.

    name = function(token)
    if not name:
        return Color(
            context.color if word(token) == "currentcolor" else _NAMES.get(word(token), token.serialize())
        )
    if name == "light-dark":
        light, _ = split(token.arguments)
        return _color(only(light), context)
    if name == "color-mix":
        return _mixed(split(token.arguments), context)
    if name in ("contrast-color", "alpha", "if"):
        raise not_drawn(f"the CSS colour {name}()")
    arguments = significant(token.arguments)
    names: dict[str, float] = {}
    if len(arguments) > 2 and word(arguments[0]) == "from":
        origin, arguments = _color(arguments[1], context), arguments[2:]
        space = word(arguments[0])
        of_space = _space(space), "xyz" if space.startswith("xyz") else "rgb", (1, 1, 1)
        space, letters, scales = _PARTS.get(name.removesuffix("a"), of_space)
        coordinates = origin.convert(space).coords(nans=False)
        names = {each: value * scale for each, value, scale in zip(letters, coordinates, scales, strict=True)}
        names["alpha"] = origin.alpha()
        if "/" not in arguments:
            arguments += tokens_of("/ alpha")
    parts = [_part(each, names) if function(each) or word(each) in names else each for each in arguments]
    return Color(f"{name}({text_of(parts)})")


def _part(token: Token, names: dict[str, float]) -> Token:
    if "%" in token.serialize():
        return only(tokens_of(f"{evaluate(token, {'%': 1}, names):f}%"))
    return only(tokens_of(f"{evaluate(token, DEGREES, names):f}"))


def _space(name: str) -> str:
    return "xyz-d65" if name == "xyz" else name


def _mixed(parts: list[list[Token]], context: Context) -> "Color":
    method, *ends = parts if len(parts) == 3 else [tokens_of("in oklab"), *parts]
    _, space, *hue = map(word, method)
    first, second = (_color(only([token for token in end if not _is_share(token)]), context) for end in ends)
    given = [next((number(token) for token in end if _is_share(token)), None) for end in ends]
    one = given[0] if given[0] is not None else 0.5 if given[1] is None else 1 - given[1]
    other = 1 - one if given[1] is None else given[1]
    if one + other <= 0:
        raise ValueError("nothing is mixed")
    mixed = first.mix(second, other / (one + other), space=_space(space), hue=hue[0] if hue else "shorter")
    return mixed.set("alpha", mixed.alpha() * min(one + other, 1))


def _is_share(token: Token) -> bool:
    return bool(token.type == "percentage" or function(token) == "calc")
