"""Draws many sets of hits apart from each other in one pass, by packing them side by side on a sheet."""

from collections.abc import Iterator, Sequence
from math import isqrt
from typing import NamedTuple

from compositor.plan.canvas import Item
from compositor.plan.geometry import Rect, area_of, size_of
from compositor.plan.picking.passes import Passes
from compositor.plan.schedule import schedule
from compositor.plan.slices import Slice
from compositor.plan.stage import Stage

_LONGEST_SIDE = 2048


class Sheet(NamedTuple):
    slice: Slice
    places: dict[int, Rect]
    """Where each set lies on it, by index."""


def fits_a_sheet(stage: Stage, rect: Rect) -> bool:
    return max(size_of(rect)) <= min(_LONGEST_SIDE, stage.max_side // 2)


def solo_sheets(
    stage: Stage, passes: Passes, sets: Sequence[tuple[list[Item], Rect]], view: Rect
) -> Iterator[Sheet]:
    """Shelves, from the tallest down."""
    longest = min(_LONGEST_SIDE, stage.max_side)
    waiting = sorted(range(len(sets)), key=lambda at: size_of(sets[at][1])[1])
    while waiting:
        widest = max(size_of(sets[at][1])[0] for at in waiting)
        width = min(longest, max(widest, isqrt(2 * sum(area_of(sets[at][1]) for at in waiting))))
        places: dict[int, Rect] = {}
        x = top = bottom = 0
        while waiting:
            across, down = size_of(sets[waiting[-1]][1])
            if x + across > width:
                x, top = 0, bottom
            if top + down > longest:
                break
            places[waiting.pop()] = x, top, x + across, top + down
            x, bottom = x + across, max(bottom, top + down)
        surface = passes.side_by_side(
            [(*sets[at], place[:2]) for at, place in places.items()], view, (0, 0, width, bottom)
        )
        yield Sheet(Slice(surface, schedule(surface, stage.max_side)), places)
