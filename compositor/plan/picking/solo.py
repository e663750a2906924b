"""Draws many hits apart from each other in one pass, by packing them side by side on a sheet."""

from collections.abc import Iterator, Sequence
from math import isqrt
from typing import NamedTuple

from compositor.plan.canvas import Item
from compositor.plan.geometry import Rect, area_of, size_of
from compositor.plan.picking.passes import Passes
from compositor.plan.schedule import schedule
from compositor.plan.slices import Slice, longest_side
from compositor.plan.stage import Stage


class Sheet(NamedTuple):
    slice: Slice
    places: dict[int, Rect]
    """Where each item lies on it, by index."""


def fits_a_sheet(stage: Stage, rect: Rect) -> bool:
    return max(size_of(rect)) <= longest_side(stage)


def solo_sheets(stage: Stage, passes: Passes, items: Sequence[Item], view: Rect) -> Iterator[Sheet]:
    """Shelves, from the tallest down. No item may have a mesh, whose triangles reach beyond its bounds."""
    longest = longest_side(stage)
    waiting = sorted(range(len(items)), key=lambda at: size_of(items[at].sprite.bounds)[1])
    while waiting:
        widest = max(size_of(items[at].sprite.bounds)[0] for at in waiting)
        width = min(longest, max(widest, isqrt(sum(area_of(items[at].sprite.bounds) for at in waiting))))
        places: dict[int, Rect] = {}
        x = top = bottom = 0
        while waiting:
            across, down = size_of(items[waiting[-1]].sprite.bounds)
            if x + across > width:
                x, top = 0, bottom
            if top + down > longest:
                break
            places[waiting.pop()] = x, top, x + across, top + down
            x, bottom = x + across, max(bottom, top + down)
        surface = passes.side_by_side(
            [(items[at], place[:2]) for at, place in places.items()], view, (0, 0, width, bottom)
        )
        yield Sheet(Slice(surface, schedule(surface, stage.max_side)), places)
