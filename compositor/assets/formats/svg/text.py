"""A `text` element and its spans."""

from xml.etree.ElementTree import Element

from compositor.assets.formats.svg.cascade import Style
from compositor.assets.formats.svg.faces import Families
from compositor.assets.formats.svg.fonts import Fonts
from compositor.assets.formats.svg.foreign import is_offered
from compositor.assets.formats.svg.limits import NotDrawn, not_drawn
from compositor.assets.formats.svg.nodes import SHAPES
from compositor.assets.formats.svg.rewrite import Rewriter
from compositor.assets.formats.svg.tree import link_of, numbers_in

_RIGHT_TO_LEFT = "\u202b"
_MIRRORED = {"start": "end", "end": "start", "middle": "middle"}


def set_text(
    fonts: Fonts, families: Families, rewriter: Rewriter, element: Element, style: Style, written: Element
) -> None:
    def add(text: str | None) -> None:
        try:
            fonts.add_text(written, text or "", style, families)
        except NotDrawn:
            paints = written.get("fill"), written.get("stroke", "none")
            if written.get("visibility", "visible") == "visible" and paints != ("none", "none"):
                raise

    if style.values.get("direction") == "rtl":  # resvg takes all text for left to right, but heeds this mark.
        if any(len(numbers_in(element.get(name, ""))) > 1 for name in ("x", "y", "dx", "dy", "rotate")):
            raise not_drawn(
                "direction: rtl on characters that are placed one by one", "turn the text into paths"
            )
        written.set("text-anchor", _MIRRORED[written.get("text-anchor", "start")])
        written.text = _RIGHT_TO_LEFT * (element.tag == "text" or "x" in element.attrib)
    add(element.text)
    for child in element:
        if child.tag in ("tspan", "a", "textPath") and is_offered(child):
            own = rewriter.style_of(child, style)
            if own.values.get("display") != "none":
                written.append(span := rewriter.written(child, own))
                if child.tag == "textPath":
                    span.set("href", f"#{rewriter.definition(link_of(child), SHAPES)}")
                else:
                    span.tag = "tspan"
                set_text(fonts, families, rewriter, child, own, span)
        add(child.tail)
    if "textLength" in written.attrib and len(written):
        raise not_drawn("textLength over several spans", "turn the text into paths")
