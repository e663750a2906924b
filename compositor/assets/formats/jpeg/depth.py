"""Finds the depth image that a phone has put in a JPEG: Google's GDepth and Dynamic Depth, or Apple's."""

import base64
import re
from collections.abc import Callable, Iterator
from itertools import takewhile
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from compositor.assets.formats.jpeg.segments import APP1, FRAMES, segments

_XMP, _EXTENDED_XMP = b"http://ns.adobe.com/xap/1.0/\0", b"http://ns.adobe.com/xmp/extension/\0"
_EXTENDED_HEADER = len(_EXTENDED_XMP) + 40  # An id, the whole length, and this part's place in it.
_GDEPTH = "{http://ns.google.com/photos/1.0/depthmap/}"
_DEPTH_MAP = "{http://ns.google.com/photos/dd/1.0/depthmap/}"
_ITEM = "{http://ns.google.com/photos/dd/1.0/item/}"
_APPLE = re.compile(rb'apdi:AuxiliaryImageType(?:>|=")(disparity|depth)')
_JPEG_START = re.compile(rb"\xff\xd8\xff")
_IMAGE_STARTS = (b"\xff\xd8\xff", b"\x89PNG")


class Found(NamedTuple):
    read: Callable[[], bytes]
    white_is_near: bool = False


def find_depth(data: bytes) -> Found | None:
    header = list(takewhile(lambda segment: segment.marker not in FRAMES, segments(data)))
    notes = [bytes(segment.body) for segment in header if segment.marker == APP1]
    if any(b"/depthmap" in note for note in notes):
        elements = [element for packet in _packets(notes) for element in packet.iter()]
        return _dynamic_depth(data, elements) or _gdepth(elements)
    return _apple_s(data) if any(bytes(segment.body[:4]) == b"MPF\0" for segment in header) else None


def _packets(notes: list[bytes]) -> Iterator[Element]:
    parts = sorted(
        (note for note in notes if note.startswith(_EXTENDED_XMP)), key=lambda n: n[:_EXTENDED_HEADER]
    )
    plain = [note.removeprefix(_XMP) for note in notes if note.startswith(_XMP)]
    for packet in *plain, b"".join(part[_EXTENDED_HEADER:] for part in parts):
        try:
            yield ElementTree.fromstring(packet.strip(b"\0 \n"))
        except ElementTree.ParseError:  # Editors keep the first packet and drop the rest.
            continue


def _value(element: Element, name: str) -> str | None:
    """XMP may have a property as an attribute or as a child. Some phones leave out the namespace's last slash."""
    spellings = name, name.replace("/}", "}")
    return next(filter(None, (element.get(each) or element.findtext(each) for each in spellings)), None)


def _first(elements: list[Element], name: str) -> str | None:
    return next(filter(None, (_value(element, name) for element in elements)), None)


def _gdepth(elements: list[Element]) -> Found | None:
    encoded = _first(elements, f"{_GDEPTH}Data")
    return Found(lambda: base64.b64decode(f"{encoded}==")) if encoded else None


def _dynamic_depth(data: bytes, elements: list[Element]) -> Found | None:
    """Its files follow the photo's end mark, in the order of its directory."""
    items = [element for element in elements if _value(element, f"{_ITEM}Mime")]
    names, wanted = (
        [_value(item, f"{_ITEM}DataURI") for item in items],
        _first(elements, f"{_DEPTH_MAP}DepthURI"),
    )
    if wanted is None or wanted not in names[1:]:
        return None
    index = names.index(wanted, 1)
    lengths = [int(_value(item, f"{_ITEM}Length") or 0) for item in items]
    while index > 1 and not lengths[index]:  # It shares the file before it.
        index -= 1
    after_photo = list(segments(data))[-1].end + int(_value(items[0], f"{_ITEM}Padding") or 0)
    # A gain map may have been put in before them, or a video after them.
    places = len(data) - sum(lengths[index:]), after_photo + sum(lengths[1:index])
    starts = [start for start in places if start >= after_photo and data.startswith(_IMAGE_STARTS, start)]
    return Found(lambda: data[starts[0] :][: lengths[index]]) if starts else None


def _apple_s(data: bytes) -> Found | None:
    """It is one of the JPEGs that follow the photo, and its own XMP says so."""
    after_photo = list(segments(data))[-1].end
    if not (mark := _APPLE.search(data, after_photo)):
        return None
    starts = [found.start() for found in _JPEG_START.finditer(data, after_photo, mark.start())]
    return Found(lambda: data[starts[-1] :], mark[1] == b"disparity") if starts else None
