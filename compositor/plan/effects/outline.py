"""A line along the contour where alpha is one half.

Jump flooding finds each pixel's distance to the contour in as many passes as the width has binary digits.
"""

from math import sqrt

from compositor.plan.canvas import Item
from compositor.plan.geometry import Rect, grown, overlap
from compositor.plan.nodes import Node
from compositor.plan.sheets import composed, surface_of
from compositor.plan.sprite import Picture, Sprite, showing
from compositor.plan.stage import Stage
from compositor.plan.steps import Program, Surface

_SOFT_EDGE = 2
_OUTWARD_SHARE = {"outside": 1, "center": 0.5, "inside": 0}


class Stroke:
    """The outline of `node`, around any shape."""

    def __init__(self, stage: Stage, node: Node) -> None:
        assert node.layer.outline
        self._stage, self._color = stage, node.layer.outline.color
        width = node.layer.outline.width * sqrt(node.zoom[0] * node.zoom[1])
        stage.check_reach(width, node, "outline.width")
        self.outward = width * _OUTWARD_SHARE[node.layer.outline.position]
        self.inward = width - self.outward
        self.margin = max(self.outward, self.inward, _SOFT_EDGE) + 2

    def parts(self, shape: Surface, rect: Rect, *reaches: tuple[float, float, bool]) -> list[list[Sprite]]:
        """One for each `extra` of `stroke` in wgsl/outline.wgsl."""
        whole = grown(shape.rect, max(self.outward, _SOFT_EDGE) + 1)
        flooded, shown = overlap(whole, grown(rect, self.margin)), overlap(whole, rect)
        if not (flooded and shown):
            return [[] for _ in reaches]
        computed = self._stage.computed
        offsets = computed(flooded, "rg32uint", Program("outline", "seed"), {"paint": shape}, reads=5)
        for step in (*(1 << digit for digit in reversed(range(int(self.margin).bit_length()))), 1):
            offsets = computed(
                flooded, "rg32uint", Program("outline", "jump"), {"data": offsets}, {"extra": (step,)}, 9
            )
        inputs = {"paint": shape, "data": offsets}
        return [
            [
                showing(
                    computed(shown, "rgba16float", Program("outline", "stroke"), inputs, {"extra": reach})
                ).tinted(self._color)
            ]
            if reach[0] or reach[1]
            else []
            for reach in reaches
        ]

    def around(self, picture: Picture, rect: Rect) -> list[Sprite]:
        """The outer part alone."""
        shape = surface_of(self._stage, picture(grown(rect, self.margin)))
        return self.parts(shape, rect, (self.outward, 0, True))[0] if shape else []


def outlined(stage: Stage, node: Node, below: Picture, rect: Rect) -> list[Sprite]:
    """The outer part lies under the layer, so that no gap opens, and the inner part recolours it."""
    stroke = Stroke(stage, node)
    if (shape := surface_of(stage, below(grown(rect, stroke.margin)))) is None:
        return []
    outer, inner = stroke.parts(shape, rect, (stroke.outward, 0, True), (0, stroke.inward, True))
    if (bounds := overlap(shape.rect, rect)) is None:
        return outer
    body = showing(shape).but(bounds=bounds)
    return outer + (composed(stage, [Item(body), Item(inner[0], atop=True)]) if inner else [body])


def framed(stage: Stage, node: Node, shape: Picture, below: Picture, rect: Rect) -> list[Sprite]:
    """For a fill that can be seen through: the line follows its shape, and none of it lies underneath."""
    stroke = Stroke(stage, node)
    surface = surface_of(stage, shape(grown(rect, stroke.margin)))
    return below(rect) + (
        stroke.parts(surface, rect, (stroke.outward, stroke.inward, False))[0] if surface else []
    )
