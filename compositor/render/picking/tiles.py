"""Hits are cached a tile of the canvas at a time, and an edit outdates only the tiles that it touches.

Each tile has a stamp, which an edit there replaces with a higher one. Cached hits hold while their stamp does.
"""

from itertools import count
from math import floor

import numpy as np
from numpy.typing import NDArray

from compositor.sdk.queries import PickQuery
from compositor.util.rects import Rect, grown, in_blocks, of_blocks, size_of, window

Stamps = NDArray[np.int64]

_SIDE = 256
_stamps = count(1)


def tile_of(query: PickQuery, canvas: tuple[int, int]) -> Rect:
    """The tile of a point on the canvas, with a margin for its radius."""
    column, row = floor(query.x) // _SIDE, floor(query.y) // _SIDE
    tile = of_blocks((column, row, column + 1, row + 1), _SIDE, _SIDE)
    left, top, right, bottom = grown(tile, floor(query.radius))
    return max(left, 0), max(top, 0), min(right, canvas[0]), min(bottom, canvas[1])


def stamp_of(stamps: Stamps, rect: Rect) -> int:
    return int(stamps[_tiles(rect)].max())


def stamped(last: Stamps | None, damage: list[Rect], canvas: Rect) -> Stamps:
    if last is None or canvas in damage:
        return np.full(size_of(in_blocks(canvas, _SIDE, _SIDE))[::-1], next(_stamps))
    stamps = last.copy()
    for rect in damage:
        stamps[_tiles(rect)] = next(_stamps)
    return stamps


def _tiles(rect: Rect) -> tuple[slice, slice]:
    return window(in_blocks(rect, _SIDE, _SIDE), (0, 0, 0, 0))
