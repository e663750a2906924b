"""Blurs a graphic by a disc of one radius: see wgsl/filters/disc.wgsl."""

from math import ceil, sqrt

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.render.display_list.builder import OFFSCREEN_WORK, Node
from compositor.render.display_list.draws import Draw
from compositor.render.display_list.lists import Filter, Offscreen, filtered, table_of
from compositor.render.layout.geometry import Floats, as_rect
from compositor.util.rects import Rect, area_of, grown, in_blocks

DISC_WORK = 12
# The greatest radius that is drawn at full size, and the least, in shrunk pixels, at which wider blocks do not show.
_MOST_UNSHRUNK, _SHRUNK_RADIUS = 12, 9


def in_discs(node: Node, draw: Draw, radius: float, known: Rect, rect: Rect) -> Offscreen:
    """Its colour in sRGB with its own alpha, and a plane for the share of the pixel that has it."""
    builder = node.builder
    builder.spend(OFFSCREEN_WORK + DISC_WORK * area_of(rect))
    in_floats = node.content.tones.is_fine and not _has_one_color(draw)
    if _has_one_color(draw):
        light, planes = builder.offscreen([draw], 1), 3
    else:
        light, planes = node.in_light([draw]), 6
    block = max(1 + (radius > _MOST_UNSHRUNK), int(radius / _SHRUNK_RADIUS))
    # Shrinking and magnifying blur a little themselves.
    spans = _spans(sqrt(radius**2 - (block > 1) * (block**2 - 1 / 3)) / block)
    # Blocks are laid out on the canvas, so that every region has the same ones.
    x, y = (-offset % block for offset in builder.content.placed.origin)
    table = table_of(known, (x, y, 0, 0), draw.prims["color"][0], spans)
    small = grown(in_blocks(as_rect(np.subtract(rect, (x, y, x, y))), block, block), 1)
    filters = [
        Filter(
            "sum_columns",
            grown(small, spans[:, :2].max() + 1),
            planes + 3 * in_floats,
            (block, 0, 0, 0),
            table,
        ),
        Filter("disc", small, planes, (block, len(spans), 0, 0), table),
        Filter("magnify_discs", rect, 5, (block, in_floats, 0, 0), table),
    ]
    return filtered([light], filters)


def coverage(radius: float, reach: int) -> Floats:
    """How much of each pixel a disc covers, by column and row, from its middle to so far right and down."""
    across = np.arange(reach + 1)[:, None, None] + (np.arange(16) - 7.5) / 16
    heights, rows = np.sqrt(np.maximum(radius**2 - across**2, 0)), np.arange(reach + 1)[:, None]
    covered = heights.clip(rows - 0.5, rows + 0.5) - (-heights).clip(rows - 0.5, rows + 0.5)
    return np.asarray(covered.mean(2))


def _has_one_color(draw: Draw) -> bool:
    """As most titles and shapes have. Only their alpha needs blurring."""
    is_solid = (draw.prims["paint"] == WGSL.PAINT_SOLID).all()
    return bool(is_solid and not (draw.links.get("steps") or draw.links.get("gradient")))


def _spans(radius: float) -> Floats:
    """There is one wherever a pixel has more of the disc than the next one out. Each is read left and right."""
    weights = -np.diff(coverage(radius, reach := ceil(radius + 0.5)))
    weights[0] /= 2
    column, row = np.nonzero(weights > 1e-9)
    total = 2 * (weights @ (2 * np.arange(reach) + 1)).sum()
    return np.column_stack([column, row, weights[column, row] / total, np.zeros(len(row))])
