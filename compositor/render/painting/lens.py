"""Siblings under a lens. Each is blurred by itself, so a sharp one has no halo and a blurred one spreads over the rest.

Those whose depth varies are blurred together, as one graphic. A flat layer that stands within its depths goes over it,
with the nearer part of that graphic painted on top. That is the same as putting it between the two parts.
"""

from functools import partial

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.render.display_list.builder import Node
from compositor.render.display_list.draws import UNBOUNDED, WHITE, Draw, Entry
from compositor.render.display_list.lists import Offscreen
from compositor.render.effects.borders import cover_of
from compositor.render.effects.defocus import (
    NO_CUT,
    Slice,
    blur_of,
    defocused,
    reach_of,
    slices_of,
    with_sharp_steps,
)
from compositor.render.effects.depth import depth_plane
from compositor.render.effects.parallax import at_depth, depths_seen
from compositor.render.layout.geometry import Indices
from compositor.render.painting.crossing import interleaved
from compositor.render.painting.layers import LayerPainter
from compositor.scene.values import OPERATORS
from compositor.util.rects import Rect, grown, overlap, union

# A disc of no greater radius lies within its own pixel.
_SHARP = 0.5
# Of several layers at a pixel, the nearest that has this much alpha gives the depth.
_LEAST_ALPHA = 0.1


def through_lens(painter: LayerPainter, group: int, layers: Indices, rect: Rect) -> list[Draw]:
    nodes = list(map(painter.builder.node, painter.far_to_near(group, layers).tolist()))
    varying = [node for node in nodes if node.varies]
    if painter.is_listed(group) or not varying:
        return [draw for node in nodes for draw in _Blurred(painter, [node], rect).draws()]
    graphic, draws = _Blurred(painter, varying, rect), list[Draw]()
    flat = [node for node in nodes if not node.varies]
    behind = [node for node in flat if (node.layer.depth_range[0], -node.at) > (graphic.far, -varying[0].at)]
    for node in behind:
        draws += _Blurred(painter, [node], rect).draws()
    draws += graphic.draws()
    for node in flat[len(behind) :]:
        within = node.layer.depth_range[0] > graphic.near
        draws += _Blurred(painter, [node], rect).draws(graphic if within else None)
    return draws


class _Blurred:
    """One flat layer, or some whose depth varies."""

    def __init__(self, painter: LayerPainter, nodes: list[Node], rect: Rect) -> None:
        self._painter, self._builder, self._node, self._rect = painter, painter.builder, nodes[0], rect
        self.near, self.far = (
            end(depth for node in nodes for depth in node.layer.depth_range) for end in (min, max)
        )
        self.mode = self._node.mode if len(nodes) == 1 else "normal"
        focus, blur = self._builder.content.focus[self._node.parent], blur_of(self._node)
        radius = blur * max(focus - self.near, self.far - focus)
        self._reach = reach_of(radius)
        self._slices = (
            slices_of(self.near, self.far, focus, blur) if self._node.varies and blur else [Slice(radius)]
        )
        self._sharp: tuple[Offscreen, Offscreen, Rect] | None = None
        if self._node.has_graphic and (radius > _SHARP or self._node.varies):
            self._sharp = self._in_light(nodes, grown(rect, self._reach))

    def _in_light(self, nodes: list[Node], rect: Rect) -> tuple[Offscreen, Offscreen, Rect] | None:
        """The graphic, its depths, and where anything is known. The canvas's edge is no edge of a layer."""
        painter, node = self._painter, self._node
        own = [(each, draw) for each in nodes if (draw := painter.as_one_draw(each, rect, bounded=True))]
        if not own:
            return None
        draws = (
            interleaved(painter, np.sort([each.at for each in nodes]), rect)
            if len(nodes) > 1
            else [own[0][1].but(mode=WGSL.NORMAL)]
        )
        whole, to_linear = node.group(draws), 0 if self._builder.linear else WGSL.TO_LINEAR
        light = self._builder.offscreen([whole.but(set_flags=to_linear)] if whole else [])
        known = union([node.placed.canvas, cover_of(nodes) or light.rect])
        known = overlap(known, grown(light.rect, 2 * self._reach)) or light.rect
        known = overlap(known, rect) or known
        if len(nodes) > 1:
            fragments = [at_depth(each, each.as_prim(draw).but(number=1)) for each, draw in own]
            depths = self._builder.hits(fragments, known, WGSL.RECORD_DEPTH, WGSL.BY_DEPTH, _LEAST_ALPHA)
            return light, with_sharp_steps(self._builder.offscreen_of(depths), blur_of(node)), known
        if not node.varies:
            return light, light, known
        return light, with_sharp_steps(depth_plane(node, known, depths_seen), blur_of(node)), known

    def part(self, rect: Rect, cut: float = NO_CUT) -> tuple[Draw, Offscreen] | None:
        """Its colour, and the share of each pixel that has it."""
        if not (self._sharp and (bounds := overlap(grown(self._sharp[0].rect, self._reach), rect))):
            return None
        light, depths, known = self._sharp
        slices = [
            each
            for each in self._slices
            if each.ramp[0] + each.ramp[1] * self.far > 0
            and each.behind[0] + each.behind[1] * min(self.near, cut) < 1
        ]
        result = defocused(self._builder, light, depths, slices or self._slices, known, bounds, cut)
        return self._node.edgeless(bounds, WGSL.PAINT_OFFSCREEN, texture=result), result

    def draws(self, around: "_Blurred | None" = None) -> list[Draw]:
        """`around` is a graphic of which a part lies in front."""
        node, builder, share = self._node, self._builder, None
        nearer = partial(around.nearer, self.near) if around else lambda _: None
        if part := self.part(self._rect):
            draws, share = [part[0].blended(self.mode)], part[1]
        else:
            draws = [] if self._sharp else self._painter.blended(node, self._rect)
        if share and self.mode in OPERATORS:
            draws, share = [draws[0].within(share)], None
            draws = [draws[0].everywhere(self._rect)] if self.mode in UNBOUNDED else draws
        if not draws:
            return []
        bounds = union(draw.bounds for draw in draws)
        if (front := nearer(bounds)) and around and node.is_single and self.mode == around.mode == "normal":
            covered = node.group([*draws, front.but(set_flags=WGSL.ATOP)])
            draws, front = [covered] if covered else [], None
        if not (share or front) or not (group := node.group(draws, WGSL.OP_PUSH_COPY)):
            return draws
        if front:
            uncovered = [builder.solid(bounds, WHITE), front.blended("destination-out")]
            group = group.within(builder.offscreen(uncovered, 1))
        fade = [] if builder.linear or not share else [Entry(WGSL.FADE_IN_LIGHT)]
        return [group.within(share).blended("pass-through").but(fade=fade)]

    def nearer(self, depth: float, rect: Rect) -> Draw | None:
        return part[0].within(part[1]) if (part := self.part(rect, depth)) else None
