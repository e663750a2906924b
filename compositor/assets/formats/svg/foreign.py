"""What else lives in SVG files: HTML, Inkscape's drafts of SVG 2, and animation."""

import re
from xml.etree.ElementTree import Element

from compositor.assets.formats.svg.limits import not_drawn
from compositor.assets.formats.svg.tree import link_of, local_name

_EXTENSIONS = {"http://www.w3.org/1999/xhtml", "http://www.w3.org/1998/Math/MathML"}
_PAINTING_STYLE = re.compile(r"[\w-]*gradient|backdrop-filter|background|border|box-shadow")
_PAINTING_ELEMENTS = {"img", "svg", "canvas", "video", "input", "button", "hr", "iframe", "table"}
_FORMATTING = {"b", "strong", "i", "em", "u", "s", "strike", "font", "sub", "sup", "h1", "h2", "h3", "li"}
_ANIMATIONS = ("animate", "animateTransform", "animateMotion", "set")
_TIME = re.compile(r"\s*[-+]?[\d.:]+[a-z]*\s*")


def is_offered(element: Element) -> bool:
    """Its conditions hold. Browsers no longer test `requiredFeatures`."""
    extensions, languages = element.get("requiredExtensions"), element.get("systemLanguage")
    if extensions is not None and not (extensions.split() and _EXTENSIONS.issuperset(extensions.split())):
        return False
    return languages is None or any(tag.strip().partition("-")[0] == "en" for tag in languages.split(","))


def chosen(switch: Element) -> list[Element]:
    """The child that is drawn. A stand-in takes the place of HTML if it says the same."""
    offered = [
        child
        for child in switch
        if is_offered(child)
        and child.tag not in ("title", "desc", "metadata", "style")
        and "}" not in child.tag
    ]
    if len(offered) > 1 and offered[0].tag == "foreignObject":
        html, stand_in = offered[:2]
        is_formatted = any(local_name(each) in _FORMATTING for each in html.iter())
        if not _letters(stand_in) or (_letters(stand_in) == _letters(html) and not is_formatted):
            return [stand_in]
    return offered[:1]


def check_shows_nothing(element: Element) -> None:
    """For a `foreignObject` or a `flowRoot`."""
    styles = " ".join(each.get("style", "") for each in element.iter() if "}" in each.tag)
    painting = [
        *_PAINTING_STYLE.findall(styles),
        *{local_name(each) for each in element.iter()} & _PAINTING_ELEMENTS,
    ]
    if _letters(element):
        raise not_drawn(f"text in a {element.tag}", "turn it into plain SVG text, or into paths")
    if painting:
        raise not_drawn(f"HTML in a foreignObject ({max(painting, key=len)})")


def animated(parents: dict[Element, Element], by_id: dict[str | None, Element]) -> dict[Element | None, str]:
    """The elements that move by themselves, and what moves each. An animation that waits for a click never runs."""
    return {
        by_id.get(link_of(element)[1:]) if link_of(element) else parent: f"<{element.tag}>"
        for element, parent in parents.items()
        if element.tag in _ANIMATIONS and any(map(_TIME.fullmatch, element.get("begin", "0").split(";")))
    }


def _letters(element: Element) -> str:
    return "".join("".join(element.itertext()).split())
