"""Shows at each pixel what lies a little way off, as far as a map or the folds of a photo say."""

from math import hypot

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.render.display_list.builder import Node
from compositor.render.display_list.draws import Draw, Entry, Graphic
from compositor.render.display_list.lists import Bitmap
from compositor.render.display_list.windows import windowed
from compositor.render.effects import cloth
from compositor.render.effects.adjust import in_srgb
from compositor.render.layout.geometry import IDENTITY
from compositor.util.rects import Rect, grown, overlap


def displaced(node: Node, below: Graphic, rect: Rect) -> Draw | None:
    wider = grown(rect, margin_of(node))
    draw = below(wider)
    if draw and (draw.inside or node.layer.warp):
        draw = node.showing(node.builder.offscreen([draw]), wider, IDENTITY)
    return draw and pushed(node, draw, rect)


def printed(node: Node, below: Graphic, rect: Rect) -> Draw | None:
    wider = grown(rect, margin_of(node))
    draw = (flat := below(wider)) and node.showing(node.builder.offscreen([flat]), wider, IDENTITY)
    if (draw := draw and pushed(node, draw, rect)) and (light := cloth.light_of(node, draw.bounds)):
        return in_srgb(node, draw, Entry(WGSL.STEP_SHADE, (), light))
    return draw


def margin_of(node: Node) -> float:
    if node.layer.printed_on:
        return cloth.reach_of(node) + 1
    return abs(node.layer.displace.amount) * hypot(*node.zoom) * 128 / 127 + 1 if node.layer.displace else 0


def pushed(node: Node, draw: Draw, rect: Rect) -> Draw | None:
    if (bounds := overlap(grown(draw.bounds, margin_of(node)), rect)) is None:
        return None
    soft = 0 if node.builder.tree.scene.antialias == "none" else WGSL.HARD_EDGES
    return draw.but(clear_flags=soft, bounds=bounds, displacement=displacement_of(node, bounds))


def displacement_of(node: Node, rect: Rect) -> list[Entry]:
    if (given := node.layer.displace) is None:
        return cloth.folds_of(node, rect) if node.layer.printed_on else []
    source, info = node.content.boxes.files.image(given.map, node.layer, "displace.map")
    (to_texel,) = node.content.stretched([node.at], "displace", np.array([info[:2]], float))
    bitmap, to_texel = windowed(node, Bitmap("displacement", source.id, info[:2]), to_texel, rect)
    # The push is along the box's axes, which a flip does not turn.
    reach = given.amount * np.sign(node.placed.to_box[node.at, :2]) * node.zoom
    return [Entry(WGSL.PARAMETERS, (*to_texel, *reach, 0, 0), bitmap)]
