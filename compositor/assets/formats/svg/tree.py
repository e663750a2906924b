"""Reading an SVG document: its tree, its size, and what it embeds."""

import base64
import gzip
import io
import re
from urllib.parse import unquote_to_bytes
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from compositor.assets.formats import READABLE
from compositor.assets.formats.markup import parse_xml
from compositor.assets.formats.svg import limits
from compositor.errors import DamagedFile, LimitExceeded, UnsupportedFile
from compositor.settings import Settings

NAMESPACE = "http://www.w3.org/2000/svg"
XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_XLINK_HREF = "{http://www.w3.org/1999/xlink}href"
_UNSIZED = 300.0, 150.0  # As in CSS.
_LONGEST_SIDE = 4096
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_ENCODING = re.compile(rb"<\?xml[^>]{1,100}encoding=[\"']((?!utf-?16)[\w-]+)", re.IGNORECASE)


def parse_svg(data: bytes, settings: Settings) -> Element:
    """SVG's own elements lose their namespace, and so only those of others have one."""
    is_packed = data.startswith(b"\x1f\x8b")
    if is_packed:
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(settings.max_upload_bytes + 1)
        if len(data) > settings.max_upload_bytes:
            raise LimitExceeded(f"the gzip file unpacks to more than {settings.max_upload_bytes:,} bytes")
    data = data.lstrip()
    if b"\0" not in data[:4]:  # Unless it is UTF-16, counting its tags is far quicker than parsing them.
        _check_element("", data.count(b"<") - sum(map(data.count, (b"</", b"<!", b"<?"))) - 1, 0)
    stated = _ENCODING.match(data)  # Expat itself reads no multi-byte encoding but Unicode's.
    try:
        root = parse_xml(data.decode(stated[1].decode()) if stated else data, _check_element)
    except ElementTree.ParseError:
        if b"<svg" in data and b"<html" not in data:
            raise
        root = Element("not XML")
    if local_name(root) != "svg":
        kind = "a gzip archive" if is_packed else "HTML" if b"<html" in data.lower() else "XML or text"
        raise UnsupportedFile(f"this is {kind}, and not {READABLE}")
    for element in root.iter():
        element.tag = element.tag.removeprefix(f"{{{NAMESPACE}}}")
    return root


def _check_element(_name: str, before: int, depth: int) -> None:
    if before >= limits.MAX_ELEMENTS:
        raise LimitExceeded(f"the SVG file has more than {limits.MAX_ELEMENTS:,} elements")
    if depth > limits.MAX_DEPTH:
        raise LimitExceeded(f"the SVG file nests more than {limits.MAX_DEPTH} deep")


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def link_of(element: Element) -> str:
    return element.get("href", element.get(_XLINK_HREF, "")).strip()


def numbers_in(text: str) -> list[float]:
    return [float(number) for number in _NUMBER.findall(text)]


def view_box(element: Element) -> list[float] | None:
    box = numbers_in(element.get("viewBox", ""))
    return box if len(box) == 4 and min(box[2:]) > 0 else None


def natural_size(
    root: Element, width: float | None, height: float | None, settings: Settings
) -> tuple[float, float]:
    """What its own `width` and `height` leave open comes from the view box."""
    if any(side is not None and side <= 0 for side in (width, height)):
        raise DamagedFile("the SVG file has no pixels")
    if box := view_box(root):
        # The units of so large a box are not meant as pixels.
        if not (width or height) and box[2] * box[3] > settings.max_image_pixels:
            width = _LONGEST_SIDE * box[2] / max(box[2:])
        width = width or (height * box[2] / box[3] if height else box[2])
        return width, height or width * box[3] / box[2]
    return width or _UNSIZED[0], height or _UNSIZED[1]


def data_of(url: str) -> bytes:
    header, _, body = url.partition(",")
    data = unquote_to_bytes(body)
    return base64.b64decode(data + b"==") if header.lower().endswith("base64") else data
