"""Reading an SVG document: its tree, its size, and what it embeds."""

import base64
from urllib.parse import unquote_to_bytes
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from compositor.assets.fonts import BUILT_IN_FONT, is_ignorable, name_character
from compositor.assets.formats import READABLE
from compositor.errors import DamagedFile, InvalidInput, UnsupportedFile

NAMESPACE = "http://www.w3.org/2000/svg"
_PIXELS_PER = {
    "": 1,
    "px": 1,
    "in": 96,
    "cm": 96 / 2.54,
    "mm": 96 / 25.4,
    "pt": 4 / 3,
    "pc": 16,
    "em": 16,
    "ex": 8,
}
_UNSIZED = 300.0, 150.0  # As in CSS.


def parse_svg(data: bytes) -> Element:
    # Expat reads no external entity, and stops internal ones that multiply.
    try:
        root = ElementTree.fromstring(data.lstrip())
    except ElementTree.ParseError:
        if b"<svg" in data and b"<html" not in data:
            raise
        root = Element("not XML")
    if local_name(root) != "svg":
        raise UnsupportedFile(f"the file is not {READABLE}")
    for element in root.iter():
        element.tag = element.tag.removeprefix(f"{{{NAMESPACE}}}")
    return root


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def natural_size(root: Element) -> tuple[float, float]:
    width, height = (_length(root.get(side, "")) for side in ("width", "height"))
    box = [float(number) for number in root.get("viewBox", "").replace(",", " ").split()]
    if len(box) == 4 and min(box[2:]) > 0:
        width = width or (height * box[2] / box[3] if height else box[2])
        return width, height or width * box[3] / box[2]
    return width or _UNSIZED[0], height or _UNSIZED[1]


def _length(text: str) -> float | None:
    """In pixels, or None for a percentage or `auto`, which leave the size to the view box."""
    number = text.strip().rstrip("abcdefghijklmnopqrstuvwxyz%")
    unit = text.strip()[len(number) :]
    if not number or unit not in _PIXELS_PER:
        return None
    if float(number) <= 0:
        raise DamagedFile("the SVG file has no pixels")
    return float(number) * _PIXELS_PER[unit]


def data_of(url: str) -> bytes:
    header, _, body = url.partition(",")
    data = unquote_to_bytes(body)
    return base64.b64decode(data + b"==") if header.endswith("base64") else data


def check_characters(text: str) -> None:
    import uharfbuzz

    font = uharfbuzz.Font(uharfbuzz.Face(uharfbuzz.Blob.from_file_path(str(BUILT_IN_FONT))))
    for character in dict.fromkeys("".join(text.split())):
        if not font.get_nominal_glyph(ord(character)) and not is_ignorable(character):
            cause = (
                f"the built-in font lacks {name_character(character)}; turn the SVG file's text into paths"
            )
            raise InvalidInput(cause)
