"""SVG, drawn by resvg at the size asked for.

resvg would read any file that an `href` names, so it never sees the upload: it gets a tree that was
parsed, checked and written out again. It runs in a child process, since a few lines of SVG can ask
for any amount of time and memory, and it cannot be interrupted.
"""

import base64
import math
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from numpy.typing import NDArray

from compositor.assets.fonts import BUILT_IN_FAMILY, BUILT_IN_FONT
from compositor.assets.formats import open_image
from compositor.assets.formats.png import Png
from compositor.assets.formats.reader import Reader
from compositor.assets.formats.svg_tree import (
    NAMESPACE,
    check_characters,
    data_of,
    local_name,
    natural_size,
    parse_svg,
)
from compositor.assets.orientation import upright
from compositor.encode.png import encode_png
from compositor.errors import InvalidInput, LimitExceeded
from compositor.settings import Settings
from compositor.util.pixels import Pixels

_UNDRAWN_TEXT = ("foreignObject", "flowRoot")
_BACKGROUND = re.compile(r"(?:^|[;\s])background(?:-color)?\s*:([^;]+)")
# A style sheet's rules for `svg` also match the frame, and would count twice.
_NEUTRAL = "opacity:1;filter:none;mask:none;clip-path:none;font-size:16px"
_SECONDS = 20
_MAX_DEPTH = 200
_CHILD = Path(__file__).with_name("svg_child.py")


class Svg(Reader):
    name, media_type, vector = "SVG", "image/svg+xml", True

    def __init__(self, data: bytes, settings: Settings) -> None:
        self.settings = settings
        self.root = parse_svg(data)
        self.exact_size = natural_size(self.root)
        self.size = max(1, round(self.exact_size[0])), max(1, round(self.exact_size[1]))
        self.embedded: list[tuple[Element, Reader]] = []
        self._check(self.root, 0)
        if self.pixels_within > settings.max_image_pixels:
            raise LimitExceeded(f"the images in the SVG file have over {settings.max_image_pixels:,} pixels")

    @property
    def pixels_within(self) -> int:
        return sum(
            image.pixels_within if isinstance(image, Svg) else math.prod(image.size)
            for _, image in self.embedded
        )

    def samples(self) -> NDArray[Any]:
        return self.picture(self.size)

    def picture(self, size: tuple[int, int]) -> Pixels:
        memory = 2**30 + 32 * (math.prod(size) + self.pixels_within)
        command = [
            sys.executable,
            "-ISB",
            str(_CHILD),
            _resvg_home(),
            str(BUILT_IN_FONT),
            BUILT_IN_FAMILY,
            str(memory),
        ]
        try:
            child = subprocess.run(command, input=self._document(size), capture_output=True, timeout=_SECONDS)
        except subprocess.TimeoutExpired:
            raise LimitExceeded(f"the SVG file takes more than {_SECONDS} seconds to draw") from None
        if child.returncode < 0:
            raise LimitExceeded("the SVG file needs too much memory to draw")
        if child.returncode:
            raise ValueError(child.stderr.decode(errors="replace").strip().rpartition("\n")[2])
        return Png(child.stdout, self.settings).picture(size)

    def _check(self, element: Element, depth: int) -> None:
        """Refuse what would be left out in silence, and take every link but `#id` out of the tree."""
        if depth > _MAX_DEPTH:
            raise LimitExceeded(f"the SVG file nests more than {_MAX_DEPTH} deep")
        name = local_name(element)
        links = [element.attrib.pop(key) for key in list(element.attrib) if key.rpartition("}")[2] == "href"]
        link = links[0].strip() if links else ""
        if name in ("image", "feImage") and link.startswith("data:"):
            self.embedded.append((element, open_image(data_of(link), self.settings)))
        elif link.startswith("#") and name != "image":
            # resvg takes a filter's link to a missing id for a path, and a slash could lead somewhere.
            if name != "feImage" or not re.search(r"[/\\]", link):
                element.set("href", link)
        elif link and name in ("image", "feImage", "use"):
            raise InvalidInput(f"the SVG file links to {link[:100]!r}, which is never loaded; embed it")
        if name == "text":
            check_characters("".join(element.itertext()))
        for child in element:
            # In a switch, plain text stands by to take its place.
            if local_name(child) in _UNDRAWN_TEXT and name != "switch" and "".join(child.itertext()).strip():
                raise InvalidInput(f"text in an SVG {local_name(child)} cannot be drawn; turn it into paths")
            self._check(child, depth + 1)

    def _document(self, size: tuple[int, int]) -> bytes:
        """The checked tree, inside a frame that stretches it to `size`."""
        for element, image in self.embedded:
            # Through our own readers, so that every format, profile and orientation counts here too.
            if isinstance(image, Svg):
                kind, data = image.media_type, image._document(image.size)
            else:
                kind, data = "image/png", encode_png(upright(image.picture(image.size), image.orientation))
            element.set("href", f"data:{kind};base64,{base64.b64encode(data).decode()}")
        width, height = self.exact_size
        self.root.attrib.update(x="0", y="0", width=str(width), height=str(height))
        frame = Element("svg", xmlns=NAMESPACE, width=str(size[0]), height=str(size[1]))
        frame.attrib.update(viewBox=f"0 0 {width} {height}", preserveAspectRatio="none")
        backdrop = _BACKGROUND.search(self.root.get("style", ""))
        frame.set("style", f"{_NEUTRAL};background-color:{backdrop[1]}" if backdrop else _NEUTRAL)
        frame.append(self.root)
        document: bytes = ElementTree.tostring(frame, "utf-8")
        return document


def _resvg_home() -> str:
    spec = find_spec("resvg_py")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("resvg_py")
    return str(Path(spec.origin).parents[1])
