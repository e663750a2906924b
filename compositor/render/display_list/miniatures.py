"""A layer drawn small and whole, for an effect that depends on all of it, however little of it a view shows."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from math import floor, log2

from compositor.render.display_list.builder import Builder, Node
from compositor.render.display_list.content import Content
from compositor.render.display_list.draws import Draw
from compositor.render.display_list.lists import Filter, Offscreen, filtered
from compositor.render.layout.camera import under_cameras
from compositor.render.layout.geometry import Floats, as_rect, extent_of, joined, moved, pixels_under
from compositor.render.layout.placement import Placement
from compositor.util.rects import Rect

MEAN_SIDE = 64
"""Enough for a mean colour."""
_PIXEL = 0, 0, 1, 1


def extent_of_content(node: Node) -> Floats:
    """Left, top, right and bottom of all that is shown in it, before any effect."""
    extents = extent_of(moved(node.placed.quad[node.builder.tree.shown_leaves(node.at) or [node.at]]))
    return joined(extents[:, :2].min(0), extents[:, 2:].max(0))


def rect_of_content(node: Node) -> Rect:
    return as_rect(pixels_under(extent_of_content(node), 1))


def miniature(node: Node, side: int) -> Node:
    """The same layer, at most about so many pixels long. Scales are half an octave apart, so that layers share them."""
    left, top, right, bottom = extent_of_content(node)
    content, now = node.content, node.placed.to_output[0, 0]
    scale = 2 ** (floor(2 * log2(min(now * side / max(right - left, bottom - top, side), 1)) + 1e-6) / 2)
    if scale not in content.miniatures:
        small = content.miniatures[scale] = Content(
            under_cameras(Placement(content.boxes, scale)), content.tones
        )
        small.miniatures = content.miniatures  # Or each level of nested groups would have its own.
    return Builder(content.miniatures[scale]).node(node.at)


def once(node: Node, name: Hashable, make: Callable[[], Offscreen | None]) -> Offscreen | None:
    """It is planned and drawn once for a layout, and not for each slice of it."""
    if (key := (node.at, name)) not in node.content.measured:
        made = make()
        node.content.measured[key] = made and replace(made, key=object())
    return node.content.measured[key]


def mean_color(small: Node, draw: Draw | None) -> Offscreen | None:
    """One pixel, in sRGB."""
    mean = Filter("mean_color", _PIXEL, 4, (small.builder.linear, 0, 0, 0))
    return filtered([small.builder.offscreen([draw])], [mean]) if draw else None
