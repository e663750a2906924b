"""Puts siblings in order, and turns each into the draws that blend it."""

from collections.abc import Callable, Sequence
from functools import partial
from math import inf

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.devices.protocol import Record
from compositor.render.cost import Reaches
from compositor.render.display_list import crossing, lens, paints
from compositor.render.display_list.builder import Builder, Node
from compositor.render.display_list.draws import CLEAR, UNBOUNDED, Draw, premultiplied
from compositor.render.display_list.lists import DisplayList
from compositor.render.display_list.pictures import Pictures, is_decorated
from compositor.render.effects import fork, parallax
from compositor.render.effects.fog import fogged
from compositor.render.effects.parallax import at_depth
from compositor.render.layout.geometry import Flags, Indices, as_rect, joined, overlapping
from compositor.render.layout.tree import ROOT
from compositor.render.raster.state import gated, gates_of
from compositor.scene.values import OPERATORS
from compositor.util.rects import Rect, grown
from compositor.util.watch import checkpoint


class Painter:
    def __init__(self, builder: Builder, reaches: Reaches) -> None:
        self.builder, self.content, self.tree, self.reaches = builder, builder.content, builder.tree, reaches
        self.pictures = Pictures(self._children, self.blended, reaches.bounds)
        self.special = np.zeros(len(self.tree), bool)
        self.special[self.content.special] = True
        sizes = (4 * bitmap.size[0] * bitmap.size[1] for bitmap in self.content.bitmaps)
        largest = builder.largest_bitmap
        if largest < inf and (oversized := [n for n, size in enumerate(sizes, 1) if size > largest]):
            for field in ("texture", "mask"):
                self.special |= np.isin(self.content.prims[field], oversized)

    def picture(self, rect: Rect) -> DisplayList:
        """The scene in straight sRGB, in eight bits."""
        return self.picture_of(self.draws_of(ROOT, rect), rect)

    def picture_of(self, draws: list[Draw], rect: Rect) -> DisplayList:
        if draws and ROOT in self.tree.grounds:
            whole = self.builder.solid(rect, paint=WGSL.PAINT_GROUP, mode=WGSL.PASS_THROUGH, flags=0)
            draws = [Draw(whole.prims, rect, inside=draws, push=WGSL.OP_PUSH_COPY, name=ROOT)]
        if self.builder.linear:
            return self.builder.colors([self.background(rect), *draws], rect, WGSL.RECORD_BYTES)
        css = self.tree.scene.background
        return self.builder.colors(draws, rect, WGSL.RECORD_BYTES, premultiplied(css) if css else CLEAR)

    def background(self, rect: Rect) -> Draw:
        return self.builder.solid(rect, premultiplied(self.tree.scene.background or "transparent"))

    def is_listed(self, group: int) -> bool:
        return self.tree.fields_of(group).order == "listed"

    def has_state(self, group: int) -> bool:
        return "state" in self.tree.given and any(
            self.tree.layers[at].state for at in self.tree.children[group]
        )

    def crosses(self, group: int) -> bool:
        """Whether its children's order can differ from one pixel to the next."""
        children = self.tree.children[group]
        return (
            bool(self.content.varying)
            and not self.is_listed(group)
            and len(children) > 1
            and any(at in children for at in self.content.varying)
        )

    def children_in(self, group: int, rect: Rect) -> Indices:
        """The children that take a place of their own and can reach a rectangle, in list order."""
        children = self.tree.children[group]
        reaches = self.reaches.stacked[children.start : children.stop]
        return overlapping(reaches, rect).nonzero()[0] + children.start

    def far_to_near(self, group: int, layers: Indices) -> Indices:
        if self.is_listed(group) or "depth" not in self.tree.given:
            return layers
        return layers[(-self.content.depth[layers]).argsort(kind="stable")]

    def runs(
        self, layers: Indices, prims: Record, special: Flags, one: Callable[[Node], Sequence[Draw]]
    ) -> list[Draw]:
        """Plain neighbours are one draw. `one` takes each of the others."""
        draws, start = list[Draw](), 0
        for end in (*special[layers].nonzero()[0].tolist(), len(layers)):
            if start < end:
                run = prims.take(layers[start:end])
                low, high = np.minimum.reduce(run["bounds"][:, :2]), np.maximum.reduce(run["bounds"][:, 2:])
                draws.append(Draw(run, as_rect(joined(low, high))))
            if end < len(layers):
                checkpoint()
                draws += one(self.builder.node(int(layers[end])))
            start = end + 1
        return draws

    def draws_of(self, group: int, rect: Rect, behind: Node | None = None) -> list[Draw]:
        """A group's children from far to near: all of them, or only what lies `behind` one."""
        if self.has_state(group):
            return self._with_state(group, rect, behind)
        layers = self.children_in(group, rect)
        if group in self.content.focus and behind is None:
            return lens.through_lens(self, group, layers, rect)
        if self.crosses(group):
            return crossing.interleaved(self, layers, rect, behind)
        if behind:
            layers = self.far_to_near(group, np.union1d(layers, behind.at))
            return self.draws_in_turn(layers[: layers.tolist().index(behind.at)], rect)
        return self.draws_in_turn(self.far_to_near(group, layers), rect)

    def draws_in_turn(self, layers: Indices, rect: Rect) -> list[Draw]:
        draws = self.runs(layers, self.content.prims, self.special, partial(self.blended, rect=rect))
        return [draw.cut_to(rect) for draw in draws]

    def blended(self, node: Node, rect: Rect) -> list[Draw]:
        layer = node.layer
        if layer.opacity == 0 and layer.blend not in UNBOUNDED:
            return []
        if node.is_isolated:
            draws = [self.as_one_draw(node, rect)]
        elif node.forks:
            own = self._forked(node, rect)  # First, since it reads more of the layer than a knockout does.
            draws = [self._knockout(node, rect) if layer.knockout else None, own]
        elif not node.has_picture:
            draws = [
                self._passed_through(node, self.draws_of(node.at, rect), rect)
                if node.passes_through
                else self._adjustment(node, rect)
            ]
            draws = [draw and draw.faded(layer.opacity) for draw in draws]
        elif layer.knockout:
            own = self.as_one_draw(node, rect) if is_decorated(node) else None
            draws = [self._knockout(node, rect), own]
        else:
            draws = [self.as_one_draw(node, rect)]
        return [draw for draw in draws if draw]

    def as_one_draw(self, node: Node, rect: Rect, bounded: bool = False) -> Draw | None:
        """A layer that has a picture, with its opacity and its mode. The draw has the layer's frame."""
        picture = self.pictures.isolated if node.forks else self.pictures.finished
        layer, draw = node.layer, parallax.seen(node, partial(picture, node), rect)
        if draw and node.fog:
            draw = fogged(node, node.fog, draw)
        if layer.blend in UNBOUNDED and not bounded:
            draw = (draw or node.edgeless(rect, WGSL.PAINT_SOLID, color=CLEAR)).everywhere(rect)
        if draw and layer.fill_opacity < 1 and not is_decorated(node):
            draw = draw.but(fill=layer.fill_opacity)
        return draw and draw.faded(layer.opacity).blended(node.mode)

    def fragments_of(self, group: int, rect: Rect) -> list[tuple[Node, Draw | None]]:
        """Under pipeline state: each child, with the fragments that it has if it is a single picture."""
        nodes = map(self.builder.node, self.tree.children[group])
        shown = [node for node in nodes if node.layer.visible and node.layer.clip is None]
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

    def _children(self, group: Node, rect: Rect) -> Draw | None:
        return group.group(
            self.draws_of(group.at, rect),
            inlined=not group.layer.lens and all(map(self._is_over, group.children)),
        )

    def _is_over(self, at: int) -> bool:
        """Whether it merely lies over what is behind it."""
        layer = self.tree.layers[at]
        return layer.blend == "normal" and not (
            self.special[at] and (layer.state or not self.builder.node(at).is_single)
        )

    def _adjustment(self, node: Node, rect: Rect) -> Draw | None:
        draw = self.pictures.shaped(node, partial(paints.backdrop, node))(rect) if node.layer.adjust else None
        return draw and draw.but(set_flags=WGSL.ATOP).blended(node.layer.blend)

    def _passed_through(self, group: Node, draws: list[Draw], rect: Rect) -> Draw | None:
        """The children go onto a copy of the backdrop, and the mask fades from the backdrop to that."""
        layer = group.layer
        if layer.opacity == 1 and not (layer.mask or layer.radius or group.is_ground):
            return self.builder.sequence(draws) if draws else None
        draw = self.pictures.shaped(group, lambda _: group.group(draws, WGSL.OP_PUSH_COPY))(rect)
        return draw and draw.blended("pass-through")

    def _forked(self, node: Node, rect: Rect) -> Draw | None:
        if node.layer.kind == "adjust":
            draw = self._adjustment(node, rect)
            return fork.finished(node, [draw and fork.conditional(node, draw)])
        if not node.passes_through:
            return fork.finished(node, [self.pictures.forked(node, rect)])
        draws = self.draws_of(node.at, wider := grown(rect, fork.margin_of(node)))
        alphas = [draw.as_shape() for draw in draws] if self._only_covers(node) else draws
        passed = self._passed_through(node, draws, wider)
        shape = self.pictures.shaped(node, lambda _: node.group(alphas))(wider)
        return (
            passed
            and shape
            and fork.passed_through(node, passed, shape, rect, self.pictures.clipped(node, rect))
        )

    def _only_covers(self, group: Node) -> bool:
        """Whether the alpha that each layer in it adds is the same on any backdrop."""
        layers = (self.tree.layers[at] for at in self.tree.inside(group.at))
        return not any(
            each.blend in OPERATORS or each.knockout or each.blend_if or each.state for each in layers
        )

    def _knockout(self, node: Node, rect: Rect) -> Draw | None:
        """A decorated layer only cuts its hole here, and is then blended as any other."""
        fill, draw = 0 if is_decorated(node) else node.layer.fill_opacity, self.pictures.bare(node)(rect)
        hole = draw and draw.but(set_flags=WGSL.KNOCKOUT, fill=fill, ground=self.tree.ground_of(node.at))
        return hole and hole.faded(node.layer.opacity).blended(node.layer.blend if fill else "normal")
