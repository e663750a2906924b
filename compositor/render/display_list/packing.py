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


def side_by_side(draws: Sequence[Draw]) -> tuple[Atlas, list[Rect]]:
    """With the place of each one's bounds."""
    places = _shelved([draw.bounds for draw in draws])
    apart = [_shifted(draw, place) for draw, place in zip(draws, places, strict=True)]
    return Atlas(union(places), apart), places


def _shelved(rects: Sequence[Rect]) -> list[Rect]:
    """A place for each: on shelves, from the tallest down."""
    width = max(max(size_of(each)[0] for each in rects), isqrt(sum(map(area_of, rects))))
    places, x, top, bottom = list(rects), 0, 0, 0
    for n in sorted(range(len(rects)), key=lambda n: -size_of(rects[n])[1]):
        across, down = size_of(rects[n])
        if x + across > width:
            x, top = 0, bottom
        places[n] = x, top, x + across, top + down
        x, bottom = x + across, max(bottom, top + down)
    return places


def _shifted(draw: Draw, place: Rect) -> Draw:
    shift = place[0] - draw.bounds[0], place[1] - draw.bounds[1]
    moved = draw.but(shift=shift)
    moved.prims["bounds"] += shift * 2
    moved.bounds = place
    return moved
