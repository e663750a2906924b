"""A `text` element and its spans."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from compositor.assets.formats.svg.cascade import Style
from compositor.assets.formats.svg.chunks import RIGHT_TO_LEFT, is_placed_singly, keep_glyphs
from compositor.assets.formats.svg.faces import Families
from compositor.assets.formats.svg.fonts import Fonts
from compositor.assets.formats.svg.foreign import is_offered
from compositor.assets.formats.svg.limits import NotDrawn, not_drawn
from compositor.assets.formats.svg.nodes import SHAPES
from compositor.assets.formats.svg.rewrite import Rewriter
from compositor.assets.formats.svg.tree import XML_SPACE, link_of

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_MIRRORED = {"start": "end", "end": "start", "middle": "middle"}


def set_text(
    fonts: Fonts, families: Families, rewriter: Rewriter, element: Element, style: Style, written: Element
) -> None:
    def add(text: str | None) -> None:
        try:
            fonts.add_text(written, text or "", style, families, _language(element, rewriter))
        except NotDrawn:
            if _shows(written):
                raise

    if style.values.get("direction") == "rtl":  # resvg takes all text for left to right, but heeds this mark.
        if is_placed_singly(element):
            raise not_drawn(
                "direction: rtl on characters that are placed one by one", "turn the text into paths"
            )
        written.set("text-anchor", _MIRRORED[written.get("text-anchor", "start")])
        written.text = RIGHT_TO_LEFT * (element.tag == "text" or "x" in element.attrib)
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
    if element.tag == "text":
        _collapse_spaces(written)
        try:
            keep_glyphs(written, fonts.instances)
        except NotDrawn:
            if any(map(_shows, written.iter())):
                raise
            written.text, written[:] = None, []  # resvg may panic over it, seen or not.


def _shows(written: Element) -> bool:
    paints = written.get("fill"), written.get("stroke", "none")
    return written.get("visibility", "visible") == "visible" and paints != ("none", "none")


def _collapse_spaces(text: Element) -> None:
    """resvg would also drop some that lie at the edge of a span."""

    def pieces(element: Element) -> Iterator[tuple[Element, str, bool]]:
        is_kept, element.attrib[XML_SPACE] = element.get(XML_SPACE) == "preserve", "preserve"
        yield element, "text", is_kept
        for child in element:
            yield from pieces(child)
            yield child, "tail", is_kept

    before, last = " ", (text, "text", True)
    for element, place, is_kept in pieces(text):
        words = re.sub(r"[\t\r\n]", " ", getattr(element, place) or "")
        if not is_kept:
            words = re.sub(f"(^{RIGHT_TO_LEFT}?) +", r"\1", words) if before == " " else words
            words = re.sub(" +", " ", words)
        setattr(element, place, words)
        if words.strip(RIGHT_TO_LEFT):
            before, last = words[-1], (element, place, is_kept)
    element, place, is_kept = last
    if not is_kept:
        setattr(element, place, getattr(element, place).removesuffix(" "))


def _language(element: Element | None, rewriter: Rewriter) -> str | None:
    while element is not None and not {_XML_LANG, "lang"} & element.attrib.keys():
        element = rewriter.parents.get(element)
    return None if element is None else element.get(_XML_LANG, element.get("lang"))
