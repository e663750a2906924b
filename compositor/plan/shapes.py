"""The geometry of many sprites as arrays, one row each, so that culling and cutting need no loop."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from compositor.assets.bitmap import Bitmap
from compositor.assets.cells import ALL_MIXED, ALL_OPAQUE, Cells
from compositor.bands import in_parallel
from compositor.plan.geometry import SAME, Span, as_matrix, onto
from compositor.plan.sprite import Paint, Sprite
from compositor.watch import stage

Floats = NDArray[np.float64]

# Quads overlap by this part of a pixel: twice what a rasteriser rounds their corners by.
OVERLAP_PX = 1 / 128

_NO_CORE = (1, 1, 1, 1)


class Shapes(NamedTuple):
    """Rectangles are pairs of corners, low and high, in each shape's unit square."""

    sprites: Sequence[Sprite]
    cells: Sequence[Cells]
    matrix: Floats
    """From the unit square to output pixels: the sprite's frame, or its bounds if they are all drawn."""
    inverse: Floats
    overlap: Floats
    rim: Floats
    """How far quads reach into each other, and beyond the unit square."""
    from_cells: Floats
    """The scale and the offset from fractions of the bitmap."""
    solid: NDArray[np.bool_]
    """Whether its opaque cells hide what is behind them."""
    inner: Floats
    """Where they do so."""
    core: Floats
    """One large rectangle that does. It may be empty."""
    bounds: Floats

    def only(self, kept: NDArray[np.intp]) -> "Shapes":
        rows = kept.tolist()
        sprites, cells = [self.sprites[row] for row in rows], [self.cells[row] for row in rows]
        return Shapes(sprites, cells, *(np.asarray(column)[kept] for column in self[2:]))


def shapes_of(sprites: Sequence[Sprite], may_hide: Sequence[bool], sampled: bool = False) -> Shapes:
    """On a multisampled target the rasteriser finds the edges, so each sprite is one exact quad."""
    if fresh := {bitmap for sprite in sprites for bitmap, _ in sprite.cutters if not bitmap.is_classified}:
        with stage("decode"):
            in_parallel(Bitmap.cells, list(fresh), pool="decode")
    rows, all_cells = [], []
    for sprite, hides in zip(sprites, may_hide, strict=True):
        if sprite.pixel is None:
            cells, span, solid, frame = ALL_MIXED, SAME, False, as_matrix(onto(sprite.bounds))
        else:
            (cells, span, solid), frame = _cells_of(sprite, sampled), sprite.frame
        pixel = (0, 0) if sampled else sprite.pixel or (0, 0)
        solid = solid and hides and sprite.opacity == 1
        all_cells.append(cells)
        rows.append(
            (
                *frame,
                *pixel,
                sprite.soft,
                solid,
                *span,
                *sprite.inner,
                *(cells.core or _NO_CORE),
                *sprite.bounds,
            )
        )
    table = np.array(rows, np.float64)
    matrix, pixel, soft, solid = (
        table[:, :9].reshape(-1, 3, 3),
        table[:, 9:11],
        table[:, 11:12],
        table[:, 12] > 0,
    )
    from_cells, inner, core, bounds = (table[:, at : at + 4].reshape(-1, 2, 2) for at in (13, 17, 21, 25))

    overlap, rim = pixel * OVERLAP_PX, pixel * soft * (0.5 + 2 * OVERLAP_PX)
    inner = inner.clip(rim[:, None], 1 - rim[:, None])
    core = np.sort(core * from_cells[:, :1] + from_cells[:, 1:], axis=1).clip(inner[:, :1], inner[:, 1:])
    core *= solid[:, None, None]
    return Shapes(
        sprites,
        all_cells,
        matrix,
        np.linalg.inv(matrix),
        overlap,
        rim,
        from_cells,
        solid,
        inner,
        core,
        bounds,
    )


def _cells_of(sprite: Sprite, sampled: bool) -> tuple[Cells, Span, bool]:
    """Those of the first bitmap that cuts anything away, and whether its opaque cells are the sprite's."""
    found, span, solid = ALL_OPAQUE, SAME, sprite.solid
    for bitmap, (across, down, left, top) in sprite.cutters:
        if (cells := bitmap.cells()) is ALL_OPAQUE:
            continue
        if found is not ALL_OPAQUE:
            return found, span, False
        found, span = cells, (bitmap.size[0] / across, bitmap.size[1] / down, -left / across, -top / down)
    # A cell's margin covers one bilinear read and no more.
    spread = sprite.look.switches["PAINT"] == Paint.FOOTPRINT
    if (sampled and (found is not ALL_OPAQUE or sprite.inner != (0, 0, 1, 1))) or (
        spread and found is not ALL_OPAQUE
    ):
        return ALL_MIXED, SAME, False
    return found, span, solid
