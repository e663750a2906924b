"""Siblings under a lens. Each is blurred by itself, so a sharp one has no halo and a blurred one spreads over the rest.

Those whose depth varies are blurred together, as one graphic. A flat layer that stands within its depths goes over it,
with the nearer part of that graphic painted on top. That is the same as putting it between the two parts.
"""

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.render.display_list.builder import Node
from compositor.render.display_list.draws import UNBOUNDED, WHITE, Draw, Entry
from compositor.render.display_list.lists import Offscreen
from compositor.render.effects.borders import cover_of
from compositor.render.effects.defocus import NO_CUT, Optics, Pyramid, blur_of, reach_of, with_sharp_steps
from compositor.render.effects.depth import depth_plane
from compositor.render.effects.disc import in_discs
from compositor.render.effects.parallax import at_depth, depths_seen
from compositor.render.layout.geometry import Indices
from compositor.render.layout.tree import ROOT
from compositor.render.painting.crossing import interleaved
from compositor.render.painting.layers import LayerPainter
from compositor.scene.values import OPERATORS
from compositor.util.rects import Rect, grown, overlap, size_of, union

# A disc of no greater radius lies within its own pixel.
_SHARP = 0.5
# Of several layers at a pixel, the nearest that has this much alpha gives the depth.
_LEAST_ALPHA = 0.1


def through_lens(painter: LayerPainter, group: int, layers: Indices, rect: Rect) -> list[Draw]:
    nodes = list(map(painter.builder.node, painter.far_to_near(group, layers).tolist()))
    varying = [node for node in nodes if node.varies]
    if painter.is_listed(group) or not varying:
        each_alone = (
            _Varying(painter, [node], rect).draws() if node.varies else _flat(painter, node, rect)
            for node in nodes
        )
        return [draw for draws in each_alone for draw in draws]
    graphic = _Varying(painter, varying, rect)
    flat = [node for node in nodes if not node.varies]
    far = graphic.optics.far, -varying[0].at
    behind = [node for node in flat if (node.layer.depth_range[0], -node.at) > far]
    draws = [draw for node in behind for draw in _flat(painter, node, rect)]
    has_background = group == ROOT and painter.tree.scene.background is not None
    draws += graphic.draws(on_nothing=not (behind or has_background))
    for node in flat[len(behind) :]:
        draws += _flat(
            painter, node, rect, graphic if node.layer.depth_range[0] > graphic.optics.near else None
        )
    return draws


class _Varying:
    """The layers whose depth varies."""

    def __init__(self, painter: LayerPainter, nodes: list[Node], rect: Rect) -> None:
        self._painter, self._node, self._rect = painter, nodes[0], rect
        depths = [depth for node in nodes for depth in node.layer.depth_range]
        focus = painter.content.focus[self._node.parent]
        self.optics = Optics(blur_of(self._node), focus, min(depths), max(depths))
        self.mode = self._node.mode if len(nodes) == 1 else "normal"
        self._reach = self.optics.reach
        self._sharp = self._with_depths(nodes, grown(rect, self._reach))

    def _with_depths(self, nodes: list[Node], rect: Rect) -> tuple[Offscreen, Offscreen] | None:
        painter, builder, node = self._painter, self._painter.builder, self._node
        own = [(each, draw) for each in nodes if (draw := painter.as_one_draw(each, rect, bounded=True))]
        if not own:
            return None
        draws = (
            interleaved(painter, np.sort([each.at for each in nodes]), rect)
            if len(nodes) > 1
            else [own[0][1].but(mode=WGSL.NORMAL)]
        )
        bounds = union(draw.bounds for _, draw in own)
        if painter.content.tones.is_fine:
            picture = node.in_light(draws)
        else:
            picture = builder.offscreen_of(builder.colors(draws, bounds, WGSL.RECORD_BYTES))
        known = _known(nodes, bounds, self._reach, rect)
        if len(nodes) > 1:
            fragments = [at_depth(each, each.as_prim(draw).but(number=1)) for each, draw in own]
            hits = builder.hits(fragments, known, WGSL.RECORD_DEPTH, WGSL.BY_DEPTH, _LEAST_ALPHA)
            depths = builder.offscreen_of(hits)
        else:
            depths = depth_plane(node, known, depths_seen)
        return picture, with_sharp_steps(depths, self.optics.blur)

    def _part(self, rect: Rect, shares: bool, cut: float = NO_CUT) -> tuple[Draw, Offscreen] | None:
        if not (self._sharp and (bounds := overlap(grown(self._sharp[0].rect, self._reach), rect))):
            return None
        builder, (left, top, _, _), (width, height) = self._painter.builder, bounds, size_of(bounds)
        result = Pyramid(builder, *self._sharp, self.optics._replace(cut=cut), bounds, shares).blurred()
        draw = builder.solid(bounds, paint=WGSL.PAINT_ALIGNED, texture=result).but(
            set_flags=WGSL.BOUNDED | WGSL.HARD_EDGES,
            to_u=(1 / width, 0, -left / width),
            to_v=(0, 1 / height, -top / height),
            to_s=(width, 0, -left),
            to_t=(0, height, -top),
        )
        return draw, result

    def draws(self, on_nothing: bool = False) -> list[Draw]:
        """On nothing, there is no light for it to mix with, and it is a plain image."""
        if on_nothing and self.mode == "normal":
            return [draw] if (draw := self.nearer(NO_CUT, self._rect)) else []
        if part := self._part(self._rect, shares=True):
            return _blended(self._node, *part, self.mode, self._rect)
        return [] if self._sharp else self._painter.blended(self._node, self._rect)

    def nearer(self, depth: float, rect: Rect) -> Draw | None:
        return part[0] if (part := self._part(rect, shares=False, cut=depth)) else None


def _flat(painter: LayerPainter, node: Node, rect: Rect, around: _Varying | None = None) -> list[Draw]:
    """`around` is a graphic of which a part lies in front."""
    radius = blur_of(node) * abs(node.layer.depth_range[0] - painter.content.focus[node.parent])
    wider = grown(rect, reach := reach_of(radius))
    if not (
        node.has_graphic and radius > _SHARP and (sharp := painter.as_one_draw(node, wider, bounded=True))
    ):
        return _laid(node, painter.blended(node, rect), None, around)
    if (bounds := overlap(grown(sharp.bounds, reach), rect)) is None:
        return []
    known = _known([node], sharp.bounds, reach, wider)
    result = in_discs(node, sharp.but(mode=WGSL.NORMAL), radius, known, bounds)
    draw = node.edgeless(
        bounds, WGSL.PAINT_OFFSCREEN, WGSL.TO_LINEAR * painter.builder.linear, texture=result
    )
    return _blended(node, draw, result, node.mode, rect, around)


def _known(nodes: list[Node], bounds: Rect, reach: float, rect: Rect) -> Rect:
    """Where anything is known of a graphic with these bounds. The canvas's edge is no edge of a layer."""
    known = union([nodes[0].placed.canvas, cover_of(nodes) or bounds])
    known = overlap(known, grown(bounds, 2 * reach)) or bounds
    return overlap(known, rect) or known


def _blended(
    node: Node, draw: Draw, share: Offscreen, mode: str, rect: Rect, around: _Varying | None = None
) -> list[Draw]:
    """A blurred graphic, with the share of each pixel that has it."""
    if mode not in OPERATORS:
        return _laid(node, [draw.blended(mode)], share, around)
    draw = draw.blended(mode).within(share)
    return _laid(node, [draw.everywhere(rect) if mode in UNBOUNDED else draw], None, around)


def _laid(node: Node, draws: list[Draw], share: Offscreen | None, around: _Varying | None) -> list[Draw]:
    """They mix with the backdrop in linear light by their share, behind the nearer part of `around`."""
    if not draws:
        return []
    builder, bounds = node.builder, union(draw.bounds for draw in draws)
    front = around and around.nearer(node.layer.depth_range[0], bounds)
    if front and around and node.is_single and node.mode == around.mode == "normal":
        covered = node.group([*draws, front.but(set_flags=WGSL.ATOP)])
        draws, front = [covered] if covered else [], None
    if not (share or front) or not (group := node.group(draws, WGSL.OP_PUSH_COPY)):
        return draws
    if front:
        uncovered = [builder.solid(bounds, WHITE), front.blended("destination-out")]
        group = group.within(builder.offscreen(uncovered, 1))
    fade = [] if builder.linear or not share else [Entry(WGSL.FADE_IN_LIGHT)]
    return [group.within(share).blended("pass-through").but(fade=fade)]
