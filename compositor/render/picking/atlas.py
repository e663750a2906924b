"""Moves hits apart from each other, so that one pass draws each by itself."""

from collections.abc import Sequence
from math import isqrt
from typing import NamedTuple

from compositor.render.display_list.draws import Draw
from compositor.util.rects import Rect, area_of, size_of, union

LONGEST_SIDE = 8192


class Atlas(NamedTuple):
    rect: Rect
    draws: list[Draw]


def side_by_side(parts: Sequence[Sequence[Draw]]) -> tuple[Atlas, list[Rect]]:
    """On shelves, from the tallest down; and the place of each part's bounds."""
    bounds = [union(draw.bounds for draw in part) for part in parts]
    width = max(max(size_of(each)[0] for each in bounds), isqrt(sum(map(area_of, bounds))))
    places, draws, x, top, bottom = bounds.copy(), list[Draw](), 0, 0, 0
    for n in sorted(range(len(parts)), key=lambda n: -size_of(bounds[n])[1]):
        across, down = size_of(bounds[n])
        if x + across > width:
            x, top = 0, bottom
        places[n] = x, top, x + across, top + down
        draws += (_shifted(draw, (x - bounds[n][0], top - bounds[n][1])) for draw in parts[n])
        x, bottom = x + across, max(bottom, top + down)
    return Atlas((0, 0, width, bottom), draws), places


def _shifted(draw: Draw, shift: tuple[int, int]) -> Draw:
    moved = draw.but(shift=shift)
    moved.rows["bounds"] += shift * 2
    left, top, right, bottom = draw.bounds
    moved.bounds = left + shift[0], top + shift[1], right + shift[0], bottom + shift[1]
    return moved
