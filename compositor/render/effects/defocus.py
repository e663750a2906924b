"""Blurs a picture by discs, in slices of its depth: see wgsl/filters/lens.wgsl.

A disc is summed a column at a time, and a wide one on a shrunk copy. The slices' radii grow by a ratio. So the cost
barely grows with the radius.
"""

from itertools import pairwise
from math import ceil, sqrt
from typing import NamedTuple

import numpy as np

from compositor.render.display_list.builder import OFFSCREEN_WORK, Builder
from compositor.render.display_list.lists import Filter, Offscreen, filtered, table_of
from compositor.render.layout.geometry import Floats
from compositor.util.rects import Rect, area_of, grown, in_blocks

SLICE_WORK = 12
NO_CUT = 2.0
# The least radius, in shrunk pixels, at which the blocks do not show.
_SHRUNK_RADIUS = 5
_RADII = np.r_[0, 1, 2, 3 * sqrt(2) ** np.arange(32)]
_ALL, _NONE = (1.0, 0.0), (0.0, 0.0)
_SLICE_PLANES, _RESULT_PLANES = 7, 5


class Slice(NamedTuple):
    radius: float
    ramp: tuple[float, float] = _ALL
    """An offset and a slope, from a depth to the share of a pixel that is in this slice or behind it."""
    behind: tuple[float, float] = _NONE
    fills: bool = False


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


def reach_of(radius: float) -> float:
    """How far slices for so great a radius can spread."""
    return 1.5 * radius + 3 * _block_of(1.5 * radius) + 1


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
    result = light
    for each in slices:
        builder.spend(OFFSCREEN_WORK + SLICE_WORK * area_of(rect))
        table = table_of((*each.ramp, *each.behind), (cut, 0, 0, 0), known)
        block = _block_of(each.radius)
        # Shrinking and magnifying blur a little themselves.
        columns = _disc(sqrt(each.radius**2 - (block > 1) * (block**2 - 1 / 3)) / block)
        small = grown(in_blocks(rect, block, block), 1)
        sums = Filter(
            "sum_slice", grown(small, len(columns) // 2 + 2), _SLICE_PLANES, (block, 0, 0, 0), table
        )
        disc = Filter("disc", small, _SLICE_PLANES, (len(columns), 0, 0, 0), table_of(*columns))
        lay = Filter(
            "lay_slice", rect, _RESULT_PLANES, (block, each.fills, each is slices[-1], builder.linear), table
        )
        result = filtered([result, filtered([light, depths], [sums, disc]), depths], [lay])
    return result


def _block_of(radius: float) -> int:
    return max(1, int(radius / _SHRUNK_RADIUS))


def _disc(radius: float) -> Floats:
    """As `over_disc` takes it."""
    radius = max(radius, 0.5)
    offsets = np.arange(-ceil(radius - 0.5), ceil(radius - 0.5) + 1)
    across = offsets[:, None] + (np.arange(16) - 7.5) / 16
    heights = np.sqrt(np.maximum(radius**2 - across**2, 0)).mean(1)
    rows, longer = np.divmod(np.maximum(heights - 0.5, 0), 1)
    weights = np.c_[np.minimum(2 * heights, 1) - longer, longer]
    return np.column_stack([offsets, rows, weights / (2 * heights.sum())])
