"""A layer's depth and graphic as its camera sees them. Where the depth varies, each pixel moves by its own."""

from dataclasses import replace
from math import ceil

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.render.display_list.builder import Node
from compositor.render.display_list.draws import Draw, Entry, Graphic
from compositor.render.display_list.lists import Filter, Offscreen, filtered, table_of
from compositor.render.effects.depth import depth_plane, depths_of
from compositor.render.layout import geometry
from compositor.render.layout.geometry import IDENTITY, as_rect
from compositor.render.layout.placement import Motion
from compositor.util.rects import Rect, area_of, grown, in_blocks, of_blocks, overlap

# The depths that a ray can meet are taken on a grid, so that they serve again in the next frame.
_GRID = 64
_LEAST_BLOCK, _MOST_BLOCKS_CROSSED = 8, 8
# How far a near thing's colour reaches past its depth: a share of the layer's diagonal, within limits in pixels.
_FRINGE, _LEAST_FRINGE, _MOST_FRINGE = 1 / 600, 2, 16


def at_depth(node: Node, draw: Draw) -> Draw:
    """For the passes that need more than its place in the list."""
    if node.varies:
        return draw.but(depths=depths_seen(node, draw.bounds))
    return draw.but(depth=node.layer.depth, depths=())


def depths_seen(node: Node, rect: Rect) -> list[Entry]:
    if node.motion is None:
        return depths_of(node, rect)
    field = _field(node, node.motion, rect)
    return [Entry(WGSL.PARALLAX, (1, 1, -field.rect[0], -field.rect[1], 0, 1, 0, 0), field)]


def margin_of(node: Node) -> float:
    return reach_of(node.motion, node.placed.canvas) if node.motion else 0


def reach_of(motion: Motion, canvas: Rect) -> float:
    """A gap is filled from as far beyond its edge again."""
    return 2 * motion.travel(canvas) + 8


def seen(node: Node, below: Graphic, rect: Rect) -> Draw | None:
    if node.motion is None:
        return below(rect)
    wider = grown(rect, margin_of(node))
    if (draw := below(wider)) and not follows_a_point(draw):
        draw = node.showing(node.builder.offscreen([draw]), wider, IDENTITY)
    return draw and moved(node, draw, rect)


def moved(node: Node, draw: Draw, rect: Rect) -> Draw | None:
    if not (node.motion and (bounds := overlap(grown(draw.bounds, margin_of(node) / 2), rect))):
        return None
    return draw.but(bounds=bounds, displacement=[Entry(WGSL.PARALLAX, (), _field(node, node.motion, bounds))])


def follows_a_point(draw: Draw) -> bool:
    """Whether all of it is read where a displacement says."""
    fixed = draw.links.get("mask") or draw.links.get("displacement") or draw.links.get("steps")
    return (
        len(draw.prims) == 1 and not (draw.inside or fixed) and draw.prims["paint"][0] <= WGSL.PAINT_FOOTPRINT
    )


def _field(node: Node, motion: Motion, rect: Rect) -> Offscreen:
    """See wgsl/filters/parallax.wgsl. The graphic, its depth and its hits share one."""
    known = node.builder.cached.get(key := ("parallax", node.at))
    if known and overlap(known.rect, rect) == rect:
        return known
    rect, travel = grown(rect, 1), motion.travel(node.placed.canvas)
    diagonal = np.linalg.norm(np.ptp(geometry.moved(node.quad), axis=1))
    fringe = round(min(max(diagonal * _FRINGE, _LEAST_FRINGE), _MOST_FRINGE))
    region = of_blocks(in_blocks(grown(rect, margin_of(node) + fringe), _GRID, _GRID), _GRID, _GRID)
    if not node.children:
        region = overlap(region, grown(as_rect(node.content.footprints.bounds[node.at]), 2)) or region
    depths = depth_plane(node, region, depths_of)
    widen = [Filter("nearest_around", region, 1, (x, y, 0, 0)) for x, y in ((fringe, 0), (0, fringe))]
    surface = replace(filtered([depths], widen), key=(depths.key, "widened", fringe))

    side = _LEAST_BLOCK * ceil(travel / (_LEAST_BLOCK * _MOST_BLOCKS_CROSSED))
    blocks = Filter("nearest_in_blocks", in_blocks(region, side, side), 1, (side, 0, 0, 0))
    nearest = replace(filtered([surface], [blocks]), key=(surface.key, side))
    camera = (
        (*motion.shift, *motion.center),
        table_of((motion.pivot, motion.log_zoom, side, ceil(travel / side))),
    )
    starts = filtered([nearest], [Filter("ray_starts", in_blocks(rect, WGSL.TILE, WGSL.TILE), 1, *camera)])
    node.builder.spend(area_of(rect) * (1 + travel / 8))
    node.builder.cached[key] = field = filtered(
        [surface, starts, depths], [Filter("parallax", rect, 3, *camera)]
    )
    return field
