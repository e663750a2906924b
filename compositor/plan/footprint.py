"""Where a layer's content lands in the output, and how large it is there."""

from math import hypot
from typing import NamedTuple

import numpy as np

from compositor.plan.geometry import (
    EVERYWHERE,
    UNIT_SQUARE,
    Bounds,
    Matrix,
    Point,
    Rect,
    bounds_of,
    corners_of,
    extent,
    grown,
    inverse,
    is_affine,
    is_on_pixels,
    moved,
    overlap,
    reach,
)
from compositor.plan.nodes import Node
from compositor.plan.warp import Mesh, mesh_of

# Less than this many pixels across, a layer could not change one by a level.
_LEAST_EXTENT = 1e-4
# Where the magnification varies by no more, one reduced size serves the whole layer with a single read.
_EVEN = 1.5
# Twin: MOST_TAPS in wgsl/lib/bitmap.wgsl.
_MOST_TAPS = 16


class Footprint(NamedTuple):
    node: Node
    bounds: Rect
    length: Point
    """The size in pixels that its bitmaps should have."""
    pixel: Point | None
    soft: bool
    """These two are the sprite's."""
    projective: bool = False
    uneven: bool = False
    """Whether some pixels span several texels of a bitmap of that size."""
    mesh: Mesh | None = None

    def under(self, rect: Rect) -> Bounds:
        """The part of the unit square that a rectangle shows."""
        if self.mesh:
            return self.mesh.under(rect)
        back, corners = inverse(self.node.frame), corners_of(rect)
        if min(back[6] * x + back[7] * y + back[8] for x, y in corners) <= 0:
            return 0, 0, 1, 1
        return bounds_of(moved(back, corners))


def footprint_of(node: Node, rect: Rect) -> Footprint | None:
    """None if it misses the rectangle."""
    frame = node.frame
    if node.layer.warp or not is_affine(frame):
        return _bent(node, rect)
    soft = not is_on_pixels(frame)
    across, down = extent(frame)
    if across < _LEAST_EXTENT or down < _LEAST_EXTENT:
        return None
    pixel = 1 / across, 1 / down
    x, y = (pixel[0] / 2, pixel[1] / 2) if soft else (0, 0)
    bounds = overlap(reach(frame, (-x, -y, 1 + x, 1 + y)), rect)
    length = hypot(frame[0], frame[3]), hypot(frame[1], frame[4])
    return Footprint(node, bounds, length, pixel, soft) if bounds else None


def _bent(node: Node, rect: Rect) -> Footprint | None:
    frame, mesh, pixel = node.frame, None, None
    if node.layer.warp:
        if (mesh := mesh_of(node)) is None:
            return None
        # Folds and creases are left out: at their extremes they have no area.
        whole, (least, middle, most) = mesh.bounds, np.percentile(mesh.extents, (2, 50, 98), axis=0).tolist()
    else:
        extents = list(zip(*(extent(frame, corner) for corner in UNIT_SQUARE), strict=True))
        least, most = [min(axis) for axis in extents], [max(axis) for axis in extents]
        whole, middle = grown(reach(frame), 1), _length_in_middle(frame)
        # A rim of one pixel at the far end must not reach the horizon.
        if all(low > 8 and high < 16 * low for low, high in zip(least, most, strict=True)):
            pixel = 1.1 / least[0], 1.1 / least[1]
    if (bounds := overlap(whole, rect)) is None or min(most) < _LEAST_EXTENT:
        return None
    if uneven := any(high > _EVEN * low for low, high in zip(least, most, strict=True)):
        middle = [
            min(high, max(low * _MOST_TAPS, mid)) for low, mid, high in zip(least, middle, most, strict=True)
        ]
    return Footprint(node, bounds, (middle[0], middle[1]), pixel, True, True, uneven, mesh)


def _length_in_middle(frame: Matrix) -> list[float]:
    (x, y), *steps = moved(frame, [(0.5, 0.5), (0.5001, 0.5), (0.5, 0.5001)])
    return [hypot(step[0] - x, step[1] - y) / 1e-4 for step in steps]


def lying_of(node: Node, mesh: Mesh | None) -> Footprint:
    """For masks and maps, which go on beyond the content."""
    whole = footprint_of(node, EVERYWHERE) or Footprint(node, EVERYWHERE, (1, 1), None, True)
    return whole._replace(mesh=mesh)
