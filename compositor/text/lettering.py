"""Text that has been set, ready to be drawn at any scale and in any number of tiles."""

import math
from collections.abc import Hashable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from compositor.assets.cache import ByteCache
from compositor.errors import LimitExceeded
from compositor.text.block import Bounds, DrawGradient, Scale, TextBlock
from compositor.text.font import EM, Font
from compositor.text.glyphs import Pose, Rgb, pixel_box, rasterize
from compositor.text.paint import Coverage, Paint, over, painted, solid
from compositor.util.pixels import Pixels
from compositor.util.rects import Rect

_PHASES = 4  # A glyph is placed to this fraction of a pixel, and has a picture for each.
_LARGEST_CACHED = 512 * 512  # Of a larger glyph only the part in the window is drawn.
_MAX_EM_PIXELS = 1_000_000  # HarfBuzz's rasteriser works in fixed point.
# Marks heaped on each other may cover the window this often, beyond an allowance that is quick anyway.
_MAX_OVERDRAW, _FREE_PIXELS = 16, 1 << 26


def union(boxes: Iterable[Bounds]) -> Bounds:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


class Glyphs(NamedTuple):
    """Those of one run that paint something."""

    font: Font
    unit: float
    """Box pixels to one of the font's units."""
    numbers: list[int]
    xs: list[float]
    ys: list[float]
    """Their origins."""
    ink: Bounds


class Coat(NamedTuple):
    """Marks in one paint: either colour glyphs alone, or other glyphs and rectangles."""

    paint: Paint
    bars: list[Bounds]
    glyphs: list[Glyphs]

    @property
    def ink(self) -> Bounds:
        return union([*self.bars, *(run.ink for run in self.glyphs)])


class Lettering(TextBlock):
    def __init__(
        self, key: Hashable, box: Scale, size: float, lines: int, coats: list[Coat], cache: ByteCache
    ) -> None:
        self.key, (self.width, self.height) = key, box
        self.ink = union(coat.ink for coat in coats) if coats else (0, 0, 0, 0)
        self.size = size
        """The font size, after any shrinking."""
        self.lines = lines
        self.coats = coats
        """From the back."""
        self.nbytes = 1000 + sum(500 + 100 * len(run.numbers) for coat in coats for run in coat.glyphs)
        self._cache = cache

    def draw(self, scale: Scale, window: Rect, draw_gradient: DrawGradient) -> Pixels:
        left, top, right, bottom = window
        brush = _Brush(
            self._cache, scale, (self.width * scale[0], self.height * scale[1]), window, draw_gradient
        )
        if not self.coats:
            return np.zeros((bottom - top, right - left, 4), np.uint8)
        pixels = brush.draw(self.coats[0], window)
        for coat in self.coats[1:]:
            if part := brush.under(coat.ink, window):
                where = np.s_[part[1] - top : part[3] - top, part[0] - left : part[2] - left]
                pixels[where] = over(brush.draw(coat, part), pixels[where])
        return pixels


class _Sprite(NamedTuple):
    box: Rect
    pixels: NDArray[Any] | None
    nbytes: int


class _Brush:
    def __init__(
        self, cache: ByteCache, scale: Scale, box: Scale, window: Rect, draw_gradient: DrawGradient
    ) -> None:
        self._cache, self._scale, self._box, self._draw_gradient = cache, scale, box, draw_gradient
        self._allowance = _FREE_PIXELS + _MAX_OVERDRAW * (window[2] - window[0]) * (window[3] - window[1])

    def under(self, bounds: Bounds, window: Rect) -> Rect | None:
        """The part of the window that marks within these bounds can reach."""
        (left, top, right, bottom), (sx, sy) = bounds, self._scale
        x0, y0 = max(window[0], math.floor(left * sx) - 1), max(window[1], math.floor(top * sy) - 1)
        x1, y1 = min(window[2], math.ceil(right * sx) + 1), min(window[3], math.ceil(bottom * sy) + 1)
        return (x0, y0, x1, y1) if x0 < x1 and y0 < y1 else None

    def draw(self, coat: Coat, window: Rect) -> Pixels:
        left, top, right, bottom = window
        self._spend((right - left) * (bottom - top))
        # Coverage is summed, not blended, so that letters that join leave no seam.
        coverage = np.zeros((bottom - top, right - left), "<u4")
        if coat.glyphs and coat.glyphs[0].font.colored:
            return self._pictures(coat, window, coverage.view(np.uint8).reshape(*coverage.shape, 4))
        for bar in coat.bars:
            self._bar(coverage, bar, window)
        for run in coat.glyphs:
            for where, part in self._parts(run, window, None):
                under = coverage[where]
                under += part
        return painted(
            np.minimum(coverage, 255, out=coverage), coat.paint, window, self._box, self._draw_gradient
        )

    def _pictures(self, coat: Coat, window: Rect, pixels: Pixels) -> Pixels:
        red, green, blue, alpha = solid(coat.paint)
        for run in coat.glyphs:
            for where, part in self._parts(
                run, window, (round(red * 255), round(green * 255), round(blue * 255))
            ):
                pixels[where] = over(part, pixels[where])
        if alpha < 1:
            pixels[..., 3] = np.rint(np.arange(256) * alpha).astype(np.uint8)[pixels[..., 3]]
        return pixels

    def _bar(self, coverage: Coverage, bar: Bounds, window: Rect) -> None:
        """On whole pixels, to be sharp. One that is thinner than a pixel is faint instead."""
        left, top, right, bottom = (edge * by for edge, by in zip(bar, self._scale * 2, strict=True))
        x0, x1, y0 = (math.floor(edge + 0.5) for edge in (left, right, top))
        y1 = y0 + max(1, math.floor(bottom - top + 0.5))
        rows, columns = (max(0, y - window[1]) for y in (y0, y1)), (max(0, x - window[0]) for x in (x0, x1))
        under = coverage[slice(*rows), slice(*columns)]
        self._spend(under.size)
        under += round(255 * min(1, abs(bottom - top)))

    def _parts(
        self, run: Glyphs, window: Rect, color: Rgb | None
    ) -> Iterator[tuple[tuple[slice, slice], NDArray[Any]]]:
        """Each glyph's pixels in the window, and where in it they lie."""
        if not self.under(run.ink, window):
            return
        (sx, sy), (left, top, right, bottom) = self._scale, window
        if run.unit * EM * max(sx, sy) > _MAX_EM_PIXELS:
            raise LimitExceeded(f"the text would be drawn at a size above {_MAX_EM_PIXELS:,}", field="size")
        font, x_scale, y_scale = run.font, run.unit * sx, run.unit * sy
        strike = font.key, x_scale, y_scale, color
        for glyph, origin_x, origin_y in zip(run.numbers, run.xs, run.ys, strict=True):
            x, x_phase = divmod(round(origin_x * sx * _PHASES), _PHASES)
            y, y_phase = divmod(round(origin_y * sy * _PHASES), _PHASES)
            pose = font, glyph, x_scale, y_scale, x_phase / _PHASES, y_phase / _PHASES
            box, part, _ = self._cache.get((strike, glyph, x_phase, y_phase), partial(_sprite, pose, color))
            x0, y0, x1, y1 = box
            x, y = x - left, y - top
            if part is None or x + x0 < 0 or y + y0 < 0 or x + x1 > right - left or y + y1 > bottom - top:
                x0, y0, x1, y1 = (
                    max(x0, -x),
                    max(y0, -y),
                    min(x1, right - left - x),
                    min(y1, bottom - top - y),
                )
                if x0 >= x1 or y0 >= y1:
                    continue
                if part is None:
                    part = rasterize(Pose(*pose), (x0, y0, x1, y1), color)
                else:
                    part = part[y0 - box[1] : y1 - box[1], x0 - box[0] : x1 - box[0]]
            self._spend((x1 - x0) * (y1 - y0))
            yield (slice(y + y0, y + y1), slice(x + x0, x + x1)), part

    def _spend(self, pixels: int) -> None:
        self._allowance -= pixels
        if self._allowance < 0:
            raise LimitExceeded(
                "too many of the text's glyphs and colours lie on top of each other", field="text"
            )


def _sprite(fields: tuple[Font, int, float, float, float, float], color: Rgb | None) -> _Sprite:
    box = pixel_box(pose := Pose(*fields))
    if not 0 < (box[2] - box[0]) * (box[3] - box[1]) <= _LARGEST_CACHED:
        return _Sprite(box, None, 0)
    pixels: NDArray[Any] = rasterize(pose, box, color)
    if color is None:  # Sums are much quicker within one type.
        pixels = pixels.astype("<u4")
    return _Sprite(box, pixels, pixels.nbytes + 700)
