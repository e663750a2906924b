"""Which sprites can be seen at all, and how many translucent ones lie on each other.

The target is a grid 64 tiles wide, so a row of it is one word of bits. A sprite touches some tiles and hides
some; a running OR from near to far gives what is hidden from each. The cost is sprites × rows.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from compositor.assets.cells import ALL_OPAQUE
from compositor.plan.geometry import Rect, size_of
from compositor.plan.shapes import Floats, Shapes

Words = NDArray[np.uint64]

_COLUMNS = 64
_LEAST_TILE_PX = 16
_FULL_ROW = np.uint64(2**_COLUMNS - 1)
_FROM_COLUMN = np.array([(2**_COLUMNS - 1) >> at << at for at in range(_COLUMNS + 1)], np.uint64)
_COUNTED_AT_ONCE = 512


class Occlusion(NamedTuple):
    shapes: Shapes
    """Those that can be seen."""
    kept: NDArray[np.intp]
    covered: bool
    """Whether opaque sprites fill the target."""
    seen: Words
    """Sprite × row."""

    def most_roundings(self) -> int:
        """At any one pixel. An opaque sprite blends only along its edges, which do not count."""
        shapes = self.shapes
        weights = [
            0 if solid and cells is ALL_OPAQUE else sprite.roundings
            for sprite, cells, solid in zip(shapes.sprites, shapes.cells, shapes.solid.tolist(), strict=True)
        ]
        rows = np.flatnonzero(weights)
        if len(rows) < 2:
            return sum(weights)
        total = np.zeros(self.seen.shape[1] * _COLUMNS, np.float32)
        for first in range(0, len(rows), _COUNTED_AT_ONCE):
            some = rows[first : first + _COUNTED_AT_ONCE]
            tiles = np.unpackbits(self.seen[some].view(np.uint8), axis=1)
            total += np.einsum("s,st->t", np.take(weights, some).astype(np.float32), tiles)
        return int(total.max())


def occlusion_of(shapes: Shapes, rect: Rect) -> Occlusion:
    """The sprites are in order from far to near."""
    affine = (shapes.matrix[:, 2, 0] == 0) & (shapes.matrix[:, 2, 1] == 0)
    grid = _Grid(rect)
    touched = grid.between(shapes.bounds)
    touched &= np.where(
        affine[:, None], grid.under(shapes, np.stack([-shapes.rim, 1 + shapes.rim], 1), 1), _FULL_ROW
    )
    has_core = affine & (shapes.core[:, 0] < shapes.core[:, 1]).all(1)
    hidden = np.bitwise_or.accumulate((grid.under(shapes, shapes.core, -1) * has_core[:, None])[::-1])[::-1]
    touched[:-1] &= ~hidden[1:]
    kept = np.flatnonzero(touched.any(1))
    seen = shapes if len(kept) == len(touched) else shapes.only(kept)
    return Occlusion(seen, kept, bool((hidden[0] == _FULL_ROW).all()), touched[kept])


class _Grid:
    """Tiles that span the pixels' centres."""

    def __init__(self, rect: Rect) -> None:
        width, height = size_of(rect)
        rows = min(_COLUMNS, 1 + height // max(_LEAST_TILE_PX, width // _COLUMNS))
        self.left, self.width = rect[0] + 0.4, (width - 0.8) / _COLUMNS
        self.height = (height - 0.8) / rows
        self.middles = rect[1] + 0.4 + (np.arange(rows) + 0.5) * self.height

    def between(self, bounds: Floats) -> Words:
        """The tiles that upright rectangles touch."""
        (left, top), (right, bottom) = bounds.transpose(1, 2, 0)[..., None]
        rows = (self.middles + self.height / 2 >= top) & (self.middles - self.height / 2 <= bottom)
        return self._run(left - self.width / 2, right + self.width / 2) * rows

    def under(self, shapes: Shapes, rects: Floats, sign: int) -> Words:
        """The tiles that rectangles of the unit square touch (sign 1), or wholly cover (sign -1)."""
        a, b, c = shapes.inverse[:, :2].transpose(2, 1, 0)[..., None]
        low, high = rects.transpose(1, 2, 0)[..., None]
        room = (high - low) / 2 + sign * (abs(a) * self.width + abs(b) * self.height) / 2
        a = np.where(abs(a) < 1e-30, 1e-30, a)
        middle, half = ((low + high) / 2 - c - b * self.middles) / a, room / abs(a)
        return self._run(np.maximum(*(middle - half)), np.minimum(*(middle + half)))

    def _run(self, left: Floats, right: Floats) -> Words:
        """The tiles whose middles lie between two places."""
        first = np.ceil((left - self.left) / self.width - 0.5).clip(0, _COLUMNS).astype(np.intp)
        end = ((right - self.left) / self.width + 0.5).clip(0, _COLUMNS).astype(np.intp)
        return _FROM_COLUMN[first] & ~_FROM_COLUMN[end]
