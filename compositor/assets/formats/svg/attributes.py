"""An element's attributes and computed style, as the attributes that resvg is given."""

from contextlib import suppress
from xml.etree.ElementTree import Element

from compositor.assets.formats.svg.cascade import Style
from compositor.assets.formats.svg.limits import not_drawn
from compositor.assets.formats.svg.nodes import SHAPES
from compositor.assets.formats.svg.properties import ATTRIBUTES, GEOMETRY
from compositor.assets.formats.svg.tree import XML_SPACE
from compositor.assets.formats.svg.values import tokens_of

TEXT = ("text", "tspan", "textPath")
_LEFT_OUT = ATTRIBUTES | {
    "id",
    "class",
    "style",
    "href",
    "systemLanguage",
    "requiredExtensions",
    "requiredFeatures",
}
_BOX = ("x", "y", "width", "height")
_GEOMETRY = {
    "rect": (*_BOX, "rx", "ry"), "circle": ("cx", "cy", "r"), "ellipse": ("cx", "cy", "rx", "ry"), "path": ("d",),
    "line": ("x1", "y1", "x2", "y2"), "image": _BOX, "use": _BOX, "svg": _BOX, "symbol": _BOX,
}  # fmt: skip
_PAINT = (
    "fill", "fill-opacity", "fill-rule", "clip-rule", "stroke", "stroke-opacity", "stroke-width", "stroke-dasharray",
    "stroke-dashoffset", "stroke-miterlimit", "stroke-linecap", "stroke-linejoin", "paint-order", "shape-rendering",
    "visibility",
)  # fmt: skip
_TYPE = (
    "font-size", "letter-spacing", "word-spacing", "text-anchor", "writing-mode", "dominant-baseline",
    "alignment-baseline", "baseline-shift",
)  # fmt: skip
MARKERS = ("marker-start", "marker-mid", "marker-end")
# Inherited values are written where they are used, so nothing is left to resvg's own inheritance.
_USED = (
    dict.fromkeys((*SHAPES, "use"), _PAINT)
    | dict.fromkeys(("path", "line", "polyline", "polygon"), _PAINT + MARKERS)
    | dict.fromkeys(TEXT, _PAINT + _TYPE)
    | {"image": ("visibility",), "stop": ("stop-color", "stop-opacity"), "mask": ("mask-type",)}
    | dict.fromkeys(("svg", "symbol", "marker", "pattern"), ("overflow",))
)
_OF_FILTERS = ("flood-color", "flood-opacity", "lighting-color", "color-interpolation-filters")
_DECORATIONS = ("underline", "overline", "line-through")


def attributes_of(element: Element, style: Style) -> dict[str, str]:
    """References are still the document's own."""
    tag, values = "tspan" if element.tag == "a" else element.tag, style.values
    written = {name: value for name, value in element.items() if name not in _LEFT_OUT and "}" not in name}
    for name in _GEOMETRY.get(tag, ()):
        written.pop(name, None)
        if (value := values[name] if name in values else _geometry(element, name, style)) != "auto":
            written[name] = value
    for name in _OF_FILTERS if tag.startswith("fe") else _USED.get(tag, ()):
        if name in values:
            written[name] = values[name].replace("currentColor", style.context.color)
    if "opacity" in values:
        written["opacity"] = values["opacity"]
    if lines := [line for line in _DECORATIONS if line in values.get("text-decoration", "")]:
        written["text-decoration"] = " ".join(lines)
    if tag in TEXT:
        written[XML_SPACE] = (
            "preserve" if values.get("white-space", "").startswith(("pre", "break")) else "default"
        )
    if values.get("mix-blend-mode") == "plus-lighter":
        raise not_drawn("mix-blend-mode: plus-lighter")
    if values.get("offset-path", "none") != "none":
        raise not_drawn("offset-path")
    if inline := [name for name in ("mix-blend-mode", "isolation", "image-rendering") if name in values]:
        written["style"] = ";".join(f"{name}:{values[name]}" for name in inline)
    return written


def _geometry(element: Element, name: str, style: Style) -> str:
    text = element.get(name, "")
    if name == "d" or text.removeprefix("-").replace(".", "", 1).isdecimal():
        return text
    with suppress(ValueError):
        return GEOMETRY[name.rstrip("12")](tokens_of(text), style.context) if text else "auto"
    return "auto"
