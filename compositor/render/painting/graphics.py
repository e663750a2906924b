"""One layer's graphic: its content, then each effect in turn."""

from collections.abc import Callable
from functools import partial
from math import prod
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from compositor.devices.declarations import WGSL
from compositor.render.display_list import paints
from compositor.render.display_list.builder import Builder, Node
from compositor.render.display_list.draws import Draw, Graphic
from compositor.render.display_list.lists import Offscreen
from compositor.render.display_list.miniatures import MEAN_SIDE, mean_color, miniature, once, rect_of_content
from compositor.render.effects import layer_style, outline
from compositor.render.effects.casting import reflection_of, seam_shadow, shadows_of
from compositor.render.effects.order import EFFECTS, UNSEEN_BY_HITS
from compositor.render.effects.shadow_cache import cached_shadow, can_cache
from compositor.render.layout.geometry import as_rect
from compositor.scene.effects import Shadow
from compositor.util.rects import EVERYWHERE, Rect, area_of, grown, overlap, union


def is_decorated(node: Node) -> bool:
    """Whether it has parts that fill opacity spares."""
    return bool(node.layer.outline or node.has_layer_style or node.layer.own_shadows)


def _is_read_twice(node: Node) -> bool:
    layer = node.layer
    shows_through = layer.outline and layer.fill_opacity < 1
    return bool(
        layer.shadow or layer.reflection or layer.knockout or shows_through or (node.lens and node.varies)
    )


def _groups_in(group: Node) -> list[Node]:
    tree = group.builder.tree
    return [group.builder.node(at) for at in tree.inside(group.at) if at in tree.children]


class Graphics:
    """`children` gives a group's graphic, and `blended` any layer as it goes onto what is behind it.

    `for_builder` gives the like of it for the same scene at another scale.
    """

    def __init__(
        self,
        children: Callable[[Node, Rect], Draw | None],
        blended: Callable[[Node, Rect], list[Draw]],
        reaches: NDArray[np.int32],
        for_builder: Callable[[Builder], "Graphics"],
    ) -> None:
        self._for_builder, self._receives = for_builder, True
        self._children, self._blended, self._reaches = children, blended, reaches
        self._casting: set[Node] = set()
        self._circles = 0
        """How often a cast was left out, since it would have fallen into the caster's own graphic."""
        self._drawn: dict[Node, dict[Rect, Offscreen | None]] = {}

    def shaped(self, node: Node, graphic: Graphic | None = None, without: tuple[str, ...] = ()) -> Graphic:
        """Through its own effects, from its content unless another graphic is given. A warp is still its triangles."""
        graphic = graphic or partial(paints.content if node.layer.layers is None else self._group, node)
        for field, effect in EFFECTS.items():
            if getattr(node.layer, field) and field not in without:
                others = {"means": partial(self._mean_of, node)} if field == "adjust" else {}
                graphic = partial(effect.apply, node, graphic, **others)
        return graphic

    def with_outline(self, node: Node, graphic: Graphic, fill: float = 1) -> Graphic:
        layer, shape = node.layer, graphic

        def inside(rect: Rect) -> Draw | None:
            return draw.faded(fill) if fill and (draw := graphic(rect)) else None

        if layer.outline is None:
            return graphic if fill == 1 else inside
        if fill == 1 and (layer.fill is None or paints.is_opaque(layer.fill)):
            return partial(outline.outlined, node, layer.outline, graphic)
        if layer.fill is not None:
            shape = self.shaped(node, partial(paints.shape, node), without=UNSEEN_BY_HITS)
        return partial(outline.around_a_fill, node, layer.outline, shape, inside)

    def bare(self, node: Node, fill: float = 1) -> Graphic:
        """At full fill, what casts its shadows and its reflection."""
        graphic = self.shaped(node)
        if node.layer.warp:
            graphic = partial(_as_one, node, graphic)
        if node.clipped and not node.layer.clip_apart:
            graphic = partial(self._with_clipped, node, graphic)
        return self.with_outline(node, graphic, fill)

    def finished(self, node: Node, rect: Rect) -> Draw | None:
        """All but its opacity and its blend mode."""
        fill, under = node.layer.fill_opacity, list[Draw | None]()
        if shadows := node.layer.own_shadows:
            under, whole = self._shadows(node, shadows, rect)
        body = whole if shadows and fill == 1 else self.bare(node, fill)(rect)
        if node.casters and body:
            body = self._with_received(node, body, rect)
        if not shadows:
            return body
        if fill == 1:
            return node.group([*under, body], inlined=True)
        # No shadow shows through what the fill has faded.
        return node.group(
            [*under, whole and whole.blended("destination-out"), body and body.blended("lighter")]
        )

    def with_layer_style(self, node: Node, rect: Rect) -> Draw | None:
        """A layer with styles or blending options, as it goes onto the backdrop."""

        def body(rect: Rect) -> Draw | None:
            draw = self.bare(node)(rect)
            return self._with_received(node, draw, rect) if draw and node.casters else draw

        shadows = node.layer.own_shadows
        under = self._shadows(node, shadows, rect)[0] if shadows else []
        clipped = self.clipped(node, rect) if node.layer.clip_apart else []
        return layer_style.blended(
            node, body, rect, [draw and draw.blended(node.mode) for draw in under], clipped
        )

    def isolated(self, node: Node, rect: Rect) -> Draw | None:
        """The same on nothing, so that it is one graphic."""
        return node.group([self.with_layer_style(node, rect)])

    def clipped(self, node: Node, rect: Rect) -> list[Draw]:
        return [draw for at in node.clipped for draw in self._blended(node.builder.node(at), rect)]

    def _group(self, node: Node, rect: Rect) -> Draw | None:
        """One that is read twice, and holds another such, is drawn once. Otherwise nesting would double the work."""
        if not (_is_read_twice(node) and any(map(_is_read_twice, _groups_in(node)))):
            return self._children(node, rect)
        if (wanted := overlap(rect, reach := as_rect(self._reaches[node.at]))) is None:
            return None
        drawn = self._drawn.setdefault(node, {})
        if part := next((part for part in drawn if overlap(part, wanted) == wanted), None):
            offscreen = drawn[part]
        else:
            # It takes in what the next reader is likely to want, unless that lies far off.
            part = grown(wanted, layer_style.margin_of(node) + outline.margin_of(node))
            near = [each for each in (*drawn, reach) if area_of(union([each, part])) <= 4 * area_of(part)]
            part = overlap(union([part, *near]), reach) or wanted
            circles, draw = self._circles, self._children(node, part)
            offscreen = node.builder.offscreen([draw]) if draw else None
            if circles == self._circles:
                drawn[part] = offscreen
        return node.group([node.showing(offscreen, rect)]) if offscreen else None

    def _styled(self, node: Node, rect: Rect) -> Draw | None:
        return node.group([layer_style.blended(node, self.bare(node), rect)])

    def _shadows(
        self, node: Node, shadows: list[Shadow], rect: Rect
    ) -> tuple[list[Draw | None], Draw | None]:
        if any(shadow.contact for shadow in shadows):
            return self._with_seams(node, shadows, rect)
        if not all(can_cache(node, shadow) for shadow in shadows):
            return shadows_of(node, shadows, self.bare(node), rect)
        shape = partial(self.shaped(node, without=("adjust", "noise")), EVERYWHERE)
        draws = [cached_shadow(node, shadow, shape, rect) for shadow in reversed(shadows)]
        return draws, self.bare(node)(rect)

    def _with_seams(
        self, node: Node, shadows: list[Shadow], rect: Rect
    ) -> tuple[list[Draw | None], Draw | None]:
        """The seams lie on top of the cast shadows."""
        cast = [
            each.model_copy(update={"contact": False}) for each in shadows if each.leans or not each.contact
        ]
        draws, body = self._shadows(node, cast, rect)
        for shadow in filter(attrgetter("contact"), reversed(shadows)):
            draws.append(seam_shadow(node, shadow, lambda small: self._apart(small).bare(small), rect))
        return draws, body

    def _mean_of(self, node: Node, name: str) -> Offscreen | None:
        """For a layer that matches another: its own colour before its steps, or what the canvas has of the other."""
        other = node.builder.node(node.builder.tree.by_id[name])

        def make() -> Offscreen | None:
            small = miniature(other, MEAN_SIDE)
            whole, is_own = rect_of_content(small), other is node
            graphic = self._apart(small).shaped(small, without=("adjust",) * is_own)
            part = (
                whole
                if is_own
                else other.builder.tree.is_shown(other.at) and overlap(whole, small.placed.canvas)
            )
            return mean_color(small, graphic(part) if part else None)

        return once(other, "mean", make)

    def _apart(self, small: Node) -> "Graphics":
        """For a miniature. No shadow falls onto it, since that could need the same miniature."""
        graphics = self._for_builder(small.builder)
        graphics._receives = False
        return graphics

    def _with_clipped(self, node: Node, below: Graphic, rect: Rect) -> Draw | None:
        """They blend onto the base made opaque, and its alpha is put back after them."""
        if (base := below(rect)) is None:
            return None
        on_top = node.group(self.clipped(node, base.bounds), WGSL.OP_PUSH_OPAQUE)
        return node.group([base, on_top and on_top.blended("source-in").everywhere(base.bounds)])

    def _with_received(self, receiver: Node, body: Draw, rect: Rect) -> Draw | None:
        matte, shown = receiver.with_alpha(body, rect)
        casts = [
            draw
            for at in receiver.casters
            for draw in self._cast(receiver.builder.node(at), receiver, body.bounds)
        ]
        return receiver.group([shown, *(draw.within(matte) for draw in casts)], inlined=True)

    def _cast(self, node: Node, receiver: Node, rect: Rect) -> list[Draw]:
        chain, name, draws = [*node.groups, node], receiver.layer.name, list[Draw | None]()
        # Two groups can each hold a receiver of the other's shadow.
        self._circles += node in self._casting
        if node in self._casting or not self._receives or not all(each.used.visible for each in chain):
            return []
        self._casting.add(node)
        try:
            if (reflection := node.layer.reflection) and reflection.onto == name:
                graphic = partial(self._styled, node) if node.layer.styles else self.bare(node)
                draws.append(reflection_of(node, reflection, graphic, rect))
            if shadows := [shadow for shadow in node.layer.shadows if name in shadow.receivers]:
                draws += self._shadows(node, shadows, rect)[0]
        finally:
            self._casting.remove(node)
        opacity = prod(each.layer.opacity for each in chain if each not in receiver.groups)
        return [draw.faded(opacity) for draw in draws if draw]


def _as_one(node: Node, graphic: Graphic, rect: Rect) -> Draw | None:
    return node.group([graphic(rect)], inlined=True)
