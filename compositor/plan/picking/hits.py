"""Where each layer can be hit, as sprites that carry its number.

A group's hits are its children's, so they are drawn straight among its siblings', and its mask reaches them as a
matte. Only a group whose own order or operators must first be settled gets an id surface of its own.
"""

from collections.abc import Callable, Container, Sequence
from functools import partial
from typing import NamedTuple

from compositor.plan import content
from compositor.plan.blending import OPERATORS
from compositor.plan.canvas import Item
from compositor.plan.depth import at_depth, varies
from compositor.plan.effects.displace import margin_of, pushed
from compositor.plan.effects.outline import Stroke
from compositor.plan.geometry import Rect, grown, union
from compositor.plan.nodes import Node
from compositor.plan.painter import (
    Painter,
    far_to_near,
    has_picture,
    is_sheet,
    is_static,
    passes_through,
    stacked,
)
from compositor.plan.picking.passes import Passes, Record, Rule
from compositor.plan.pictures import has_effects
from compositor.plan.sheets import composed, flattened, merged, surface_of
from compositor.plan.sprite import WHITE, Paint, Sprite, edgeless, showing
from compositor.plan.steps import Surface
from compositor.scene.document import Order

_NEVER_HIT = frozenset({"destination-in", "destination-out"})
_ONLY_ON_SOMETHING = frozenset({"source-in", "source-atop"})
_ONLY_ON_NOTHING = frozenset({"source-out", "xor", "destination-over", "destination-atop"})
_NEVER_ERASE = frozenset({"destination-over", "lighter"})
_UNSEEN = ("adjust", "blur")


class Scope(NamedTuple):
    """What a layer takes from those around it."""

    rect: Rect
    behind: Callable[[Rect], list[Item]]
    """The picture that its siblings are painted on."""
    matte: Surface | None = None
    opacity: float = 1
    pickable: bool = True


class Hits:
    """Layers whose numbers are `left_out` are not hit, but still do to others what they did."""

    def __init__(self, painter: Painter, rule: Rule, left_out: Container[int] = ()) -> None:
        self._painter, self.stage, self._rule, self._left_out = painter, painter.stage, rule, left_out
        self._nested = Passes(self.stage, rule, Record.DETAILS)

    def surface(self, record: Record, rect: Rect) -> Surface:
        tree = self.stage.tree
        return self._settled(
            Passes(self.stage, self._rule, record), stacked(tree.roots), tree.scene.order, self._root(rect)
        )

    def in_order(self, rect: Rect) -> list[Item] | None:
        """From far to near, if each is one layer's and none bears on another."""
        nodes, order = stacked(self.stage.tree.roots), self.stage.tree.scene.order
        if not is_static(nodes, order):
            return None
        items = self._flat(nodes, order, self._root(rect))
        simple = all(item.is_plain and item.sprite.number and not item.sprite.mesh for item in items)
        return items if simple else None

    def alone(self, node: Node, rect: Rect) -> list[Item]:
        """One layer's, as if it had no siblings, nor its groups any."""
        scope = self._root(rect)
        for each in (*node.groups, node):
            if each.base:
                scope = self._on(each.base, self._entered(each.base, scope))
            if each is not node:
                scope = self._inside(each, self._entered(each, scope))
        return self._own(node, self._entered(node, scope))

    def _root(self, rect: Rect) -> Scope:
        return Scope(rect, lambda rect: [Item(edgeless(Paint.SOLID, rect, color=self._painter.background))])

    def _settled(self, passes: Passes, nodes: list[Node], order: Order, scope: Scope) -> Surface:
        if is_static(nodes, order):
            return passes.ranked(self._flat(nodes, order, scope), scope.rect)
        if order == "depth":
            return passes.by_depth(
                [item for node in nodes for item in self._layer(node, nodes, order, scope)], scope.rect
            )
        layers = [
            (node, self._tested(node, nodes, scope), self._fragments(node, scope.rect)) for node in nodes
        ]
        return passes.listed(layers, scope.rect)

    def _flat(self, nodes: list[Node], order: Order, scope: Scope) -> list[Item]:
        ordered = far_to_near(nodes) if order == "depth" else nodes
        return [item for node in ordered for item in self._layer(node, nodes, order, scope)]

    def _tested(self, node: Node, siblings: list[Node], scope: Scope) -> list[Item]:
        """The alpha test sees a layer's opacity."""
        items = self._layer(node, siblings, "listed", scope, bounded=True)
        fade = 1 if self._rule.labels else node.layer.opacity
        return [Item(item.sprite.faded(fade)) if item.is_plain else item for item in items]

    def _fragments(self, node: Node, rect: Rect) -> list[Item]:
        return self._painter.at_depth(node, rect, bounded=True) if is_sheet(node) else []

    def _layer(
        self, node: Node, siblings: Sequence[Node], order: Order, scope: Scope, bounded: bool = False
    ) -> list[Item]:
        """What it wipes out, then its own hits and those of the layers clipped to it; all at its depth."""
        mode, erasers, scope = node.layer.blend, [], self._entered(node, scope)
        if mode != "normal":
            scope = scope._replace(behind=partial(self._behind, node, siblings, order, scope.behind))
        if mode in OPERATORS and has_picture(node):
            erasers = [] if mode in _NEVER_ERASE else self._painter.single(node, scope.rect, bounded)
            scope = self._operated(mode, scope)
        items = self._own(node, scope)
        if node.clipped:
            items += self._confined(
                self._flat(
                    [each for each in node.clipped if each.layer.visible], "listed", self._on(node, scope)
                )
            )
        if varies(node) and items and (node.children or node.clipped):
            items = [
                Item(
                    self._nest(self._nested.ranked(items, union(item.sprite.bounds for item in items)), node)
                )
            ]
        items = erasers + items
        for item in items:
            item.sprite = at_depth(self.stage, node, item.sprite)
        return items

    def _entered(self, node: Node, scope: Scope) -> Scope:
        layer = node.layer
        if self._rule.labels and layer.blend not in ("normal", "pass-through"):
            return scope._replace(opacity=0)
        opacity = layer.opacity if layer.outline or layer.knockout else layer.opacity * layer.fill_opacity
        return scope if opacity == 1 else scope._replace(opacity=scope.opacity * opacity)

    def _own(self, node: Node, scope: Scope) -> list[Item]:
        layer = node.layer
        if layer.layers is not None:
            return self._group(node, scope)
        if not self._can_hit(node, scope) or (node.image is None and layer.kind == "adjust"):
            return []
        if not has_effects(node):
            return self._numbered(node, content.content(self.stage, node, scope.rect), scope)
        pictures = self._painter.pictures
        sprites = pictures.with_outline(node, pictures.shaped(node, without=_UNSEEN))(scope.rect)
        return self._numbered(node, merged(self.stage, sprites, node), scope)

    def _can_hit(self, leaf: Node, scope: Scope) -> bool:
        pickable = self._rule.labels or (scope.pickable and leaf.layer.pickable)
        return pickable and scope.opacity > 0 and leaf.numbers[0] not in self._left_out

    def _numbered(self, leaf: Node, sprites: list[Sprite], scope: Scope) -> list[Item]:
        for sprite in sprites:
            sprite.number, sprite.opacity = leaf.numbers[0], scope.opacity if self._rule.labels else 1
        return [Item(sprite.within(scope.matte)) for sprite in sprites]

    def _group(self, group: Node, scope: Scope) -> list[Item]:
        nodes, order, inside = stacked(group.children), group.layer.order, self._inside(group, scope)
        if group.layer.displace:
            # The mattes stay where they are while the children move under them.
            wider = inside._replace(rect=grown(scope.rect, margin_of(group)), matte=None)
            nested = self._nest(self._settled(self._nested, nodes, order, wider), group)
            items = [
                Item(sprite.within(inside.matte)) for sprite in pushed(self.stage, group, nested, scope.rect)
            ]
        elif is_static(nodes, order):
            items = self._flat(nodes, order, inside)
            items = items if passes_through(group) else self._confined(items)
        else:
            items = [Item(self._nest(self._settled(self._nested, nodes, order, inside), group))]
        return (
            self._outline(group, scope._replace(pickable=inside.pickable)) + items
            if group.layer.outline
            else items
        )

    def _outline(self, group: Node, scope: Scope) -> list[Item]:
        """Each child is hit on the part of its group's outline that it would have by itself."""
        stroke, pictures = Stroke(self.stage, group), self._painter.pictures
        scope = self._narrowed(scope, stroke.around(pictures.shaped(group, without=_UNSEEN), scope.rect))
        return [
            item
            for leaf in group.shown_leaves()
            if has_picture(leaf) and self._can_hit(leaf, scope)
            for item in self._numbered(
                leaf, flattened(self.stage, stroke.around(pictures.bare(leaf), scope.rect), leaf), scope
            )
        ]

    def _inside(self, group: Node, scope: Scope) -> Scope:
        layer = group.layer
        scope = scope._replace(pickable=scope.pickable and layer.pickable)
        if not passes_through(group):
            scope = scope._replace(behind=lambda _: [])
        if not (layer.mask or layer.radius):
            return scope
        white = self._painter.pictures.shaped(
            group, lambda rect: [_white(rect, group)], ("displace", *_UNSEEN)
        )
        return self._narrowed(scope, white(scope.rect))

    def _on(self, base: Node, scope: Scope) -> Scope:
        """For the layers clipped to a base."""
        coverage = self._painter.pictures.shaped(base, without=_UNSEEN)(scope.rect)
        return self._narrowed(scope, coverage)._replace(behind=lambda rect: [Item(_white(rect))])

    def _behind(
        self,
        node: Node,
        siblings: Sequence[Node],
        order: Order,
        floor: Callable[[Rect], list[Item]],
        rect: Rect,
    ) -> list[Item]:
        return floor(rect) + self._painter.stack(siblings, order, rect, behind=node)

    def _operated(self, mode: str, scope: Scope) -> Scope:
        if mode in _NEVER_HIT:
            return scope._replace(opacity=0)
        if scope.opacity == 0 or mode not in _ONLY_ON_SOMETHING | _ONLY_ON_NOTHING:
            return scope
        there = composed(self.stage, scope.behind(scope.rect))
        if mode in _ONLY_ON_NOTHING:
            there = composed(
                self.stage,
                [Item(_white(scope.rect)), *(Item(sprite, "destination-out") for sprite in there)],
            )
        return self._narrowed(scope, there)

    def _narrowed(self, scope: Scope, coverage: list[Sprite]) -> Scope:
        if scope.matte and (len(coverage) > 1 or any("matte" in sprite.look.inputs for sprite in coverage)):
            coverage = flattened(self.stage, coverage)
        matte = surface_of(self.stage, [sprite.within(scope.matte) for sprite in coverage])
        return scope._replace(matte=matte) if matte else scope._replace(opacity=0)

    def _confined(self, items: list[Item]) -> list[Item]:
        """Keeps operators from wiping out more than their siblings."""
        if all(item.is_plain for item in items):
            return items
        return [Item(self._nest(self._nested.ranked(items, union(item.sprite.bounds for item in items))))]

    def _nest(self, hits: Surface, node: Node | None = None) -> Sprite:
        sprite = showing(hits, node)
        return sprite.but(look=sprite.look.plus(NESTED=True))


def _white(rect: Rect, node: Node | None = None) -> Sprite:
    return edgeless(Paint.SOLID, rect, node, WHITE)
