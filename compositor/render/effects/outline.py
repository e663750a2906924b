"""A line along the contour where alpha is one half.

Jump flooding finds each pixel's distance to the contour in as many passes as the width has binary digits.
"""

from math import ceil

from compositor.devices.declarations import WGSL
from compositor.render.display_list.builder import Node
from compositor.render.display_list.draws import Draw, Graphic, premultiplied
from compositor.render.display_list.lists import Filter, Offscreen, filtered
from compositor.scene import styles
from compositor.scene.effects import Outline
from compositor.util.rects import Rect, grown, overlap

_OUTWARD_SHARE = {"outside": 1, "center": 0.5, "inside": 0}
Reach = tuple[float, float, bool]
"""The `params` of `stroke` in wgsl/filters/outline.wgsl."""


class Contour:
    """Finds a shape's contour from as far as `reach` pixels."""

    def __init__(self, reach: float) -> None:
        farthest = ceil(max(reach, WGSL.SOFT_EDGE) + 2)
        self._jumps = [*(1 << digit for digit in reversed(range(farthest.bit_length()))), 1]
        self.margin = sum(self._jumps) + 1
        """All that can bear on a pixel, so that any part of the picture agrees with the whole."""

    def offsets(self, shape: Offscreen, whole: Rect, rect: Rect) -> Offscreen:
        """From each pixel of `rect`, which is a part of `whole`."""
        flooded = overlap(whole, grown(rect, self.margin)) or rect
        jumps = (Filter("jump", flooded, 2, (step, 0, 0, 0)) for step in self._jumps)
        return filtered([shape], [Filter("seed", flooded, 2), *jumps])


class Stroke(Contour):
    """An outline of `node`, around any shape."""

    def __init__(self, node: Node, given: Outline | styles.Stroke) -> None:
        self._node, self._given = node, given
        field = "outline.width" if isinstance(given, Outline) else "styles"
        width = node.length_px(given.width, field)
        self.outward = width * _OUTWARD_SHARE[given.position]
        self.inward = width - self.outward
        super().__init__(max(self.outward, self.inward))

    def mattes(
        self, shape: Offscreen, rect: Rect, *reaches: Reach, endless: bool = False
    ) -> list[Offscreen | None]:
        whole = grown(shape.rect, max(self.outward, WGSL.SOFT_EDGE) + 1)
        if not (shown := overlap(whole, rect)):
            return [None] * len(reaches)
        field = self.offsets(shape, whole, shown)
        return [
            filtered([field, shape], [Filter("stroke", shown, 1, (*reach, endless))])
            if any(reach[:2])
            else None
            for reach in reaches
        ]

    def parts(self, shape: Offscreen, rect: Rect, *reaches: Reach) -> list[Draw | None]:
        assert isinstance(self._given, Outline)
        color = premultiplied(self._given.color)
        return [
            self._node.showing(each, rect, tint=color) if each else None
            for each in self.mattes(shape, rect, *reaches)
        ]

    def around(self, graphic: Graphic, rect: Rect, inward: bool = False) -> Draw | None:
        """The outer part alone, to lie under the shape; or both parts, just meeting."""
        if (draw := graphic(grown(rect, self.margin))) is None:
            return None
        reach = (self.outward, self.inward, False) if inward else (self.outward, 0, True)
        return self.parts(self._node.builder.offscreen([draw], 1), rect, reach)[0]


def margin_of(node: Node) -> float:
    return Stroke(node, node.layer.outline).margin if node.layer.outline else 0


def outlined(node: Node, given: Outline, below: Graphic, rect: Rect) -> Draw | None:
    """The outer part lies under the layer, so that no gap opens, and the inner part recolours it."""
    stroke = Stroke(node, given)
    if (draw := below(grown(rect, stroke.margin))) is None:
        return None
    shape, body = node.with_alpha(draw, rect)
    outer, inner = stroke.parts(shape, rect, (stroke.outward, 0, True), (0, stroke.inward, True))
    return node.group(
        [outer, node.group([body, inner.but(set_flags=WGSL.ATOP)]) if body and inner else body], inlined=True
    )


def around_a_fill(node: Node, given: Outline, shape: Graphic, below: Graphic, rect: Rect) -> Draw | None:
    """For a fill that can be seen through: the line follows its shape, and none of it lies underneath."""
    return node.group([below(rect), Stroke(node, given).around(shape, rect, inward=True)], inlined=True)
