"""The CSS properties that change an SVG picture: which values are valid, and what each computes to."""

from collections.abc import Callable
from functools import partial

from compositor.assets.formats.svg import transforms
from compositor.assets.formats.svg.colors import as_oklab, hex_color
from compositor.assets.formats.svg.limits import not_drawn
from compositor.assets.formats.svg.values import (
    Context,
    Token,
    function,
    length,
    number,
    only,
    position,
    split,
    text_of,
    url_of,
    word,
)

Compute = Callable[[list[Token], Context], str]

_FONT_SIZES = {
    "xx-small": 9, "x-small": 10, "small": 13, "medium": 16, "large": 18, "x-large": 24, "xx-large": 32,
    "xxx-large": 48,
}  # fmt: skip
_WIDTHS = {
    "ultra-condensed": 50, "extra-condensed": 62.5, "condensed": 75, "semi-condensed": 87.5, "normal": 100,
    "semi-expanded": 112.5, "expanded": 125, "extra-expanded": 150, "ultra-expanded": 200,
}  # fmt: skip
_BASELINES = (
    "auto baseline alphabetic ideographic middle central mathematical hanging text-before-edge text-after-edge "
    "before-edge after-edge"
)
_BLEND_MODES = (
    "normal multiply screen overlay darken lighten color-dodge color-burn hard-light soft-light difference "
    "exclusion hue saturation color luminosity plus-lighter"
)


def _one_of(words: str) -> Compute:
    by_lower_case = {each.lower(): each for each in words.split()}

    def compute(tokens: list[Token], _: Context) -> str:
        if (given := word(only(tokens))) not in by_lower_case:
            raise ValueError(given)
        return by_lower_case[given]

    return compute


def _as_given(tokens: list[Token], _: Context) -> str:
    return text_of(tokens)


def _words(tokens: list[Token], _: Context) -> str:
    return text_of(tokens).lower()


def _color(tokens: list[Token], context: Context) -> str:
    # Inkscape adds a profile's colour after the sRGB one.
    token = only([token for token in tokens if function(token) != "icc-color"])
    return "currentColor" if word(token) == "currentcolor" else hex_color(token, context)


def _stop_color(tokens: list[Token], context: Context) -> str:
    return f"{_color(tokens, context)} {as_oklab(tokens[0], context)}".strip()


def _paint(tokens: list[Token], context: Context) -> str:
    if url_of(tokens[0]) is not None:
        return f"{tokens[0].serialize()} {_paint(tokens[1:], context) if tokens[1:] else 'none'}"
    if word(tokens[0]) in ("none", "context-fill", "context-stroke"):
        return word(only(tokens))
    return _color(tokens, context)


def _reference(tokens: list[Token], _: Context) -> str:
    if word(only(tokens)) != "none" and url_of(tokens[0]) is None:
        raise ValueError("not a reference")
    return text_of(tokens)


def _opacity(tokens: list[Token], _: Context) -> str:
    return f"{min(max(number(only(tokens)), 0), 1):g}"


def _number(tokens: list[Token], _: Context) -> str:
    return f"{number(only(tokens)):g}"


def _length(axis: int | None, tokens: list[Token], context: Context, signed: bool = True) -> str:
    if word(token := only(tokens)) in ("auto", "normal"):
        return word(token)
    value = length(token, context, context.diagonal if axis is None else context.viewport[axis])
    if value < 0 and not signed:
        raise ValueError("negative")
    return f"{value:.9g}"


def _dashes(tokens: list[Token], context: Context) -> str:
    if word(tokens[0]) == "none":
        return "none"
    return " ".join(_length(None, [token], context, signed=False) for token in tokens if token != ",")


def _font_size(tokens: list[Token], context: Context) -> str:
    """Here the context's font size is the parent's."""
    named = _FONT_SIZES | {"larger": context.font_size * 1.2, "smaller": context.font_size / 1.2}
    size = named.get(word(only(tokens))) or length(tokens[0], context, context.font_size)
    if size < 0:
        raise ValueError("negative")
    return f"{size:.9g}"


def _font_weight(tokens: list[Token], context: Context) -> str:
    named = {"normal": "400", "bold": "700", "bolder": "bolder", "lighter": "lighter"}
    return named.get(word(only(tokens))) or _number(tokens, context)


def _font_width(tokens: list[Token], _: Context) -> str:
    return f"{_WIDTHS.get(word(only(tokens))) or 100 * number(tokens[0]):g}"


def _font_family(tokens: list[Token], _: Context) -> str:
    """One name to a line."""
    families = split(tokens)
    if any(token.type not in ("ident", "string") for token in tokens if token != ",") or not all(families):
        raise ValueError("not a name")
    return "\n".join(" ".join(token.value for token in family) for family in families)


def _baseline_shift(tokens: list[Token], context: Context) -> str:
    if word(only(tokens)) in ("baseline", "sub", "super"):
        return word(tokens[0])
    return f"{length(tokens[0], context, context.font_size):g}"


def _origin(tokens: list[Token], context: Context) -> str:
    position(tokens, context, (1, 1))
    return text_of(tokens)


def _path(tokens: list[Token], _: Context) -> str:
    if word(token := only(tokens)) == "none":
        return ""
    if function(token) == "shape":
        raise not_drawn("the CSS function shape()")
    if function(token) != "path":
        raise ValueError("not a path")
    return str(only(split(token.arguments)[0]).value)


def _functions(tokens: list[Token], _: Context) -> str:
    """They are taken apart once the element's box is known."""
    if not all(
        token.type in ("function", "url") or word(token).endswith(("none", "-box")) for token in tokens
    ):
        raise ValueError("not a function")
    return text_of(tokens)


_RULE = _one_of("nonzero evenodd")
_SIGNED = partial(_length, None)
INHERITED: dict[str, Compute] = {
    "font-size": _font_size, "color": _color, "fill": _paint, "stroke": _paint, "fill-opacity": _opacity,
    "stroke-opacity": _opacity, "fill-rule": _RULE, "clip-rule": _RULE, "paint-order": _words,
    "stroke-width": partial(_length, None, signed=False), "stroke-dasharray": _dashes,
    "stroke-dashoffset": _SIGNED, "stroke-miterlimit": _number, "stroke-linecap": _one_of("butt round square"),
    "stroke-linejoin": _one_of("miter round bevel"), "marker-start": _reference, "marker-mid": _reference,
    "marker-end": _reference, "visibility": _one_of("visible hidden collapse"),
    "color-interpolation": _one_of("auto sRGB linearRGB"),
    "color-interpolation-filters": _one_of("auto sRGB linearRGB"),
    "shape-rendering": _one_of("auto optimizeSpeed crispEdges geometricPrecision"),
    "image-rendering": _one_of("auto optimizeSpeed optimizeQuality pixelated crisp-edges"),
    "font-family": _font_family, "font-weight": _font_weight, "font-stretch": _font_width, "font-style": _words,
    "font-variant": _words, "font-variant-caps": _words, "font-variant-ligatures": _words,
    "font-variant-numeric": _words, "font-kerning": _one_of("auto normal none"),
    "font-feature-settings": _as_given, "font-variation-settings": _as_given,
    "font-optical-sizing": _one_of("auto none"), "font-synthesis": _words, "font-size-adjust": _words,
    "letter-spacing": _SIGNED, "word-spacing": _SIGNED, "text-anchor": _one_of("start middle end"),
    "dominant-baseline": _one_of(_BASELINES), "direction": _one_of("ltr rtl"), "white-space": _words,
    "writing-mode": _one_of("horizontal-tb vertical-rl vertical-lr lr lr-tb rl rl-tb tb tb-rl"),
    "text-orientation": _words, "text-transform": _words, "text-shadow": _words,
}  # fmt: skip
GEOMETRY: dict[str, Compute] = {
    "x": partial(_length, 0), "y": partial(_length, 1), "cx": partial(_length, 0), "cy": partial(_length, 1),
    "width": partial(_length, 0, signed=False), "height": partial(_length, 1, signed=False),
    "rx": partial(_length, 0, signed=False), "ry": partial(_length, 1, signed=False),
    "r": partial(_length, None, signed=False), "d": _path,
}  # fmt: skip
PROPERTIES: dict[str, Compute] = INHERITED | GEOMETRY | {
    "display": _words, "opacity": _opacity, "overflow": _words, "mix-blend-mode": _one_of(_BLEND_MODES),
    "isolation": _one_of("auto isolate"), "clip-path": _functions, "filter": _functions,
    "mask-type": _one_of("luminance alpha"), "mask-mode": _words, "vector-effect": _words, "stop-color": _stop_color,
    "stop-opacity": _opacity, "flood-color": _color, "flood-opacity": _opacity, "lighting-color": _color,
    "transform-origin": _origin, "transform-box": _words, "baseline-shift": _baseline_shift,
    "alignment-baseline": _one_of(_BASELINES), "text-decoration": _words, "unicode-bidi": _words,
    "background-color": _color, "background-image": _words, "border": _words, "border-radius": _words,
    "padding": _words, "outline": _words, "offset-path": _words, "animation-name": _as_given,
    "mask-image": _as_given,
} | {name: partial(transforms.as_functions, name) for name in transforms.PROPERTIES}  # fmt: skip

ATTRIBUTES = PROPERTIES.keys() - GEOMETRY.keys() - {
    "translate", "rotate", "scale", "transform-box", "mix-blend-mode", "isolation", "font-kerning", "white-space",
    "text-transform", "text-shadow", "background-color", "background-image", "border", "border-radius", "padding",
    "outline", "font-feature-settings", "font-variation-settings", "mask-image", "mask-mode",
} | {"mask"}  # fmt: skip
"""Those that may also be written as an attribute."""

_ALIASES = {
    "mask": "mask-image", "-webkit-mask": "mask-image", "-webkit-mask-image": "mask-image",
    "-webkit-clip-path": "clip-path", "-webkit-filter": "filter", "-webkit-transform": "transform",
    "-webkit-transform-origin": "transform-origin", "animation": "animation-name", "offset": "offset-path",
    "-webkit-animation": "animation-name", "text-decoration-line": "text-decoration", "font-width": "font-stretch",
    "white-space-collapse": "white-space", "border-style": "border", "outline-style": "outline",
}  # fmt: skip
_FONT = ("font-style", "font-variant", "font-weight", "font-stretch", "font-size", "font-family")
_SHORTHANDS = {
    "font": _FONT,
    "marker": ("marker-start", "marker-mid", "marker-end"),
    "background": ("background-color", "background-image"),
}


def longhands(name: str) -> tuple[str, ...]:
    """The properties here that a declaration of this name sets."""
    name = _ALIASES.get(name, name)
    return (name,) if name in PROPERTIES else _SHORTHANDS.get(name, ())


def compute(name: str, declared_as: str, tokens: list[Token], context: Context) -> str:
    if not tokens or any(token.type == "error" for token in tokens):
        raise ValueError("no value")
    if declared_as == "font":
        return _of_font(name, tokens, context)
    if declared_as == "background":
        return _of_background(name, tokens, context)
    return PROPERTIES[name](tokens, context)


def _of_font(name: str, tokens: list[Token], context: Context) -> str:
    parts = {"font-style": "normal", "font-variant": "normal", "font-weight": "400", "font-stretch": "100"}
    for at, token in enumerate(tokens):
        if word(token) in ("italic", "oblique", "small-caps"):
            parts["font-variant" if word(token) == "small-caps" else "font-style"] = word(token)
        elif word(token) in ("bold", "bolder", "lighter") or token.type == "number":
            parts["font-weight"] = _font_weight([token], context)
        elif word(token) in _WIDTHS:
            parts["font-stretch"] = _font_width([token], context)
        else:
            family = tokens[at + (3 if "/" in tokens else 1) :]
            parts |= {"font-size": _font_size([token], context), "font-family": _font_family(family, context)}
            return parts[name]
    raise ValueError("no size")


def _of_background(name: str, tokens: list[Token], context: Context) -> str:
    images = [token for token in tokens if function(token).endswith("gradient") or url_of(token) is not None]
    if name == "background-image":
        return text_of(images) or "none"
    for token in tokens:
        try:
            return _color([token], context)
        except ValueError:
            continue
    return "#00000000"
