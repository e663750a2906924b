"""XML, held to its limits before a tree is built, which takes twenty times the bytes of the text or more."""

from collections.abc import Callable
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.parsers import expat


def parse_xml(data: bytes | str, check: Callable[[str, int, int], None]) -> Element:
    """`check` may raise. It gets each element's name, how many came before it, and how many enclose it.

    A name that has a namespace holds a `}`. Expat reads no external entity, and stops internal ones that multiply.
    """
    count = depth = 0

    def start(name: str, _attributes: object) -> None:
        nonlocal count, depth
        check(name, count, depth)
        count, depth = count + 1, depth + 1

    def end(_name: str) -> None:
        nonlocal depth
        depth -= 1

    parser = expat.ParserCreate(namespace_separator="}")
    parser.StartElementHandler, parser.EndElementHandler, parser.ordered_attributes = start, end, True
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        raise ElementTree.ParseError(str(error)) from None
    return ElementTree.fromstring(data)
