"""From a text layer to glyphs in their places."""

import math
from collections.abc import Hashable, Iterator, Sequence
from functools import cache, partial
from operator import attrgetter

import uharfbuzz as hb

from compositor.assets.cache import ByteCache
from compositor.assets.fonts import BUILT_IN_FONT
from compositor.assets.fonts.files import open_face
from compositor.assets.source import Source
from compositor.errors import CompositorError
from compositor.scene.document import Layer
from compositor.scene.values import parse_color
from compositor.settings import Settings
from compositor.text.block import Placed, TextBlock
from compositor.text.font import EM, Face, Font, font_for
from compositor.text.paragraph import Line, Paragraph
from compositor.text.wrap import TINY, fit

_BUILT_IN = Source("built-in", BUILT_IN_FONT.read_bytes)
_STYLE = attrgetter(
    "text", "size", "weight", "color", "align", "valign", "line_height", "letter_spacing", "width", "height"
)
# The share of the spare room that comes before the text. Right-to-left lines swap `start` and `end`.
_BEFORE = {"left": 0, "start": 0, "top": 0, "center": 0.5, "middle": 0.5, "right": 1, "end": 1, "bottom": 1}
# Baselines lie on whole pixels, to be sharp, unless lines are so close that they would look uneven.
_LEAST_SNAPPED_PITCH = 8
_INK_MARGIN = 0.5  # For the rounding of glyphs' places.


class Typesetter:
    """Thread-safe. Fonts, layouts and glyphs' pictures are kept in `cache`."""

    def __init__(self, settings: Settings, cache: ByteCache) -> None:
        self._settings = settings
        self._cache = cache

    def set(self, layer: Layer, fonts: Sequence[Source]) -> TextBlock:
        """`fonts` are the layer's, in order. The built-in one comes after them."""
        key = "text", _STYLE(layer), tuple(font.id for font in fonts)
        return self._cache.get(key, lambda: self._set(key, layer, self._fonts(fonts, layer.weight)))

    def _set(self, key: Hashable, layer: Layer, fonts: list[Font]) -> TextBlock:
        choose_font = cache(partial(font_for, fonts=fonts))
        spacing = layer.letter_spacing / max(layer.size, TINY) * EM
        texts = (layer.text or "").replace("\t", " ").splitlines() or [""]
        size, lines = fit([Paragraph(text, choose_font, spacing) for text in texts], layer)

        width = layer.width or max(1, math.ceil(max(line.width for line in lines) * size / EM))
        height = layer.height or max(1, math.ceil(round(len(lines) * size * layer.line_height, 6)))
        primary = next(font for font in fonts if not font.only_emoji)
        glyphs = list(_place(lines, layer, size, (width, height), primary))
        ink = _ink(glyphs)
        return TextBlock(
            key, width, height, ink, size, len(lines), parse_color(layer.color), glyphs, self._cache
        )

    def _fonts(self, sources: Sequence[Source], weight: float | None) -> list[Font]:
        faces = [
            self._cache.get(("face", source.id), partial(self._face, source))
            for source in (*sources, _BUILT_IN)
        ]
        weight = weight or faces[0].weight
        return [self._cache.get(("font", face.id, weight), partial(Font, face, weight)) for face in faces]

    def _face(self, source: Source) -> Face:
        if source is _BUILT_IN:
            return Face.of(source.id, hb.Face(source.read()))
        try:
            return Face.of(source.id, open_face(source.read(), self._settings))
        except CompositorError as error:
            error.field = "font"
            raise


def _place(
    lines: list[Line], layer: Layer, size: float, box: tuple[float, float], primary: Font
) -> Iterator[Placed]:
    unit, pitch = size / EM, size * layer.line_height
    metrics = primary.shaper.get_font_extents("ltr")
    top = (box[1] - pitch * len(lines)) * _BEFORE[layer.valign]
    # As in CSS, the span from ascender to descender is centred in each line.
    first_baseline = top + (pitch + (metrics.ascender + metrics.descender) * unit) / 2
    for number, line in enumerate(lines):
        share = _BEFORE[layer.align]
        if line.right_to_left and layer.align in ("start", "end"):
            share = 1 - share
        left = (box[0] - line.width * unit) * share
        baseline = first_baseline + number * pitch
        if pitch >= _LEAST_SNAPPED_PITCH:
            baseline = math.floor(baseline + 0.5)
        for font, glyph, along, up in line.glyphs:
            if outline := font.outline(glyph):
                x, y = left + along * unit, baseline - up * unit
                x0, y0, x1, y1 = outline
                yield Placed(font, glyph, x, y, (x + x0 * unit, y + y0 * unit, x + x1 * unit, y + y1 * unit))


def _ink(glyphs: list[Placed]) -> tuple[float, float, float, float]:
    if not glyphs:
        return 0, 0, 0, 0
    lefts, tops, rights, bottoms = zip(*(glyph.bounds for glyph in glyphs), strict=True)
    return (
        min(lefts) - _INK_MARGIN,
        min(tops) - _INK_MARGIN,
        max(rights) + _INK_MARGIN,
        max(bottoms) + _INK_MARGIN,
    )
