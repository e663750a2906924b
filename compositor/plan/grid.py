"""A rectangle cut into square tiles, which are numbered row by row."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from compositor.plan.geometry import Rect

Rows = NDArray[np.intp]
Flags = NDArray[np.bool_]

# Twin: PIVOT_STEP in wgsl/laminate.wgsl.
_PIVOT_STEP = 1024


class Grid:
    """Tiles lie on multiples of their size, so a part of a picture is cut just as the whole is."""

    def __init__(self, rect: Rect, size: int) -> None:
        self.rect, self.size = rect, size
        self._first = np.array(rect[:2]) // size
        xs, ys = (
            np.arange(low // size * size, high + size, size).clip(low, high)
            for low, high in (rect[::2], rect[1::2])
        )
        self.columns = len(xs) - 1
        self.count = self.columns * (len(ys) - 1)
        self.rects = np.stack([*np.meshgrid(xs[:-1], ys[:-1]), *np.meshgrid(xs[1:], ys[1:])]).reshape(4, -1)
        """Left, top, right and bottom × tile."""
        self.discs = np.vstack([self.rects[2:] + self.rects[:2], self.rects[2:] - self.rects[:2]]) / 2
        """The centre and the half size × tile."""
        self._begins_run = (self.rects[0] == rect[0]) | (self.rects[0] % _PIVOT_STEP == 0)

    def spans(self, rects: Rows) -> Rows:
        """For each rectangle: the first tile under it, and how many there are across and down."""
        low, high = np.maximum(rects[:, :2], self.rect[:2]), np.minimum(rects[:, 2:], self.rect[2:])
        first = low // self.size
        sizes = ((high - 1) // self.size + 1 - first) * (high > low).all(1, keepdims=True)
        return np.column_stack([(first - self._first) @ (1, self.columns), sizes])

    def under(self, spans: Rows) -> tuple[Rows, Rows]:
        """Every tile of every span, as the span's index and the tile."""
        first, across, down = spans.T
        span = np.arange(len(spans)).repeat(down)
        widths = across[span]
        starts = first[span] + counting(down) * self.columns
        return span.repeat(widths), counting(widths, starts)

    def runs(self, tiles: Rows, differs: Flags) -> tuple[Rows, Rows]:
        """Joins neighbours in a row, unless one `differs` from the one before. Gives first indices and rectangles."""
        begins = self._begins_run[tiles]
        begins[1:] |= differs | (tiles[1:] != tiles[:-1] + 1)
        begins[:1] = True
        first = np.flatnonzero(begins)
        rects = self.rects.take(tiles[first], 1)
        rects[2, :-1], rects[2, -1:] = self.rects[2, tiles[first[1:] - 1]], self.rects[2, tiles[-1:]]
        return first, rects.T

    def around(self, tiles: Rows) -> Rect:
        rects = self.rects.take(tiles, 1)
        return (*rects[:2].min(1).tolist(), *rects[2:].max(1).tolist())


grid_of = lru_cache(64)(Grid)


def counting(lengths: Rows, starts: Rows | int = 0) -> Rows:
    """Runs of these lengths, end to end, each counting up from its start."""
    offsets = (starts + lengths - lengths.cumsum()).repeat(lengths)
    counts: Rows = offsets + np.arange(len(offsets))
    return counts
