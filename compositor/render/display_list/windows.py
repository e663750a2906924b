"""Takes only the part that shows of a bitmap that is too large to have whole."""

import numpy as np

from compositor.devices.protocol import OutOfRoom
from compositor.render.display_list.builder import Node
from compositor.render.display_list.lists import Bitmap, Size
from compositor.render.layout.geometry import (
    UNIT_SQUARE,
    Floats,
    as_matrix,
    as_rect,
    extent_of,
    joined,
    pixels_under,
)
from compositor.util.rects import Rect, area_of, grown, in_blocks, of_blocks

# A window reaches this far past what is seen, for the filter, and lies on a grid so that it serves again.
_MARGIN, _GRID = 10, 16


def windowed(node: Node, bitmap: Bitmap, to_texel: Floats, rect: Rect) -> tuple[Bitmap, Floats]:
    """`to_texel` is the span from the content's unit square."""
    largest = node.builder.largest_bitmap * 4 / bitmap.texel_bytes
    window, to_texel = window_on(node, bitmap.size, to_texel, rect, largest)
    return bitmap._replace(window=window) if window else bitmap, to_texel


def window_on(
    node: Node, size: Size, to_texel: Floats, rect: Rect, largest: float
) -> tuple[Rect | None, Floats]:
    """None if all the texels fit in `largest` bytes, at four each."""
    if 4 * size[0] * size[1] <= largest:
        return None, to_texel
    seen = as_rect(pixels_under(extent_of(_seen(node, rect) * to_texel[:2, None] + to_texel[2:, None])))
    part = np.reshape(of_blocks(in_blocks(grown(seen, _MARGIN), _GRID, _GRID), _GRID, _GRID), (2, 2))
    low = part[0].clip(0, np.subtract(size, 1))
    window = as_rect(np.r_[low, part[1].clip(low + 1, size)])
    if 4 * area_of(window) > largest:
        raise OutOfRoom
    return window, joined(to_texel[:2], to_texel[2:] - low)


def _seen(node: Node, rect: Rect) -> Floats:
    """Points around the part of the unit square that a rectangle shows."""
    if mesh := node.content.footprints.meshes.get(node.at):
        near = mesh.unit[((mesh.px.max(1) >= rect[:2]) & (mesh.px.min(1) <= rect[2:])).all(1)]
        return near.reshape(-1, 2).T if len(near) else np.zeros((2, 1))
    left, top, right, bottom = rect
    corners = (
        node.content.footprints.to_unit[node.at]
        @ as_matrix((right - left, bottom - top, left, top))
        @ UNIT_SQUARE
    )
    seen: Floats = corners[:2] / corners[2] if corners[2].min() > 0 else UNIT_SQUARE[:2]
    return seen
