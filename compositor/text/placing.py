"""From wrapped lines to marks in the layer's box."""

import math
from collections.abc import Hashable
from itertools import accumulate

from compositor.assets.cache import ByteCache
from compositor.scene.document import Layer
from compositor.scene.flow import sides_of
from compositor.text.font import EM
from compositor.text.lettering import Coat, Glyphs, Lettering
from compositor.text.paint import Paint, paint_of
from compositor.text.paragraph import Shaped
from compositor.text.wrap import ShapedText, Wrapped

# The share of the spare room that comes before the text. Right-to-left lines swap `start` and `end`.
_BEFORE = {"left": 0, "start": 0, "top": 0, "center": 0.5, "middle": 0.5, "right": 1, "end": 1, "bottom": 1}
# Baselines lie on whole pixels, to be sharp, unless lines are so close that they would look uneven.
_LEAST_SNAPPED_PITCH = 8
_INK_MARGIN = 0.5  # For the rounding of glyphs' places.


def first_baseline(text: ShapedText, layer: Layer, width: float, height: float) -> float:
    left, top, right, bottom = sides_of(layer.padding)
    wrapped = text.wrapped(width - left - right, height - top - bottom)
    return _top_line(wrapped, layer, height) + wrapped.rows[0].above * wrapped.size / EM


def _top_line(wrapped: Wrapped, layer: Layer, height: float) -> float:
    _, top, _, bottom = sides_of(layer.padding)
    if layer.valign == "baseline":
        return top - wrapped.rows[0].above * wrapped.size / EM
    return top + (height - top - bottom - wrapped.height) * _BEFORE[layer.valign]


def placed(key: Hashable, text: ShapedText, layer: Layer, cache: ByteCache) -> Lettering:
    """Layout leaves a `min_height` only on a text that fits in it."""
    left, top, right, bottom = sides_of(layer.padding)
    wrapped = text.wrapped(
        layer.width and layer.width - left - right, layer.height and layer.height - top - bottom
    )
    unit, lines = wrapped.size / EM, list(map(wrapped.line, range(len(wrapped.rows))))
    width = layer.width or max(1, math.ceil(max(line.width for line in lines) * unit + left + right))
    height = layer.height or layer.min_height or max(1, math.ceil(round(wrapped.height + top + bottom, 6)))

    marks = _Marks(unit)
    y = _top_line(wrapped, layer, height)
    for row, line in zip(wrapped.rows, lines, strict=True):
        share = _BEFORE[layer.align]
        if line.right_to_left and layer.align in ("start", "end"):
            share = 1 - share
        x = left + (width - left - right - line.width * unit) * share
        baseline = y + row.above * unit
        if wrapped.size * layer.line_height >= _LEAST_SNAPPED_PITCH:
            baseline = math.floor(baseline + 0.5 + 1e-9)
        for shaped in line.runs:
            x = marks.add(shaped, x, baseline, shaped is line.runs[-1])
        y += (row.above + row.below) * unit
    coats = [*marks.backgrounds.values(), *marks.letters.values(), *marks.pictures.values()]
    if layer.background and layer.characters.strip():
        coats.insert(0, Coat(paint_of(layer.background), [(0, 0, width, height)], []))
    return Lettering(key, (width, height), wrapped.size, len(lines), coats, cache)


class _Marks:
    """Sorted by paint, in the order in which they lie on each other."""

    def __init__(self, unit: float) -> None:
        self._unit = unit
        self.backgrounds: dict[Paint, Coat] = {}
        self.letters: dict[Paint, Coat] = {}
        self.pictures: dict[Paint, Coat] = {}

    def add(self, shaped: Shaped, left: float, baseline: float, ends_line: bool) -> float:
        """Returns where the next run begins."""
        run, style, primary = shaped.run, shaped.run.pen.style, shaped.run.pen.fonts.primary
        unit = self._unit * style.scale
        *lefts, right = accumulate([advance * self._unit for advance in shaped.advances], initial=left)
        if glyphs := _glyphs(shaped, lefts, baseline, unit):
            _coat(self.pictures if run.font.colored else self.letters, style.color).glyphs.append(glyphs)
        end = right - run.spacing * self._unit * ends_line
        if style.background:
            bar = left, baseline - primary.ascent * unit, end, baseline + primary.descent * unit
            _coat(self.backgrounds, style.background).bars.append(bar)
        for wanted, strike in (style.underline, False), (style.strike, True):
            if wanted:
                rise, thickness = primary.rule(strike)
                bar = left, baseline - rise * unit, end, baseline - (rise - thickness) * unit
                _coat(self.letters, style.color).bars.append(bar)
        return right


def _coat(coats: dict[Paint, Coat], paint: Paint) -> Coat:
    return coats.setdefault(paint, Coat(paint, [], []))


def _glyphs(shaped: Shaped, lefts: list[float], baseline: float, unit: float) -> Glyphs | None:
    """In columns, since a tuple for each glyph would keep the garbage collector busy."""
    font, numbers, xs, ys = shaped.run.font, [], [], []
    left, top, right, bottom = math.inf, math.inf, -math.inf, -math.inf
    for glyph, x, across, up in zip(shaped.glyphs, lefts, shaped.x_offsets, shaped.y_offsets, strict=True):
        if outline := font.outline(glyph):
            x, y = x + across * unit, baseline - up * unit
            numbers.append(glyph)
            xs.append(x)
            ys.append(y)
            x0, y0 = x + outline[0] * unit, y + outline[1] * unit
            x1, y1 = x + outline[2] * unit, y + outline[3] * unit
            left, top = x0 if x0 < left else left, y0 if y0 < top else top
            right, bottom = x1 if x1 > right else right, y1 if y1 > bottom else bottom
    ink = left - _INK_MARGIN, top - _INK_MARGIN, right + _INK_MARGIN, bottom + _INK_MARGIN
    return Glyphs(font, unit, numbers, xs, ys, ink) if numbers else None
