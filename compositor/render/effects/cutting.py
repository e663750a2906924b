"""Effects that take parts of a layer away: round corners and masks. Their numbers are in the layer's prim already."""

from compositor.devices.declarations import WGSL
from compositor.render.display_list.builder import Node
from compositor.render.display_list.draws import Draw, Graphic
from compositor.render.display_list.shapes import corners_of
from compositor.render.display_list.windows import windowed
from compositor.util.rects import Rect


def rounded(node: Node, below: Graphic, rect: Rect) -> Draw | None:
    draw = below(rect)
    if node.layer.stroke:  # It follows the corners, so they are part of the shape.
        return draw
    if node.layer.displace:  # In one prim, it would move the corners too.
        draw = node.group([draw])
    if isinstance(node.layer.radius, tuple):
        return draw and draw.then(corners_of(node, draw.bounds))
    return draw and draw.but(set_flags=WGSL.ROUNDED)


def masked(node: Node, below: Graphic, rect: Rect) -> Draw | None:
    if (draw := below(rect)) is None:
        return None
    prim = node.content.prims[node.at]
    bitmap, to_texel = windowed(node, node.content.bitmaps[prim["mask"] - 1], prim["to_mask"], draw.bounds)
    return draw.but(mask=bitmap, to_mask=to_texel)
