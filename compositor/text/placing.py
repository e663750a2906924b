"""From wrapped lines to fills in the layer's box."""

import math
from collections.abc import Hashable
from itertools import accumulate

from compositor.scene.document import Layer
from compositor.scene.flow import sides_of
from compositor.text.block import Dimensions, Fill, TextBlock
from compositor.text.font import EM
from compositor.text.glyphs import Bounds, GlyphRun, Scale
from compositor.text.paragraph import Shaped
from compositor.text.styles import Paint, paint_of
from compositor.text.wrap import ShapedText, Wrapped

# The share of the spare room that comes before the text. Right-to-left lines swap `start` and `end`.
BEFORE = {"left": 0, "start": 0, "top": 0, "center": 0.5, "middle": 0.5, "right": 1, "end": 1, "bottom": 1}
# Baselines lie on whole pixels, to be sharp, unless lines are so close that they would look uneven.
_LEAST_SNAPPED_PITCH = 8
_BACKGROUNDS, _LETTERS, _EMOJI = range(3)


class SetText(TextBlock):
    def __init__(
        self, key: Hashable, layer: Layer, size: tuple[float, float], wrapped: Wrapped, fills: list[Fill]
    ) -> None:
        self.key, (self.width, self.height), self._fills = key, size, fills
        self.size, self.lines = (
            wrapped.size,
            [each.paragraph.text[each.start : each.end].strip() for each in wrapped.lines],
        )
        self.is_truncated, self.breaks_words = wrapped.elided_at is not None, wrapped.breaks_words
        runs = [run for fill in fills for run in fill.runs]
        letters = [bar for fill in fills for bar in fill.bars] + [run.ink for run in runs]
        self.ink = self.letters = _around(letters)
        if layer.background and layer.characters.strip():
            fills.insert(0, Fill(paint_of(layer.background), [(0, 0, *size)]))
            self.ink = _around([*letters, (0, 0, *size)])
        self.nbytes = 1000 + 400 * len(letters) + sum([270 * len(run.glyphs) for run in runs])

    def fills(self, scale: Scale, view_scale: float = 1) -> list[Fill]:
        return [
            Fill(paint, [_snapped(bar, scale) for bar in bars], runs) for paint, bars, runs in self._fills
        ]


class Lettering(SetText):
    """On straight lines."""

    def __init__(self, key: Hashable, text: ShapedText, layer: Layer, box: Dimensions) -> None:
        (width, height, min_height, _), (left, top, right, bottom) = box, sides_of(box[3])
        wrapped = text.wrapped(width and width - left - right, height and height - top - bottom)
        unit, lines = wrapped.size / EM, list(map(wrapped.shaped, range(len(wrapped.lines))))
        width = width or max(1, math.ceil(max(line.width for line in lines) * unit + left + right))
        height = height or min_height or max(1, math.ceil(round(wrapped.height + top + bottom, 6)))

        marks, ascent, spare = (
            _Marks(unit),
            wrapped.lines[0].above * unit,
            height - top - bottom - wrapped.height,
        )
        y = top - ascent if layer.valign == "baseline" else top + spare * BEFORE[layer.valign]
        self.baseline = y + ascent
        for line_box, line in zip(wrapped.lines, lines, strict=True):
            share = BEFORE[layer.align]
            if line.right_to_left and layer.align in ("start", "end"):
                share = 1 - share
            x = left + (width - left - right - line.width * unit) * share
            baseline = y + line_box.above * unit
            if wrapped.size * layer.line_height >= _LEAST_SNAPPED_PITCH:
                baseline = math.floor(baseline + 0.5 + 1e-9)
            for shaped in line.runs:
                x = marks.add(shaped, x, baseline, shaped is line.runs[-1])
            y += (line_box.above + line_box.below) * unit
        super().__init__(key, layer, (width, height), wrapped, marks.fills())


def _around(inks: list[Bounds]) -> Bounds:
    lefts, tops, rights, bottoms = zip(*inks or [(0, 0, 0, 0)], strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _snapped(bar: Bounds, scale: Scale) -> Bounds:
    """On whole pixels, to be sharp. One that is thinner than a pixel is faint instead."""
    left, top, right, bottom = (edge * by for edge, by in zip(bar, scale * 2, strict=True))
    x0, x1, y0, height = (math.floor(edge + 0.5) for edge in (left, right, top, bottom - top))
    return x0, y0, x1, y0 + (height if bottom - top >= 1 else min(1, abs(bottom - top)))


class _Marks:
    """Sorts them by plane and paint: the backgrounds of spans, letters with their rules, and colour glyphs."""

    def __init__(self, unit: float) -> None:
        self._unit = unit
        self._marks: dict[tuple[int, Paint], tuple[list[Bounds], list[GlyphRun]]] = {}

    def add(self, shaped: Shaped, left: float, baseline: float, ends_line: bool) -> float:
        """Returns where the next run begins."""
        run, style, primary = shaped.run, shaped.run.pen.style, shaped.run.pen.fonts.primary
        font, unit = run.font, self._unit * style.scale
        lefts = list(accumulate([advance * self._unit for advance in shaped.advances], initial=left))
        _, runs = self._marks.setdefault((_EMOJI if font.colored else _LETTERS, style.color), ([], []))
        # Colour glyphs lie on each other, so they stay in order.
        recent = {(each.font.key, each.unit): each for each in runs[-1 if font.colored else -8 :]}
        if (glyphs := recent.get((font.key, unit))) is None:
            runs.append(glyphs := GlyphRun(font, unit))
        glyphs.add(shaped, lefts, baseline)

        def bar(plane: int, paint: Paint, top: float, bottom: float) -> None:
            end = lefts[-1] - run.spacing * self._unit * ends_line
            bars, _ = self._marks.setdefault((plane, paint), ([], []))
            bars.append((left, baseline - top * unit, end, baseline - bottom * unit))

        if style.background:
            bar(_BACKGROUNDS, style.background, primary.ascent, -primary.descent)
        if style.underline:
            bar(_LETTERS, style.color, *primary.underline)
        if style.strike:
            bar(_LETTERS, style.color, *primary.strike)
        return lefts[-1]

    def fills(self) -> list[Fill]:
        return [
            Fill(paint, bars, [run for run in runs if run.glyphs])
            for (_, paint), (bars, runs) in sorted(self._marks.items(), key=lambda each: each[0][0])
        ]
