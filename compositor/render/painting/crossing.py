"""Order-independent transparency, for siblings whose depths cross.

Siblings whose ranges of depth overlap form a cluster. In a tile, each of its layers is deferred as a fragment. The
fragments are sorted at each pixel and then blended, so any number can cross. A layer that needs all that is behind it
blended first, such as an adjustment layer, leaves a pause among the fragments and has its turn there.
"""

from dataclasses import replace

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.render.display_list.builder import Node
from compositor.render.display_list.draws import CLEAR, Draw
from compositor.render.effects.parallax import at_depth
from compositor.render.layout.geometry import Indices
from compositor.render.painting.layers import LayerPainter
from compositor.util.rects import Rect, in_blocks, overlap, size_of, union

# With no more fragments than this in all, it is not worth counting how many meet in a tile.
_FEW = 32


def interleaved(painter: LayerPainter, layers: Indices, rect: Rect, behind: Node | None = None) -> list[Draw]:
    layers = np.union1d(layers, behind.at) if behind else layers
    far, near, draws = painter.content.depth[layers], painter.content.depth[layers], list[Draw]()
    varies = np.isin(layers, painter.content.varying)
    near[varies] = [painter.tree.layers[at].depth_range[0] for at in layers[varies]]
    order = (-far).argsort(kind="stable")
    # A cluster ends where no layer so far reaches as near as the next one begins.
    ends = np.flatnonzero(np.minimum.accumulate(near[order])[:-1] > far[order][1:]) + 1
    clusters = np.searchsorted(ends, np.arange(len(layers)), "right")
    crosses = np.isin(clusters, clusters[varies[order]]) & (np.bincount(clusters)[clusters] > 1)
    for part in np.split(order, np.flatnonzero(np.diff(np.where(crosses, clusters, -1))) + 1):
        members = layers[part]
        is_last = behind is not None and behind.at in members
        if len(part) and crosses[order == part[0]][0]:
            draws += _cluster(painter, np.sort(members), rect, behind if is_last else None)
        else:
            end = members.tolist().index(behind.at) if behind and is_last else None
            draws += painter.draws_in_turn(members[:end], rect)
        if is_last:
            break
    return draws


def _cluster(painter: LayerPainter, layers: Indices, rect: Rect, behind: Node | None) -> list[Draw]:
    builder, name, pauses = painter.builder, object(), list[Node]()

    def fragment(node: Node) -> list[Draw]:
        has_fill = node.layer.fill_opacity < 1 and node.layer.blend != "normal"
        if node is behind or has_fill or not node.is_single:
            if node is not behind:
                pauses.append(node)
            mode = WGSL.LAST_FRAGMENT if node is behind else WGSL.PAUSE
            mark = node.edgeless(rect, WGSL.PAINT_SOLID, color=CLEAR, mode=mode)
            return [at_depth(node, mark.everywhere(rect))]
        draw = painter.as_one_draw(node, rect)
        if draw and any(map(_defers, draw.inside)):  # A tile sorts one cluster at a time.
            flat = node.showing(builder.offscreen(draw.inside), rect)
            draw = replace(draw, inside=[flat] if flat else [])
        return [at_depth(node, draw)] if draw else []

    special = painter.special.copy()
    special[[behind.at] if behind else []] = True
    fragments = [
        draw.but(op=WGSL.OP_DEFER, fragments=name)
        for draw in painter.runs(layers, painter.content.prims, special, fragment)
    ]
    if (bounds := overlap(union(draw.bounds for draw in fragments), rect)) is None:
        return []
    draws = [
        *fragments,
        builder.solid(bounds, op=WGSL.OP_SORT, fragments=name),
        builder.solid(bounds, op=WGSL.OP_RESOLVE, fragments=name),
    ]
    for number, node in enumerate(sorted(pauses, key=lambda node: -node.layer.depth_range[0]), 1):
        if behind and (-node.layer.depth_range[0], node.at) > (-behind.layer.depth_range[0], behind.at):
            break
        # A slot further in, it hides nothing that is still to be resolved.
        draws += [builder.sequence(own, reserved=1)] if (own := painter.blended(node, rect)) else []
        draws.append(builder.solid(bounds, op=WGSL.OP_RESOLVE, fragments=name, pauses=number))
    planes = WGSL.FRAGMENT_PLANES * (_most_in_a_tile(fragments, bounds) + 1)
    return [builder.sequence(draws, reserved=planes, name=name)]


def _defers(draw: Draw) -> bool:
    return draw.reserved > 1 or any(map(_defers, draw.inside))


def _most_in_a_tile(fragments: list[Draw], rect: Rect) -> int:
    bounds = np.concatenate(
        [draw.prims["bounds"].clip(draw.bounds[:2] * 2, draw.bounds[2:] * 2) for draw in fragments]
    )
    if len(bounds) <= _FEW:
        return len(bounds)
    tiles = in_blocks(rect, WGSL.TILE, WGSL.TILE)
    within = bounds.clip(rect[:2] * 2, rect[2:] * 2) + np.array([0, 0, WGSL.TILE - 1, WGSL.TILE - 1])
    left, top, right, bottom = (within // WGSL.TILE - tiles[:2] * 2).T
    changes = np.zeros(np.add(size_of(tiles), 1), int)
    for x, y, change in (left, top, 1), (right, top, -1), (left, bottom, -1), (right, bottom, 1):
        np.add.at(changes, (x, y), change)
    return int(changes.cumsum(0).cumsum(1).max())
