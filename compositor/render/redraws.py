"""Keeps the last picture of a series, and draws only the tiles that have changed.

The whole is planned every time, so each layer is drawn in the same way wherever a part is cut, to the last bit.
"""

from collections.abc import Hashable
from functools import partial
from typing import NamedTuple

from compositor.plan.changes import Version, changed_parts, version_of
from compositor.plan.painter import Painter
from compositor.plan.slices import in_one_slice
from compositor.render.drawing import Drawing, part_of
from compositor.render.kept import NODE_BYTES, Kept
from compositor.util import watch
from compositor.util.pixels import Pixels


class _Last(NamedTuple):
    version: Version
    pixels: Pixels
    nbytes: int


class Redraws:
    def __init__(self, drawing: Drawing, budget: int) -> None:
        self._drawing, self._kept = drawing, Kept[_Last](budget)

    def draw(self, series: Hashable, painter: Painter) -> Pixels:
        """While one thread has the last picture, another draws the whole."""
        stage, last = painter.stage, self._kept.take(series)
        with watch.stage("plan"):
            layers = in_one_slice(stage, painter.by_layer) or {}
        items = [item for own in layers.values() for item in own]
        if not items or stage.antialias == "msaa":
            return self._drawing.draw(stage, painter.picture)
        plan, version = partial(painter.picture_of, items), version_of(stage, layers)
        if not all(item.can_laminate for item in items):  # A canvas rounds all that is behind such an item.
            return self._drawing.draw(stage, plan)

        if last and (parts := changed_parts(stage, last.version, version)) != [stage.rect]:
            pixels = last.pixels
            for rect in parts:
                part_of(pixels, rect, stage.rect)[:] = self._drawing.draw(stage, plan, rect)
        else:
            pixels = self._drawing.draw(stage, plan)
        result = pixels.copy()
        self._kept.put(series, _Last(version, pixels, pixels.nbytes + NODE_BYTES * len(stage.tree.nodes)))
        return result
