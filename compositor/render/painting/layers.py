"""Turns each layer into the draws that blend it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from math import inf

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.devices.protocol import Record
from compositor.render.cost import Reaches
from compositor.render.display_list import paints
from compositor.render.display_list.builder import Builder, Node
from compositor.render.display_list.draws import CLEAR, UNBOUNDED, Draw
from compositor.render.effects import layer_style, parallax
from compositor.render.effects.fog import fogged
from compositor.render.layout.geometry import Flags, Indices, as_rect, joined
from compositor.render.painting.graphics import Graphics, is_decorated
from compositor.scene.values import OPERATORS
from compositor.util.rects import Rect, grown
from compositor.util.watch import checkpoint


class LayerPainter(ABC):
    def __init__(self, builder: Builder, reaches: Reaches) -> None:
        self.builder, self.content, self.tree, self.reaches = builder, builder.content, builder.tree, reaches
        self.graphics = Graphics(self._children, self.blended, reaches.bounds, self._graphics_for)
        self.special = np.zeros(len(self.tree), bool)
        self.special[self.content.special] = True
        sizes = (bitmap.nbytes for bitmap in self.content.bitmaps)
        largest = builder.largest_bitmap
        if largest < inf and (oversized := [n for n, size in enumerate(sizes, 1) if size > largest]):
            for field in ("texture", "mask"):
                self.special |= np.isin(self.content.prims[field], oversized)

    @abstractmethod
    def draws_of(self, group: int, rect: Rect) -> list[Draw]:
        """A group's children from far to near."""

    def is_listed(self, group: int) -> bool:
        return self.tree.fields_of(group).order == "listed"

    def far_to_near(self, group: int, layers: Indices) -> Indices:
        if self.is_listed(group) or "depth" not in self.tree.given:
            return layers
        return layers[(-self.content.depth[layers]).argsort(kind="stable")]

    def runs(
        self, layers: Indices, prims: Record, special: Flags, one: Callable[[Node], Sequence[Draw]]
    ) -> list[Draw]:
        """`one` takes each special layer. The others between them are one draw."""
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

    def draws_in_turn(self, layers: Indices, rect: Rect, until: Node | None = None) -> list[Draw]:
        if until and until.at in layers:
            layers = layers[: layers.tolist().index(until.at)]
        draws = self.runs(layers, self.content.prims, self.special, partial(self.blended, rect=rect))
        return [draw.cut_to(rect) for draw in draws]

    def blended(self, node: Node, rect: Rect) -> list[Draw]:
        layer = node.layer
        if layer.opacity == 0 and layer.blend not in UNBOUNDED:
            return []
        if node.is_isolated:
            draws = [self.as_one_draw(node, rect)]
        elif node.has_layer_style:
            # First, since it reads more of the layer than a knockout does.
            own = self._with_layer_style(node, rect)
            draws = [self._knockout(node, rect) if layer.knockout else None, own]
        elif not node.has_graphic:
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
        """A layer that has a graphic, with its opacity and its mode. The draw has the layer's quad."""
        graphic = self.graphics.isolated if node.has_layer_style else self.graphics.finished
        layer, draw = node.layer, parallax.seen(node, partial(graphic, node), rect)
        if draw and node.fog:
            draw = fogged(node, node.fog, draw)
        if layer.blend in UNBOUNDED and not bounded:
            draw = (draw or node.edgeless(rect, WGSL.PAINT_SOLID, color=CLEAR)).everywhere(rect)
        if draw and layer.fill_opacity < 1 and not is_decorated(node):
            draw = draw.but(fill=layer.fill_opacity)
        return draw and draw.faded(layer.opacity).blended(node.mode)

    def _graphics_for(self, builder: Builder) -> Graphics:
        return type(self)(builder, Reaches(builder)).graphics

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
        draw = self.graphics.shaped(node, partial(paints.backdrop, node))(rect) if node.layer.adjust else None
        return draw and draw.but(set_flags=WGSL.ATOP).blended(node.layer.blend)

    def _passed_through(self, group: Node, draws: list[Draw], rect: Rect) -> Draw | None:
        """The children go onto a copy of the backdrop, and the mask fades from the backdrop to that."""
        layer = group.layer
        if layer.opacity == 1 and not (layer.mask or layer.radius or group.is_ground):
            return self.builder.sequence(draws) if draws else None
        draw = self.graphics.shaped(group, lambda _: group.group(draws, WGSL.OP_PUSH_COPY))(rect)
        return draw and draw.blended("pass-through")

    def _with_layer_style(self, node: Node, rect: Rect) -> Draw | None:
        if node.layer.kind == "adjust":
            draw = self._adjustment(node, rect)
            return layer_style.finished(node, [draw and layer_style.conditional(node, draw)])
        if not node.passes_through:
            return layer_style.finished(node, [self.graphics.with_layer_style(node, rect)])
        draws = self.draws_of(node.at, wider := grown(rect, layer_style.margin_of(node)))
        alphas = [draw.as_shape() for draw in draws] if self._only_covers(node) else draws
        passed = self._passed_through(node, draws, wider)
        shape = self.graphics.shaped(node, lambda _: node.group(alphas))(wider)
        return (
            passed
            and shape
            and layer_style.passed_through(node, passed, shape, rect, self.graphics.clipped(node, rect))
        )

    def _only_covers(self, group: Node) -> bool:
        """Whether the alpha that each layer in it adds is the same on any backdrop."""
        layers = (self.tree.layers[at] for at in self.tree.inside(group.at))
        return not any(
            each.blend in OPERATORS or each.knockout or each.blend_if or each.state for each in layers
        )

    def _knockout(self, node: Node, rect: Rect) -> Draw | None:
        """A decorated layer only cuts its hole here, and is then blended as any other."""
        fill, draw = 0 if is_decorated(node) else node.layer.fill_opacity, self.graphics.bare(node)(rect)
        hole = draw and draw.but(set_flags=WGSL.KNOCKOUT, fill=fill, ground=self.tree.ground_of(node.at))
        return hole and hole.faded(node.layer.opacity).blended(node.layer.blend if fill else "normal")
