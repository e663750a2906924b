"""A graphic that covers the canvas has no edge there, so a blur or a lens must not take in what lies around it."""

from collections.abc import Callable, Sequence

import numpy as np

from compositor.render.display_list.builder import Node
from compositor.render.display_list.draws import Draw, Graphic
from compositor.render.display_list.lists import Offscreen
from compositor.render.layout.geometry import (
    HAIR,
    UNIT_SQUARE,
    Floats,
    Point,
    as_rect,
    extent_of,
    is_upright,
    joined,
    moved,
    pixels_under,
)
from compositor.scene.document import Layer
from compositor.util.rects import FAR, Rect, grown, overlap, size_of, union

Blur = Callable[[Offscreen, Rect, bool], Draw | None]
"""Of a source, within a rectangle, and told whether the source's edge pixels go on beyond it."""


def spread(node: Node, below: Graphic, rect: Rect, reach: Point, blur: Blur) -> Draw | None:
    """A graphic through a blur that reads so far across and down."""
    if (draw := below(grown(rect, *reach))) is None:
        return None
    if not (cover := cover_of([node])):
        return blur(node.builder.offscreen([draw]), rect, False)
    within = overlap(rect, union([cover, node.placed.canvas]))
    if not (within and (read := overlap(grown(within, *reach), cover))):
        return None
    return blur(node.builder.offscreen_of(node.builder.colors([draw], read)._replace(planes=4)), within, True)


def cover_of(nodes: Sequence[Node]) -> Rect | None:
    """If the boxes of their images and fills cover the canvas, the whole pixels up to their edges."""
    content, placed, tree = nodes[0].content, nodes[0].placed, nodes[0].content.tree
    boxes = [at for node in nodes for at in tree.shown_leaves(node.at) if _is_a_box(tree.layers[at])]
    if not boxes or set(boxes).intersection(placed.fillers):  # Under a camera, those have no edges at all.
        return None
    upright, canvas = is_upright(placed.quad[boxes].transpose(1, 2, 0)), np.array(placed.canvas)
    extents = extent_of(moved(placed.quad[boxes]))
    if not upright.all():
        margins = _margins(content.footprints.to_unit[boxes][~upright], placed.canvas)
        extents[~upright] = canvas + np.outer(margins, (-1, -1, 1, 1))
    if len(tiles := extents[upright]) > 1:  # As in a collage, they may cover it together.
        extents = np.vstack([extents, joined(tiles[:, :2].min(0), tiles[:, 2:].max(0))])
    covers = extents[((extents - canvas) * (1, 1, -1, -1) <= 0.5).all(1)]
    if not len(covers):
        return None
    inner = as_rect(pixels_under(joined(covers[:, :2].max(0), covers[:, 2:].min(0)), 2 * HAIR - 1))
    return inner if min(size_of(inner)) > 0 else None


def _is_a_box(layer: Layer) -> bool:
    return (
        layer.kind in ("image", "fill")
        and layer.shape == "rect"
        and not (layer.radius or layer.warp or layer.stroke)
    )


def _margins(to_unit: Floats, canvas: Rect) -> Floats:
    """How far the canvas could grow and stay inside each turned box."""
    u, v, w = to_unit.swapaxes(0, 1)
    sides = np.stack([u, v, w - u, w - v], 1)
    corners = UNIT_SQUARE * np.c_[[*size_of(canvas), 1]] + np.c_[[*canvas[:2], 0]]
    margins: Floats = ((sides @ corners).min(2) / abs(sides[..., :2]).sum(2)).min(1)
    return margins.clip(-FAR, FAR)
