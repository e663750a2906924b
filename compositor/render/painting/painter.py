"""Puts siblings in order: by their depths, at each pixel if those cross, or under a lens or pipeline state."""

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.render.display_list.builder import Node
from compositor.render.display_list.draws import CLEAR, Draw, premultiplied
from compositor.render.display_list.lists import DisplayList
from compositor.render.effects.parallax import at_depth
from compositor.render.effects.state import gated, gates_of
from compositor.render.layout.geometry import Indices, overlapping
from compositor.render.layout.tree import ROOT
from compositor.render.painting import crossing, lens
from compositor.render.painting.layers import LayerPainter
from compositor.util.rects import Rect

_RECORDS = {8: WGSL.RECORD_BYTES, 16: WGSL.RECORD_SHORTS, 32: WGSL.RECORD_FLOATS}


class Painter(LayerPainter):
    def picture(self, rect: Rect) -> DisplayList:
        """The scene in straight sRGB."""
        return self.picture_of(self.draws_of(ROOT, rect), rect)

    def picture_of(self, draws: list[Draw], rect: Rect) -> DisplayList:
        if draws and ROOT in self.tree.grounds:
            whole = self.builder.solid(rect, paint=WGSL.PAINT_GROUP, mode=WGSL.PASS_THROUGH, flags=0)
            draws = [Draw(whole.prims, rect, inside=draws, push=WGSL.OP_PUSH_COPY, name=ROOT)]
        css, tones = self.tree.scene.background, self.content.tones
        if css and self.builder.linear:
            draws, css = [self.background(rect), *draws], None
        background = premultiplied(css) if css else CLEAR
        return self.builder.colors(
            draws, rect, _RECORDS[tones.bits], background, WGSL.SOFT_TONES * tones.is_soft
        )

    def background(self, rect: Rect) -> Draw:
        return self.builder.solid(rect, premultiplied(self.tree.scene.background or "transparent"))

    def has_state(self, group: int) -> bool:
        return "state" in self.tree.given and any(
            self.tree.layers[at].state for at in self.tree.children[group]
        )

    def crosses(self, group: int) -> bool:
        """Whether its children's order can differ from one pixel to the next."""
        return len(self.tree.children[group]) > 1 and self.content.varies_in(group)

    def children_in(self, group: int, rect: Rect) -> Indices:
        """The children that take a place of their own and can reach a rectangle, in list order."""
        children = self.tree.children[group]
        reaches = self.reaches.stacked[children.start : children.stop]
        return overlapping(reaches, rect).nonzero()[0] + children.start

    def draws_of(self, group: int, rect: Rect, behind: Node | None = None) -> list[Draw]:
        """All of them, or only what lies `behind` one."""
        if self.has_state(group):
            return self._with_state(group, rect, behind)
        layers = self.children_in(group, rect)
        if behind:
            layers = np.union1d(layers, behind.at)
        elif group in self.content.focus:
            return lens.through_lens(self, group, layers, rect)
        if self.crosses(group):
            return crossing.interleaved(self, layers, rect, behind)
        return self.draws_in_turn(self.far_to_near(group, layers), rect, behind)

    def fragments_of(self, group: int, rect: Rect) -> list[tuple[Node, Draw | None]]:
        """Under pipeline state: each child, with the fragments that it has if it is a single graphic."""
        nodes = map(self.builder.node, self.tree.children[group])
        shown = [node for node in nodes if node.used.visible and node.layer.clipped_to is None]
        draws = (self.as_one_draw(node, rect, bounded=True) if node.is_single else None for node in shown)
        return [(node, draw and at_depth(node, draw)) for node, draw in zip(shown, draws, strict=True)]

    def _with_state(self, group: int, rect: Rect, behind: Node | None) -> list[Draw]:
        layers, draws = self.fragments_of(group, rect), list[Draw]()
        gates = gates_of(self.builder, layers, rect)
        for node, draw in layers:
            if node is behind:
                break
            if not node.is_single:
                draws += self.blended(node, rect)
            elif draw and node in gates:
                draws.append(gated(node, draw, gates[node]))
        return draws
