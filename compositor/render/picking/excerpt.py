"""One picture in a layout that other pictures may share."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from compositor.devices.protocol import Texels, Words
from compositor.render.execution.drawing import Drawing, Plan
from compositor.render.in_view import SceneInView
from compositor.render.layout.geometry import Indices
from compositor.render.layout.tree import ROOT
from compositor.render.painting.hits import Rule, hit_map
from compositor.render.painting.painter import Painter
from compositor.util.rects import Rect


class Excerpt(NamedTuple):
    drawing: Drawing
    in_view: SceneInView
    roots: range
    """Which of the layout's own layers are the picture's."""
    rule: Rule

    def layers(self) -> list[int]:
        """In document order."""
        return self.in_view.boxes.tree.with_insides(self.roots)

    def draw(self, plan: Plan, out: Texels, rects: Sequence[Rect] = ()) -> Texels:
        return self.drawing.draw(
            self.in_view, lambda painter, rect: plan(_PainterOfSome(painter, self.roots), rect), out, rects
        )

    def hit_map(self, record: int) -> Words:
        words: Words = self.draw(partial(hit_map, self.rule, record), Texels.empty(self.in_view.rect)).words[
            0
        ]
        return words


class _PainterOfSome(Painter):
    def __init__(self, like: Painter, roots: range) -> None:
        super().__init__(like.builder, like.reaches)
        self._roots = roots

    def children_in(self, group: int, rect: Rect) -> Indices:
        found = super().children_in(group, rect)
        return (
            found[slice(*found.searchsorted((self._roots.start, self._roots.stop)))]
            if group == ROOT
            else found
        )
