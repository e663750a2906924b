"""Text along an arc. Each letter turns as a whole, with its marks, and lines are arcs about one centre."""

import math
from cmath import rect
from collections.abc import Hashable, Iterator
from itertools import accumulate, groupby
from typing import NamedTuple

from compositor.errors import InvalidInput
from compositor.scene.document import Layer
from compositor.scene.flow import sides_of
from compositor.text.block import Dimensions, Fill
from compositor.text.font import EM
from compositor.text.glyphs import GlyphRun
from compositor.text.paragraph import Line, Shaped
from compositor.text.placing import BEFORE, SetText
from compositor.text.styles import TINY, Paint
from compositor.text.wrap import ShapedText


class _Letter(NamedTuple):
    shaped: Shaped
    origin: complex
    """The middle of its baseline, in `EM` units."""
    turn: complex


class CurvedText(SetText):
    """It is not wrapped. It shrinks to fit its box."""

    def __init__(self, key: Hashable, text: ShapedText, layer: Layer, box: Dimensions) -> None:
        (width, height, _, _), (left, top, right, bottom) = box, sides_of(box[3])
        wrapped = text.wrapped(None, None)
        lines = list(map(wrapped.shaped, range(len(wrapped.lines))))
        tops = accumulate((each.above + each.below for each in wrapped.lines), initial=0.0)
        baselines = [y + each.above for y, each in zip(tops, wrapped.lines, strict=False)]
        letters = list(_letters(lines, baselines, math.radians(layer.curve)))
        corners = [corner for each in letters for corner in _corners(each)] or [0j]
        xs, ys = sorted(each.real for each in corners), sorted(each.imag for each in corners)
        across, down = max(xs[-1] - xs[0], TINY), max(ys[-1] - ys[0], TINY)

        room = (width or math.inf) - left - right, (height or math.inf) - top - bottom
        unit = max(min(wrapped.size / EM, room[0] / across, room[1] / down), TINY / EM)
        width = width or max(1, math.ceil(across * unit + left + right))
        height = height or max(1, math.ceil(down * unit + top + bottom))
        x = left + (width - left - right - across * unit) * BEFORE[layer.align] - xs[0] * unit
        y = top + (height - top - bottom - down * unit) * BEFORE.get(layer.valign, 0) - ys[0] * unit
        self.baseline = y + baselines[0] * unit

        runs: dict[tuple[bool, Paint], list[GlyphRun]] = {}
        for shaped, origin, turn in letters:
            style, font = shaped.run.pen.style, shaped.run.font
            if style.underline or style.strike or style.background:
                raise InvalidInput(
                    "a curved text has no underline, strike or span's background", field="curve"
                )
            run = GlyphRun(font, unit * style.scale)
            start = -(sum(shaped.advances) - shaped.run.spacing) / 2
            run.add(shaped, [unit * each for each in accumulate(shaped.advances, initial=start)], 0)
            if run.glyphs:
                runs.setdefault((font.colored, style.color), []).append(
                    run.turned(turn, x + 1j * y + origin * unit)
                )
        fills = [Fill(paint, [], alike) for (_, paint), alike in runs.items()]
        super().__init__(key, layer, (width, height), wrapped._replace(size=unit * EM), fills)


def _letters(lines: list[Line], baselines: list[float], angle: float) -> Iterator[_Letter]:
    """The line that reaches farthest around spans the angle. With one above 0, the centre lies below."""
    side, angle = math.copysign(1, angle), max(abs(angle), TINY)
    reach = max(max(line.width, TINY) / angle + side * y for line, y in zip(lines, baselines, strict=True))
    for line, baseline in zip(lines, baselines, strict=True):
        radius, x = side * reach - baseline, -line.width / 2
        for run in line.runs:
            start = 0
            for _, cluster in groupby(run.characters):
                part = slice(start, start := start + len(list(cluster)))
                letter = Shaped(run.run, run.glyphs[part], run.positions[part], [], run.advances[part])
                turn = rect(1, (x + (sum(letter.advances) - run.run.spacing) / 2) / radius)
                yield _Letter(letter, 1j * (baseline + radius * (1 - turn)), turn)
                x += sum(letter.advances)


def _corners(letter: _Letter) -> list[complex]:
    """Of its part of the line."""
    pen, half = letter.shaped.run.pen, sum(letter.shaped.advances) / 2
    return [
        letter.origin + letter.turn * complex(x, y) for x in (-half, half) for y in (-pen.above, pen.below)
    ]
