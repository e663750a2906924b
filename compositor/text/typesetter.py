"""From a text layer to a block, by way of its styles, fonts, paragraphs and lines."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial
from operator import attrgetter
from typing import TypeVar

from compositor.assets.cache import ByteCache
from compositor.assets.fonts.files import faces_beside, open_face
from compositor.assets.source import Resolver, Source
from compositor.errors import CompositorError
from compositor.scene.content import Fonts
from compositor.scene.document import Layer
from compositor.settings import Settings
from compositor.text.block import TextBlock
from compositor.text.fallback import Fallback, FontFile
from compositor.text.font import EM, Face
from compositor.text.paint import paint_of
from compositor.text.paragraph import Paragraph, Pen
from compositor.text.placing import placed
from compositor.text.qr import QrCode, modules_of
from compositor.text.styles import TINY, Piece, Style, styled
from compositor.text.wrap import ShapedText

T = TypeVar("T")

_SHAPING = attrgetter("size", "line_height", "letter_spacing", "lang", "max_lines")
_BOX = attrgetter("width", "height", "min_height", "padding", "align", "valign")
_LINE_BREAK = re.compile("\r\n|[\n\v\f\r\x1c-\x1e\x85\u2028\u2029]")


class Typesetter:
    """Thread-safe. Fonts, layouts and glyphs' pictures are kept in `cache`."""

    def __init__(self, settings: Settings, cache: ByteCache) -> None:
        self._settings = settings
        self._cache = cache

    def set(self, layer: Layer, resolve: Resolver) -> TextBlock:
        """The layer's sizes must be numbers."""
        box = _BOX(layer), layer.background and paint_of(layer.background)
        if layer.qr:
            modules = self._cache.get(("modules", layer.qr), partial(modules_of, layer.qr))
            return QrCode(("qr", layer.qr, paint_of(layer.color), box), modules, layer)
        shaping, shape = self._shaping(layer, resolve)
        key = "text", shaping, box
        return self._cache.get(key, lambda: placed(key, self._cache.get(shaping, shape), layer, self._cache))

    def shape(self, layer: Layer, resolve: Resolver) -> ShapedText:
        """For layout, which tries several widths. The layer's box plays no part."""
        return self._cache.get(*self._shaping(layer, resolve))

    def _shaping(self, layer: Layer, resolve: Resolver) -> tuple[Hashable, Callable[[], ShapedText]]:
        sources: dict[str, Source] = {}

        def find(fonts: Fonts | None) -> list[Source]:
            listed = fonts if isinstance(fonts, list) else [] if fonts is None else [fonts]
            found = [_as_font(partial(resolve, font)) for font in listed]
            sources.update((source.id, source) for source in found)
            return found

        own, pieces = styled(layer, find)
        return ("shaped", own, pieces, _SHAPING(layer)), partial(self._shape, layer, own, pieces, sources)

    def _shape(
        self, layer: Layer, own: Style, pieces: tuple[Piece, ...], sources: dict[str, Source]
    ) -> ShapedText:
        styles = dict.fromkeys([own, *(style for _, style in pieces)])
        pens = {style: self._pen(style, layer, sources) for style in styles}
        spacing = layer.letter_spacing / max(layer.size, TINY) * EM
        written = _paragraphs([(text, pens[style]) for text, style in pieces] or [("", pens[own])])
        paragraphs = [Paragraph(each, spacing, layer.lang) for each in written]
        return ShapedText(paragraphs, list(pens.values()), layer.size, layer.max_lines)

    def _pen(self, style: Style, layer: Layer, sources: dict[str, Source]) -> Pen:
        def fall_back() -> Fallback:
            files = [self._cache.get(("faces", id), partial(self._open, sources[id])) for id in style.fonts]
            return Fallback(files, style.weight, style.italic, layer.lang)

        fonts = self._cache.get(("fallback", style.fonts, style.weight, style.italic, layer.lang), fall_back)
        # As in CSS, the span from ascender to descender is centred in the line.
        pitch, rise = layer.line_height * EM, fonts.primary.ascent - fonts.primary.descent
        return Pen(style, fonts, (pitch + rise) / 2 * style.scale, (pitch - rise) / 2 * style.scale)

    def _open(self, source: Source) -> FontFile:
        faces = faces_beside(_as_font(lambda: open_face(source.read(), self._settings)))
        return FontFile(
            [Face.of(f"{source.id}#{at}", face) for at, face in enumerate(faces)], len(faces[0].blob)
        )


def _as_font(find: Callable[[], T]) -> T:
    try:
        return find()
    except CompositorError as error:
        error.field = "font"
        raise


def _paragraphs(pieces: Iterable[tuple[str, Pen]]) -> Iterator[list[tuple[str, Pen]]]:
    """A line break at the very end starts none."""
    paragraph: list[tuple[str, Pen]] = []
    any_yet = False
    for text, pen in pieces:
        *ended, rest = _LINE_BREAK.split(text.replace("\t", " "))
        for part in ended:
            yield [*paragraph, (part, pen)]
            paragraph, any_yet = [], True
        paragraph.append((rest, pen))
    if not any_yet or any(text for text, _ in paragraph):
        yield paragraph
