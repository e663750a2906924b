"""Draws the rewritten document at the size asked for.

resvg runs in a child process, since a few lines of SVG can ask for any amount of time and memory, and it cannot
be interrupted.
"""

import base64
import math
import subprocess
import sys
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from fontTools.misc.transform import Identity
from numpy.typing import NDArray

from compositor.assets.color import Colors
from compositor.assets.formats import open_image
from compositor.assets.formats.png import Png
from compositor.assets.formats.reader import Reader
from compositor.assets.formats.svg import limits
from compositor.assets.formats.svg.cascade import Cascade, Style
from compositor.assets.formats.svg.faces import Families
from compositor.assets.formats.svg.fonts import Fonts
from compositor.assets.formats.svg.nodes import Node
from compositor.assets.formats.svg.patterns import keep_spacing
from compositor.assets.formats.svg.primitives import fit_to_pixels
from compositor.assets.formats.svg.rewrite import Rewriter
from compositor.assets.formats.svg.strokes import keep_from_scaling
from compositor.assets.formats.svg.text import set_text
from compositor.assets.formats.svg.tree import NAMESPACE, data_of, natural_size, parse_svg
from compositor.assets.formats.svg.unseen import refuse_what_shows
from compositor.assets.formats.svg.values import Context, length, only, tokens_of
from compositor.assets.orientation import upright
from compositor.encode.png import encode_png
from compositor.errors import LimitExceeded
from compositor.settings import Settings

_CHILD = Path(__file__).with_name("child.py")
_OF_THE_BOX = ("background-image", "border", "border-radius", "padding")


class _Rewritten(NamedTuple):
    root: Node
    definitions: Element
    background: list[Element]
    fonts: Fonts
    images: list[tuple[Element, Reader]]

    @property
    def image_pixels(self) -> int:
        return sum(
            image.rewritten.image_pixels if isinstance(image, Svg) else math.prod(image.size)
            for _, image in self.images
        )


class Svg(Reader):
    name, media_type, vector = "SVG", "image/svg+xml", True

    def __init__(self, data: bytes, settings: Settings) -> None:
        self.settings = settings
        self._source = root = parse_svg(data, settings)
        self.exact_size = natural_size(root, _side(root, "width"), _side(root, "height"), settings)
        self.size = max(1, round(self.exact_size[0])), max(1, round(self.exact_size[1]))
        self._rewritten: _Rewritten | None = None

    @property
    def rewritten(self) -> _Rewritten:
        """It is most of the work, which those who only ask for the size are spared."""
        self._rewritten = self._rewritten or self._rewrite()
        return self._rewritten

    def _rewrite(self) -> _Rewritten:
        source, settings, fonts = self._source, self.settings, Fonts()
        try:
            cascade = Cascade(source, Context(self.exact_size, self.exact_size), limits.Deadline())
            families = Families(cascade.stylesheets.font_faces, settings)
            rewriter = Rewriter(source, cascade, partial(set_text, fonts, families))
            root = rewriter.node(source, cascade.initial) or Node(source, cascade.initial, Element("g"))
        except RecursionError:
            raise LimitExceeded("the SVG file's references or styles nest too deep") from None
        refuse_what_shows(root, self.exact_size)
        keep_from_scaling(root)
        images = [(element, open_image(data_of(link), settings)) for element, link in rewriter.images]
        rewritten = _Rewritten(root, rewriter.definitions, _background(root.style), fonts, images)
        if rewritten.image_pixels > settings.max_image_pixels:
            raise LimitExceeded(f"the images in the SVG file have over {settings.max_image_pixels:,} pixels")
        return rewritten

    def samples(self) -> NDArray[Any]:
        return self.colors(self.size).samples

    def colors(self, size: tuple[int, int]) -> Colors:
        memory = 2**30 + 32 * (math.prod(size) + self.rewritten.image_pixels)
        command = [sys.executable, "-ISB", str(_CHILD), _resvg_home(), str(memory)]
        document = self._document(size)
        try:
            if fonts := self.rewritten.fonts.files():
                with TemporaryDirectory() as folder:
                    for at, font in enumerate(fonts):
                        Path(folder, f"{at}.ttf").write_bytes(font)
                    child = _run([*command, folder], document)
            else:
                child = _run(command, document)
        except subprocess.TimeoutExpired:
            raise limits.too_slow() from None
        if child.returncode < 0:
            raise LimitExceeded("the SVG file needs too much memory to draw")
        if child.returncode:
            raise ValueError(child.stderr.decode(errors="replace").strip().rpartition("\n")[2])
        return Colors(Png(child.stdout, self.settings).samples(), self.profile)

    def _document(self, size: tuple[int, int]) -> bytes:
        """The rewritten tree, inside a frame that stretches it to `size`."""
        root, definitions, background, _, images = self.rewritten
        for element, image in images:
            # Through our own readers, so that every format, profile and orientation counts here too.
            kind, drawn_size = "image/png", image.size
            if isinstance(image, Svg) and not image.rewritten.fonts.are_used:
                kind, data = image.media_type, image._document(image.size)
            else:
                # resvg sets no text in an inner file, so it is drawn first, and large.
                if isinstance(image, Svg):
                    element.attrib.setdefault("width", str(image.size[0]))
                    zoom = max(size) / max(image.size)
                    drawn_size = math.ceil(image.size[0] * zoom), math.ceil(image.size[1] * zoom)
                data = encode_png(upright(image.colors(drawn_size).pixels(), image.orientation))
            element.set("href", f"data:{kind};base64,{base64.b64encode(data).decode()}")
        width, height = self.exact_size
        frame = Element("svg", xmlns=NAMESPACE, width=str(size[0]), height=str(size[1]))
        frame.attrib.update(viewBox=f"0 0 {width} {height}", preserveAspectRatio="none")
        frame.extend([definitions, *background, root.written])
        to_pixels = Identity.scale(size[0] / width, size[1] / height)
        fit_to_pixels(root, to_pixels, definitions)
        keep_spacing(root, to_pixels, definitions)
        document: bytes = ElementTree.tostring(frame, "utf-8")
        return document


def _side(root: Element, name: str) -> float | None:
    """None for a percentage or `auto`, which leave the size to the view box."""
    with suppress(ValueError):
        if "v" not in (text := root.get(name, "")):
            return length(only(tokens_of(text)), Context())
    return None


def _background(root: Style) -> list[Element]:
    for name in _OF_THE_BOX:
        if not {"none", "0", "0px"}.issuperset(root.values.get(name, "none").split()[:1]):
            raise limits.not_drawn(f"{name} on its root")
    if (color := root.values.get("background-color")) is None:
        return []
    return [
        Element("rect", width="100%", height="100%", fill=color.replace("currentColor", root.context.color))
    ]


def _run(command: list[str], document: bytes) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(command, input=document, capture_output=True, timeout=limits.SECONDS)


def _resvg_home() -> str:
    spec = find_spec("resvg_py")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("resvg_py")
    return str(Path(spec.origin).parents[1])
