"""Small pictures of one layout share a display list and a dispatch, as pages that lie one below the other."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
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


class Book:
    def __init__(self, pictures: list[Bound], drawing: Drawing) -> None:
        self.pictures, self._drawing = pictures, drawing

    @cached_property
    def pages(self) -> dict[Bound, Words]:
        """There are none if a picture is at fault. Drawn one by one, only that one fails."""
        with suppress(*INPUT_ERRORS):
            if len(self.pictures) > 1:
                return self._drawn()
        return {}

    def _drawn(self) -> dict[Bound, Words]:
        (in_view,), (_, _, width, height) = (first := self.pictures[0]).views, first.rect
        in_view.check(in_view.rect)
        page_height = height + -height % WGSL.TILE
        tops = range(0, page_height * len(self.pictures), page_height)
        layers = np.array([part.at for each in self.pictures for part in each.parts])
        shifts = np.repeat(tops, [len(each.parts) for each in self.pictures])
        order = np.lexsort((-in_view.content.depth[layers] * (first.scene.order != "listed"), shifts))
        order = order[overlapping(in_view.reaches.stacked[layers[order]], in_view.rect)]
        prims = in_view.content.prims.take(layers[order])
        prims["shift"][:, 1] = shifts[order]
        prims["bounds"] = prims["bounds"].clip(0, (width, height) * 2) + np.tile(prims["shift"], 2)

        def plan(painter: Painter, rect: Rect) -> DisplayList:
            made = painter.picture_of([Draw(prims, EVERYWHERE)] if len(prims) else [], rect)
            return made._replace(config={**made.config, "page_height": page_height})

        words = self._drawing.draw(in_view, plan, Texels.empty((0, 0, width, tops.stop))).words
        return {each: words[:, top : top + height] for each, top in zip(self.pictures, tops, strict=True)}


def books_of(pictures: Sequence[Bound], drawing: Drawing) -> Iterator[Book]:
    """In order. Only a layer that is a single prim can be moved to another page."""
    for (in_view, *others), run in groupby(pictures, attrgetter("views")):
        is_sampled = in_view.boxes.tree.scene.antialias == "msaa"
        can_move = not (others or in_view.content.special or is_sampled or in_view.view.region)
        some, most = list(run), max(can_move * _MOST_PIXELS // area_of(in_view.rect), 1)
        yield from (Book(some[start : start + most], drawing) for start in range(0, len(some), most))
