"""Order-independent transparency, for siblings whose depths cross.

Those within the span of the varying depths go into the list as they come, as one cluster. Each tile puts them in
order, and compares by pixel only those whose depths overlap there: see wgsl/tiles/order.wgsl. A layer that needs all
that is behind it blended first, such as an adjustment layer, leaves a pause among the fragments and has its turn there.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.render.display_list.builder import Node
from compositor.render.display_list.draws import BLANK, Draw
from compositor.render.effects.parallax import at_depth
from compositor.render.layout.geometry import Floats, Indices
from compositor.render.painting.layers import LayerPainter
from compositor.util.rects import EVERYWHERE, Rect, in_blocks, overlap, size_of, union

# With no more fragments than this in all, it is not worth counting how many meet in a tile.
_FEW = 32
_BEGIN, _END, _RESOLVE = (
    Draw(BLANK, EVERYWHERE).but(op=op) for op in (WGSL.OP_BEGIN_CLUSTER, WGSL.OP_END_CLUSTER, WGSL.OP_RESOLVE)
)


def sides_of(near: Floats, far: Floats) -> Indices:
    """For each of some siblings: -1 if it is behind all whose depth varies, 1 if it is in front, and else 0."""
    places, (varying,) = np.arange(len(far)), (near < far).nonzero()
    if not len(varying):
        return np.ones_like(places)
    nearest, farthest = near[varying].min(), far[varying].max()
    # Of equal depths, the later is in front.
    in_front = (far < nearest) | ((far == nearest) & (places > varying[-1]))
    behind = (near > farthest) | ((near == farthest) & (places < varying[0]))
    sides: Indices = in_front.astype(int) - behind
    return sides


def interleaved(painter: LayerPainter, layers: Indices, rect: Rect, behind: Node | None = None) -> list[Draw]:
    """All of them, or only what lies `behind` one of them."""
    content, special = painter.content, painter.special
    if behind:
        special = special.copy()
        special[behind.at] = True
    if not len(layers):
        return []
    siblings = painter.tree.children[group := int(painter.tree.parents[layers[0]])]
    sides, draws = sides_of(content.nearest[siblings], content.depth[siblings]), list[Draw]()
    for side in -1, 0, 1:
        own = layers[sides[layers - siblings.start] == side]
        if side:
            draws += painter.draws_in_turn(painter.far_to_near(group, own), rect, behind)
        else:
            one = partial(as_fragment, painter, rect=rect, behind=behind)
            fragments = painter.runs(own, content.fragments, special, one)
            draws += cluster_of(fragments, fragments, rect)
        if behind and behind.at in own:
            break
    return draws


def cluster_of(draws: Sequence[Draw], fragments: Sequence[Draw], rect: Rect) -> list[Draw]:
    """The draws are the fragments, or sequences of them."""
    if (bounds := overlap(union(draw.bounds for draw in fragments), rect)) is None:
        return []
    planes = 1 + WGSL.FRAGMENT_PLANES * (_most_in_a_tile(fragments, bounds) + 1)
    return [Draw(BLANK, bounds, inside=[_BEGIN, *draws, _END], inlined=True, reserved=planes)]


def as_fragment(painter: LayerPainter, node: Node, rect: Rect, behind: Node | None = None) -> list[Draw]:
    builder, layer = node.builder, node.layer
    if node is behind:
        return [_mark(node, rect, WGSL.LAST_FRAGMENT)]
    if not node.is_single or (layer.fill_opacity < 1 and layer.blend != "normal"):
        if behind and (-layer.depth_range[0], node.at) > (-behind.layer.depth_range[0], behind.at):
            return []
        if not (own := painter.blended(node, rect)):
            return []
        # A slot further in, it hides none of the cluster.
        turn = builder.sequence(own, reserved=1)
        mark = _mark(node, turn.bounds, WGSL.PAUSE)
        return [builder.sequence([mark, turn, _RESOLVE.cut_to(turn.bounds)])]
    if not (draw := painter.as_one_draw(node, rect)):
        return []
    if any(map(_has_cluster, draw.inside)):  # A pixel sorts one cluster at a time.
        flat = node.showing(builder.offscreen(draw.inside), rect)
        draw = replace(draw, inside=[flat] if flat else [])
    return [at_depth(node, draw).but(set_flags=WGSL.FRAGMENT)]


def _mark(node: Node, rect: Rect, mode: int) -> Draw:
    return at_depth(node, node.edgeless(rect, WGSL.PAINT_SOLID, WGSL.FRAGMENT, color=0, mode=mode))


def _has_cluster(draw: Draw) -> bool:
    return draw.is_cluster or any(map(_has_cluster, draw.inside))


def _most_in_a_tile(fragments: Sequence[Draw], rect: Rect) -> int:
    if (count := sum(len(draw.prims) for draw in fragments)) <= _FEW:
        return count
    bounds = np.concatenate(
        [draw.prims["bounds"].clip(draw.bounds[:2] * 2, draw.bounds[2:] * 2) for draw in fragments]
    )
    tiles = in_blocks(rect, WGSL.TILE, WGSL.TILE)
    within = bounds.clip(rect[:2] * 2, rect[2:] * 2) + np.array([0, 0, WGSL.TILE - 1, WGSL.TILE - 1])
    left, top, right, bottom = (within // WGSL.TILE - tiles[:2] * 2).T
    changes = np.zeros(np.add(size_of(tiles), 1), int)
    for x, y, change in (left, top, 1), (right, top, -1), (left, bottom, -1), (right, bottom, 1):
        np.add.at(changes, (x, y), change)
    return int(changes.cumsum(0).cumsum(1).max())
