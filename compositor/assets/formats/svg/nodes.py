"""An element as it is displayed, with its outline and its boxes."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from xml.etree.ElementTree import Element

from fontTools.misc.transform import Identity, Transform

from compositor.assets.formats.svg.cascade import Style
from compositor.assets.formats.svg.limits import NotDrawn, not_drawn
from compositor.assets.formats.svg.transforms import Box
from compositor.assets.formats.svg.tree import numbers_in, view_box

SHAPES = ("rect", "circle", "ellipse", "line", "polyline", "polygon", "path")


@dataclass(eq=False)
class Node:
    source: Element
    style: Style
    written: Element
    """What resvg is given."""
    children: list["Node"] = field(default_factory=list)
    """Of a `use`, what it shows."""
    matrix: Transform = Identity
    """From its own user space to its parent's."""
    inner: Transform = Identity
    """From its children's space to its own."""
    refusal: tuple[NotDrawn, Box] | None = None
    """Why it is left out, and a box that would hold it."""
    is_tied_to_canvas: bool = False
    """It holds a filter, a pattern, `non-scaling-stroke` or a refusal, and so is written for one place only."""

    def length(self, name: str, default: float = 0) -> float:
        value = self.written.get(name, "auto")
        return default if value == "auto" else float(value)

    @cached_property
    def outline(self) -> str:
        """A shape or an image as path data."""
        get, tag = self.length, self.source.tag
        if tag in ("rect", "image"):
            radii = get("rx", get("ry")), get("ry", get("rx"))
            box = get("x"), get("y"), get("width"), get("height")
            return rounded_box(box, [(min(radii[0], box[2] / 2), min(radii[1], box[3] / 2))] * 4)
        if tag in ("circle", "ellipse"):
            radii = (get("r"), get("r")) if tag == "circle" else (get("rx", get("ry")), get("ry", get("rx")))
            return ellipse(get("cx"), get("cy"), *radii)
        if tag == "line":
            return f"M{get('x1')} {get('y1')}L{get('x2')} {get('y2')}"
        if tag == "path":
            return self.written.get("d", "")
        points = numbers_in(self.written.get("points", ""))
        return (
            f"M{' '.join(map(str, points[: len(points) // 2 * 2]))}{'Z' * (tag == 'polygon')}"
            if points
            else ""
        )

    def draw(self, pen: Any) -> None:
        from fontTools.svgLib.path import parse_path

        parse_path(self.outline, pen)

    @cached_property
    def fill_box(self) -> Box | None:
        return self._box(stroked=False)

    @cached_property
    def stroke_box(self) -> Box | None:
        return self._box(stroked=True)

    def box(self, name: str, feature: str) -> Box:
        """The one that CSS calls so, which `feature` needs."""
        if name == "view-box":
            return (0, 0, *self.style.context.viewport)
        try:
            box = self.fill_box if name in ("fill-box", "content-box", "padding-box") else self.stroke_box
        except Unmeasured:
            raise not_drawn(f"{feature} on text", "turn the text into paths") from None
        return box or (0, 0, 0, 0)

    def _box(self, stroked: bool) -> Box | None:
        from fontTools.pens.boundsPen import BoundsPen

        if self.source.tag == "text":
            raise Unmeasured
        if self.source.tag in (*SHAPES, "image"):
            self.draw(pen := BoundsPen(None, ignoreSinglePoints=True))
            if pen.bounds is None:
                return None
            values = self.style.values
            has_stroke = stroked and values.get("stroke", "none") != "none" and self.source.tag != "image"
            reach = float(values.get("stroke-width", 1)) / 2 if has_stroke else 0
            corners = [
                (pen.bounds[0] - reach, pen.bounds[1] - reach),
                (pen.bounds[2] + reach, pen.bounds[3] + reach),
            ]
        else:
            corners = [
                self.inner.transform(child.matrix).transformPoint((box[0] + across, box[1] + down))
                for child in self.children
                if (box := child.stroke_box if stroked else child.fill_box)
                for across in (0, box[2])
                for down in (0, box[3])
            ]
        if not corners:
            return None
        xs, ys = zip(*corners, strict=True)
        return min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)


def placed(node: Node, to_canvas: Transform) -> Iterator[tuple[Node, Transform]]:
    """The nodes that are tied to the canvas, each with the way there from its user space."""
    yield node, to_canvas
    for child in node.children:
        if child.is_tied_to_canvas:
            yield from placed(child, to_canvas.transform(node.inner).transform(child.matrix))


class Unmeasured(Exception):
    """Only resvg will know how large a text is."""


def fitted(element: Element, width: float, height: float) -> Transform:
    """From an element's view box to a viewport of this size."""
    if (box := view_box(element)) is None:
        return Identity
    align, *rest = element.get("preserveAspectRatio", "").split() or ["xMidYMid"]
    scales = width / box[2], height / box[3]
    if align != "none":
        scales = ((max if rest == ["slice"] else min)(scales),) * 2
    across, down = ({"Min": 0, "Max": 1}.get(share, 0.5) for share in (align[1:4], align[5:8]))
    left, top = (width - box[2] * scales[0]) * across, (height - box[3] * scales[1]) * down
    return Identity.translate(left, top).scale(*scales).translate(-box[0], -box[1])


def ellipse(x: float, y: float, across: float, down: float) -> str:
    ends = (x, y + down), (x - across, y), (x, y - down), (x + across, y)
    return f"M{x + across} {y}" + "".join(f"A{across} {down} 0 0 1 {x} {y}" for x, y in ends) + "Z"


def rounded_box(box: Box, radii: list[tuple[float, float]]) -> str:
    """The radii go clockwise from the top left."""
    left, top, right, bottom = box[0], box[1], box[0] + box[2], box[1] + box[3]
    first, second, third, fourth = (radius if min(radius) > 0 else (0, 0) for radius in radii)
    sides = (
        (right - second[0], top, second, right, top + second[1]),
        (right, bottom - third[1], third, right - third[0], bottom),
        (left + fourth[0], bottom, fourth, left, bottom - fourth[1]),
        (left, top + first[1], first, left + first[0], top),
    )
    path = f"M{left + first[0]} {top}"
    for x, y, radius, to_x, to_y in sides:
        path += f"L{x} {y}" + (f"A{radius[0]} {radius[1]} 0 0 1 {to_x} {to_y}" if radius[0] else "")
    return path + "Z"
