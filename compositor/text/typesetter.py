"""From a text layer to a block, by way of its styles, fonts, paragraphs and lines."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import partial
from itertools import accumulate, filterfalse
from operator import attrgetter

from compositor.assets.library import Library
from compositor.assets.source import Resolver, Source
from compositor.errors import blaming
from compositor.scene.content import KeptFont
from compositor.scene.document import Layer
from compositor.settings import Settings
from compositor.text.block import Dimensions, TextBlock
from compositor.text.curving import CurvedText
from compositor.text.fallback import Fallback
from compositor.text.font import EM
from compositor.text.paragraph import Paragraph, Pen
from compositor.text.placing import Lettering
from compositor.text.qr import QrCode, modules_of
from compositor.text.segments import clusters_of
from compositor.text.sources import FontSources
from compositor.text.styles import TINY, Piece, Style, paint_of, styled
from compositor.text.wrap import ShapedText

_SHAPING = attrgetter("size", "line_height", "letter_spacing", "lang", "max_lines")


class Typesetter:
    """For layers that nobody changes while it lives."""

    def __init__(self, settings: Settings, library: Library, resolve: Resolver) -> None:
        self._fonts, self._texts = partial(FontSources, settings, library.cache, resolve), library.transient
        self._shaped: dict[int, tuple[Layer, ShapedText]] = {}

    def set(self, layer: Layer, box: Dimensions) -> TextBlock:
        look = box, layer.align, layer.valign, layer.curve, layer.background and paint_of(layer.background)
        with blaming(layer.id, "text"):
            if layer.qr:
                modules = self._texts.get(("modules", layer.qr), partial(modules_of, layer.qr))
                return QrCode(("qr", layer.qr, paint_of(layer.color), look), modules, layer, box)
            text = self.shape(layer)
            if not ((block := text.last_set) and block.key == (text.key, look)):
                block = text.last_set = (CurvedText if layer.curve else Lettering)(
                    (text.key, look), text, layer, box
                )
            return block

    def shape(self, layer: Layer) -> ShapedText:
        """The layer's box plays no part."""
        if id(layer) not in self._shaped:
            with blaming(layer.id, "text"):
                fonts = self._fonts(layer)
                own, pieces = _with_fonts(*styled(layer, fonts.listed), fonts)
                key = "shaped", own, pieces, _SHAPING(layer)
                self._shaped[id(layer)] = (
                    layer,
                    self._texts.get(key, partial(_shape, key, layer, own, pieces, fonts)),
                )
        return self._shaped[id(layer)][1]

    def fonts_to_keep(self, layer: Layer) -> tuple[list[KeptFont], dict[str, Source]]:
        """The faces that it uses and does not name as files, and their sources by id."""
        own, pieces = styled(layer, (fonts := self._fonts(layer)).listed)
        _with_fonts(own, pieces, fonts)
        if any(path.endswith("weight") for path in layer.animate or ()):
            for weight in range(100, 1000, 100):
                heavier = tuple((text, style._replace(weight=weight)) for text, style in pieces)
                _with_fonts(own._replace(weight=weight), heavier, fonts)
        kept = [
            KeptFont(
                file=font.file, face=font.face or 0, **{name: at for name, at in need._asdict().items() if at}
            )
            for need, found in fonts.found.items()
            for font in found
        ]
        return kept, {str(each.file): fonts.files[str(each.file)] for each in kept}


def _with_fonts(own: Style, pieces: tuple[Piece, ...], fonts: FontSources) -> tuple[Style, tuple[Piece, ...]]:
    """Every style then names all its files, so that a key holds whatever is installed later."""
    if fonts.names_families:
        own = fonts.with_families(own)
        pieces = tuple((text, fonts.with_families(style)) for text, style in pieces)
    if all(text.isascii() for text, _ in pieces):
        return own, pieces
    clusters, first, end = clusters_of("".join([text for text, _ in pieces])), 0, 0
    starts, used = list(accumulate(map(len, clusters), initial=0)), defaultdict[Style, set[str]](set)
    for text, style in pieces:
        last = bisect_left(starts, end := end + len(text))
        used[style].update(filterfalse(str.isascii, clusters[first:last]))
        first = last
    whole = {style: fonts.with_stand_ins(style, some) for style, some in used.items() if some}
    return own, tuple((text, whole.get(style, style)) for text, style in pieces)


def _shape(
    key: Hashable, layer: Layer, own: Style, pieces: tuple[Piece, ...], fonts: FontSources
) -> ShapedText:
    styles = dict.fromkeys([own, *(style for _, style in pieces)])
    pens = {style: _pen(style, fonts.fallback(style), layer.line_height) for style in styles}
    spacing = layer.letter_spacing / max(layer.size, TINY) * EM
    written = _paragraphs([(text, pens[style]) for text, style in pieces] or [("", pens[own])])
    paragraphs = [Paragraph(each, spacing, layer.lang) for each in written]
    return ShapedText(key, paragraphs, list(pens.values()), layer.size, layer.max_lines)


def _pen(style: Style, fonts: Fallback, line_height: float) -> Pen:
    # As in CSS, the span from ascender to descender is centred in the line.
    pitch, rise = line_height * EM, fonts.primary.ascent - fonts.primary.descent
    return Pen(style, fonts, (pitch + rise) / 2 * style.scale, (pitch - rise) / 2 * style.scale)


def _paragraphs(pieces: Iterable[tuple[str, Pen]]) -> Iterator[list[tuple[str, Pen]]]:
    """A line break at the very end starts none."""
    paragraph: list[tuple[str, Pen]] = []
    any_yet = False
    for text, pen in pieces:
        *ended, rest = text.split("\n")
        for part in ended:
            yield [*paragraph, (part, pen)]
            paragraph, any_yet = [], True
        paragraph.append((rest, pen))
    if not any_yet or any(text for text, _ in paragraph):
        yield paragraph
