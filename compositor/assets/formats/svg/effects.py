"""An element's transform, clip, mask and filter."""

from contextlib import suppress
from itertools import groupby
from typing import Protocol
from xml.etree.ElementTree import Element

from fontTools.misc.transform import Transform

from compositor.assets.formats.svg.clips import clip_path
from compositor.assets.formats.svg.filters import filter_of
from compositor.assets.formats.svg.limits import NotDrawn, not_drawn
from compositor.assets.formats.svg.nodes import Node
from compositor.assets.formats.svg.transforms import Box, matrix_of, written
from compositor.assets.formats.svg.values import function, tokens_of, url_of, word


class Definitions(Protocol):
    def define(self, written: Element) -> str: ...

    def reference(self, link: str, kinds: tuple[str, ...]) -> str | None: ...


def matrix_for(node: Node, is_root: bool = False) -> Transform:
    """The root is a CSS box, which is all of the canvas, and turns about its centre."""
    values = ({"transform-origin": "center"} if is_root else {}) | node.style.values
    kind = "view-box" if is_root else values.get("transform-box", "view-box")
    return matrix_of(values, node.style.context, lambda: node.box(kind, f"transform-box: {kind}"))


def add_effects(node: Node, definitions: Definitions, is_root: bool = False) -> None:
    values, context, node.matrix = node.style.values, node.style.context, matrix_for(node, is_root)
    if node.matrix:
        node.written.set("transform", written(node.matrix))
    found: dict[str, str | None] = {}
    if (clip := values.get("clip-path", "none")) != "none":
        tokens = tokens_of(clip)
        if (link := url_of(tokens[0])) is not None:
            found["clip-path"] = definitions.reference(link, ("clipPath",))
        else:
            shape, named = (
                next(filter(function, tokens), None),
                next(filter(None, map(word, tokens)), "stroke-box"),
            )
            around = node.box("view-box" if is_root else named, "a clip-path shape")
            with suppress(ValueError):
                found["clip-path"] = f"url(#{definitions.define(clip_path(shape, around, context))})"
    if (mask := values.get("mask-image", "none")) != "none":
        token, *rest = tokens_of(mask)
        if (
            rest
            or "#" not in (link := url_of(token) or "")
            or link.startswith("data:")
            or "mask-mode" in values
        ):
            raise not_drawn("a CSS mask that is more than a link to a <mask>")
        found["mask"] = definitions.reference(link, ("mask",))
    if values.get("filter", "none") != "none":
        with suppress(ValueError):
            found["filter"] = _filters(node, definitions, is_root)
    node.written.attrib.update({name: value for name, value in found.items() if value})


def _filters(node: Node, definitions: Definitions, is_root: bool) -> str:
    references = []
    for is_link, run in groupby(
        tokens_of(node.style.values["filter"]), lambda token: url_of(token) is not None
    ):
        if is_link:
            references += [definitions.reference(url_of(token) or "", ("filter",)) for token in run]
        else:
            element = filter_of(list(run), _painted_box(node, is_root), node.style.context)
            references.append(f"url(#{definitions.define(element)})")
    return " ".join(filter(None, references))


def _painted_box(node: Node, is_root: bool) -> Box:
    """Text and the filters of children are not measured, and may reach as far again as the viewport is large."""
    width, height = node.style.context.viewport
    try:
        box = node.box("view-box" if is_root else "stroke-box", "a filter")
    except NotDrawn:
        box = 0, 0, width, height
    else:
        if not any(child.is_tied_to_canvas for child in node.children):
            return box
    return box[0] - width / 2, box[1] - height / 2, box[2] + width, box[3] + height
