"""Blurs a graphic by a disc of one radius: see wgsl/filters/disc.wgsl."""

from math import ceil, sqrt

import numpy as np

from compositor.render.display_list.builder import OFFSCREEN_WORK, Builder
from compositor.render.display_list.lists import Filter, Offscreen, filtered, table_of
from compositor.render.layout.geometry import Floats, as_rect
from compositor.util.rects import Rect, area_of, grown, in_blocks

DISC_WORK = 12
# The least radius, in shrunk pixels, at which the blocks do not show.
_SHRUNK_RADIUS = 9


def in_discs(builder: Builder, light: Offscreen, radius: float, known: Rect, rect: Rect) -> Offscreen:
    """The colour with its own alpha, and a plane for the share of the pixel that has it."""
    builder.spend(OFFSCREEN_WORK + DISC_WORK * area_of(rect))
    block = max(1, int(radius / _SHRUNK_RADIUS))
    # Shrinking and magnifying blur a little themselves.
    spans = _spans(sqrt(radius**2 - (block > 1) * (block**2 - 1 / 3)) / block)
    # Blocks are laid out on the canvas, so that every region has the same ones.
    x, y = (-offset % block for offset in builder.content.placed.origin)
    table = table_of(known, (x, y, 0, 0), spans)
    small = grown(in_blocks(as_rect(np.subtract(rect, (x, y, x, y))), block, block), 1)
    filters = [
        Filter("sum_columns", grown(small, spans[:, :2].max() + 1), 6, (block, 0, 0, 0), table),
        Filter("disc", small, 5, (block, len(spans), 0, 0), table),
        Filter("magnify_discs", rect, 5, (block, builder.linear, 0, 0), table),
    ]
    return filtered([light], filters)


def coverage(radius: float, reach: int) -> Floats:
    """How much of each pixel a disc covers, by column and row, from its middle to so far right and down."""
    across = np.arange(reach + 1)[:, None, None] + (np.arange(16) - 7.5) / 16
    heights, rows = np.sqrt(np.maximum(radius**2 - across**2, 0)), np.arange(reach + 1)[:, None]
    return np.asarray((heights.clip(rows - 0.5, rows + 0.5) - (-heights).clip(rows - 0.5, rows + 0.5)).mean(2))


def _spans(radius: float) -> Floats:
    """There is one wherever a pixel has more of the disc than the next one out."""
    reach = ceil(radius + 0.5)
    weights = -np.diff(coverage(radius, reach))[abs(np.arange(-reach, reach + 1))]
    column, row = np.nonzero(weights > 1e-9)
    weights = weights[column, row] / (weights @ (2 * np.arange(reach) + 1)).sum()
    return np.column_stack([column - reach, row, weights, np.zeros(len(row))])
