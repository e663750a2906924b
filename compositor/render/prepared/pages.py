"""Small pictures of one layout share a display list and a dispatch, as pages that lie one below the other."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import groupby
from operator import attrgetter

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.devices.protocol import Texels, Words
from compositor.errors import INPUT_ERRORS
from compositor.render.display_list.draws import Draw
from compositor.render.display_list.lists import DisplayList
from compositor.render.execution.drawing import Drawing
from compositor.render.layout.geometry import overlapping
from compositor.render.painting.painter import Painter
from compositor.render.prepared.bound import Bound
from compositor.util.rects import EVERYWHERE, Rect, area_of

_MOST_PIXELS = 2**21

Page = Callable[[], Words | None]
"""Gives a picture's pixels, or None if it must be drawn alone. The first call draws all that share its dispatch."""


def pages_of(pictures: Sequence[Bound], drawing: Drawing) -> Iterator[Page]:
    """In order. Only a layer that is a single prim can be moved to another page."""
    for (in_view, *others), run in groupby(pictures, attrgetter("views")):
        is_sampled = in_view.boxes.tree.scene.antialias == "msaa"
        can_move = not (others or in_view.content.special or is_sampled or in_view.view.region)
        alike, most = list(run), max(can_move * _MOST_PIXELS // area_of(in_view.rect), 1)
        for start in range(0, len(alike), most):
            drawn = cache(partial(_together, some := alike[start : start + most], drawing))
            yield from (partial(_page, drawn, number) for number in range(len(some)))


def _page(drawn: Callable[[], list[Words]], number: int) -> Words | None:
    return pages[number].copy() if (pages := drawn()) else None


def _together(pictures: list[Bound], drawing: Drawing) -> list[Words]:
    """There are none if a picture is at fault. Drawn one by one, only that one fails."""
    with suppress(*INPUT_ERRORS):
        if len(pictures) > 1:
            return _drawn(pictures, drawing)
    return []


def _drawn(pictures: list[Bound], drawing: Drawing) -> list[Words]:
    (in_view,), (_, _, width, height) = (first := pictures[0]).views, first.rect
    in_view.check(in_view.rect)
    page_height = height + -height % WGSL.TILE
    tops = range(0, page_height * len(pictures), page_height)
    layers = np.array([part.at for each in pictures for part in each.parts])
    shifts = np.repeat(tops, [len(each.parts) for each in pictures])
    order = np.lexsort((-in_view.content.depth[layers] * (first.scene.order != "listed"), shifts))
    order = order[overlapping(in_view.reaches.stacked[layers[order]], in_view.rect)]
    prims = in_view.content.prims.take(layers[order])
    prims["shift"][:, 1] = shifts[order]
    prims["bounds"] = prims["bounds"].clip(0, (width, height) * 2) + np.tile(prims["shift"], 2)

    def plan(painter: Painter, rect: Rect) -> DisplayList:
        made = painter.picture_of([Draw(prims, EVERYWHERE)] if len(prims) else [], rect)
        return made._replace(config={**made.config, "page_height": page_height})

    words = drawing.draw(in_view, plan, Texels.empty((0, 0, width, tops.stop), 1, first.pixel_words)).words
    return [words[:, top : top + height] for top in tops]
