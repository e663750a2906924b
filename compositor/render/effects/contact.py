"""The dark seam where a layer meets the ground: see wgsl/filters/contact.wgsl."""

from collections.abc import Callable

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.render.display_list.builder import Node
from compositor.render.display_list.draws import Graphic
from compositor.render.display_list.lists import Filter, Offscreen, filtered
from compositor.render.display_list.miniatures import extent_of_content, miniature, once, rect_of_content
from compositor.render.effects import outline
from compositor.render.layout.geometry import Floats
from compositor.util.rects import grown

_SIDE = 256
# A seam grows with the width of its thing, from and up to so many times its height.
_WIDTHS = np.array([0.35, 2.5])


def seam_of(node: Node, graphic_of: Callable[[Node], Graphic]) -> tuple[Offscreen, Floats] | None:
    """With the map from its pixels to the output's."""
    small = miniature(node, _SIDE)

    def make() -> Offscreen | None:
        if not (draw := graphic_of(small)(grown(rect_of_content(small), outline.margin_of(small)))):
            return None
        shape, (least, most) = small.builder.offscreen([draw], 1), _WIDTHS * _size_of(small)[1]
        left, _, right, _ = around = grown(shape.rect, margin_of(small))
        line = left, 0, right, 1
        filters = Filter("lower_outline", line, 1), Filter("ground_line", line, 3, (least, most, 0, 0))
        return filtered([shape], [*filters, Filter("contact_shadow", around, 1)])

    to_output = node.placed.matrix[node.at] @ np.linalg.inv(small.placed.matrix[node.at])
    return (seam, to_output / to_output[2, 2]) if (seam := once(node, "seam", make)) else None


def margin_of(node: Node) -> float:
    width, height = _size_of(node)
    return float(WGSL.CONTACT_REACH * np.clip(width, *_WIDTHS * height) + 2)


def _size_of(node: Node) -> tuple[float, float]:
    left, top, right, bottom = extent_of_content(node).tolist()
    return right - left, bottom - top
