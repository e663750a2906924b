"""Blurs a graphic by discs, in slices of its depth: see wgsl/filters/lens.wgsl.

A disc is summed a column at a time, and a wide one on a shrunk copy. The slices' radii grow by a ratio. So the cost
barely grows with the radius.
"""

from dataclasses import replace
from functools import cache
from itertools import pairwise
from math import ceil, floor, sqrt
from typing import NamedTuple

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.render.display_list.builder import OFFSCREEN_WORK, Builder, Node
from compositor.render.display_list.lists import Filter, Offscreen, filtered, table_of
from compositor.render.layout.geometry import Floats, as_rect
from compositor.util.rects import Rect, area_of, grown, in_blocks

SLICE_WORK = 12
NO_CUT = 2.0
# The least radius, in shrunk pixels, at which the blocks do not show. One slice alone can afford more.
_SHRUNK_RADIUS, _SHRUNK_RADIUS_ALONE = 4.2, 9
_RADII = np.r_[0, 1, 2, 3 * sqrt(2) ** np.arange(32)]
_LEAST_CELL, _MOST_CELLS_IN_RADIUS = 8, 6
_ALL, _NONE = (1.0, 0.0), (0.0, 0.0)
_SLICE_PLANES, _RESULT_PLANES = 7, 5


class Slice(NamedTuple):
    radius: float
    ramp: tuple[float, float] = _ALL
    """An offset and a slope, from a depth to the share of a pixel that is in this slice or behind it."""
    behind: tuple[float, float] = _NONE
    fills: bool = False

    @property
    def bins(self) -> tuple[int, int]:
        """The first and the last bin of depth in which it changes anything."""
        near = -self.ramp[0] / self.ramp[1] if self.ramp[1] else 0
        far = (1 - self.behind[0]) / self.behind[1] if self.behind[1] else 1
        if self.fills:
            near, far = 0, (1 - self.ramp[0]) / self.ramp[1]
        first, last = (floor(depth * WGSL.DEPTH_BINS) for depth in (near - 1e-4, far + 1e-4))
        return min(max(first, 0), WGSL.DEPTH_BINS - 1), min(max(last, 0), WGSL.DEPTH_BINS - 1)


def slices_of(near: float, far: float, focus: float, blur: float) -> list[Slice]:
    """From far to near. A pixel is shared between the two whose radii lie around its own."""
    signed = np.r_[_RADII[::-1], -_RADII[1:]]
    first = np.flatnonzero(signed >= blur * (far - focus))[-1]
    last = np.flatnonzero(signed <= blur * (near - focus))[0]
    radii = signed[first : last + 1].tolist()
    ramps = [((-blur * focus - low) / (high - low), blur / (high - low)) for high, low in pairwise(radii)]
    slices = list(map(Slice, map(abs, radii), [*ramps, _ALL], [_NONE, *ramps]))
    if radii[-1] >= 0 or len(radii) == 1:
        return slices
    # What is out of focus in front lets a little show of what it hid, and that has to be made up.
    sharpest = min(slices, key=lambda each: each.radius)
    return [Slice(slices[-1].radius, sharpest.ramp, fills=True), *slices]


def blur_of(node: Node) -> float:
    """The radius in output pixels, at one whole unit from the focus."""
    return node.lens.blur * sqrt(np.prod(node.placed.zoom_in(node.parent))) if node.lens else 0


def reach_of(radius: float) -> float:
    """How far slices for so great a radius can spread."""
    return 1.5 * radius + 3 * _block_of(1.5 * radius, _SHRUNK_RADIUS) + 1


def with_sharp_steps(depths: Offscreen, blur: float) -> Offscreen:
    sharpened = filtered([depths], [Filter("sharpen_steps", depths.rect, 2, (blur, 0, 0, 0))])
    return replace(sharpened, key=depths.key and (depths.key, "sharp steps", blur))


def defocused(
    builder: Builder,
    light: Offscreen,
    depths: Offscreen,
    slices: list[Slice],
    known: Rect,
    rect: Rect,
    cut: float,
) -> Offscreen:
    """Of all that is nearer than `cut`: the colour with its own alpha, and a plane for the share that has it."""
    side = max(_LEAST_CELL, ceil(max(each.radius for each in slices) / _MOST_CELLS_IN_RADIUS))
    bins = filtered(
        [depths], [Filter("bins_in_cells", in_blocks(depths.rect, side, side), 1, (side, 0, 0, 0))]
    )

    @cache
    def around(cells: int) -> Offscreen:
        return filtered([bins], [Filter("bins_around", grown(bins.rect, cells), 1, (cells, 0, 0, 0))])

    result = light
    for each in slices:
        builder.spend(OFFSCREEN_WORK + SLICE_WORK * area_of(rect))
        block = _block_of(each.radius, _SHRUNK_RADIUS if len(slices) > 1 else _SHRUNK_RADIUS_ALONE)
        # Shrinking and magnifying blur a little themselves.
        spans = _disc(sqrt(each.radius**2 - (block > 1) * (block**2 - 1 / 3)) / block)
        # Blocks are laid out on the canvas, so that every region has the same ones.
        x, y = (-offset % block for offset in builder.content.placed.origin)
        table = table_of((*each.ramp, *each.behind), (cut, *each.bins, side), known, (x, y, 0, 0), spans)
        small = grown(in_blocks(as_rect(np.subtract(rect, (x, y, x, y))), block, block), 1)
        reach, blocks = int(spans[:, :2].max()), 2 * (block > 1)
        # How many cells from the slice each step is needed, for the next one to read.
        laid, blurred, summed = np.ceil(np.r_[reach + blocks, blocks, reach + 1] * block / side).cumsum()
        sums = Filter("sum_slice", grown(small, reach + 1), _SLICE_PLANES, (block, 0, 0, 0), table)
        disc = Filter("disc", small, _SLICE_PLANES, (block, len(spans), 0, 0), table)
        soft = filtered([light, depths, around(summed), around(blurred)], [sums, disc])
        options = block, each.fills, each is slices[-1], builder.linear
        lay = Filter("lay_slice", rect, _RESULT_PLANES, options, table, in_place=result is not light)
        result = filtered([result, soft, depths, around(laid)], [lay])
    return result


def _block_of(radius: float, shrunk: float) -> int:
    return max(1, int(radius / shrunk))


def _disc(radius: float) -> Floats:
    """As the kernel takes it. There is a span wherever a pixel has more of the disc than the next one out."""
    radius = max(radius, 0.5)
    reach = ceil(radius - 0.5)
    across = np.arange(-reach, reach + 1)[:, None, None] + (np.arange(16) - 7.5) / 16
    heights = np.sqrt(np.maximum(radius**2 - across**2, 0))
    rows = np.arange(reach + 2)[:, None]
    covered = (heights.clip(rows - 0.5, rows + 0.5) - (-heights).clip(rows - 0.5, rows + 0.5)).mean(2)
    weights = -np.diff(covered) / (2 * heights.mean(2).sum())
    column, row = np.nonzero(weights > 1e-9)
    return np.column_stack([column - reach, row, weights[column, row], np.zeros(len(row))])
