"""Where each layer can be hit, as prims that carry its number.

A group's hits are its children's, so they are drawn straight among its siblings', and its mask reaches them as a
matte. Only a group whose own order or operators must first be settled gets an offscreen of hits.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.render.display_list.builder import Node
from compositor.render.display_list.draws import WHITE, Draw, copied
from compositor.render.display_list.lists import DisplayList, Offscreen
from compositor.render.effects import parallax
from compositor.render.effects.displace import margin_of, pushed
from compositor.render.effects.order import UNSEEN_BY_HITS
from compositor.render.effects.outline import Stroke
from compositor.render.effects.parallax import at_depth
from compositor.render.effects.state import gates_of
from compositor.render.layout.geometry import as_rect
from compositor.render.layout.tree import ROOT
from compositor.render.painting.painter import Painter
from compositor.render.painting.tints import tints_of
from compositor.scene.effects import Outline
from compositor.scene.values import OPERATORS
from compositor.util.rects import Rect, grown, overlap, union

_NEVER_HIT = frozenset({"destination-in", "destination-out"})
_ONLY_ON_SOMETHING = frozenset({"source-in", "source-atop"})
_ONLY_ON_NOTHING = frozenset({"source-out", "xor", "destination-over", "destination-atop"})
_NEVER_ERASE = frozenset({"destination-over", "lighter"})


class Rule(NamedTuple):
    threshold: float
    labels: bool = False
    """The rule for labels: opacity counts, `pickable` does not, and a tint owns no pixel outside an object."""


class Scope(NamedTuple):
    """What a layer takes from those around it."""

    rect: Rect
    behind: Callable[[Rect], list[Draw]]
    """What its siblings are blended onto."""
    matte: Offscreen | None = None
    opacity: float = 1
    pickable: bool = True


class Hits:
    """Layers whose numbers are `left_out` are not hit, but still do to others what they did.

    `objects` has, for some leaves, the `labelled` of their prims.
    """

    def __init__(
        self, painter: Painter, rule: Rule, left_out: Collection[int] = (), objects: Mapping[int, int] = {}
    ) -> None:
        self._painter, self._builder, self._tree, self._rule = painter, painter.builder, painter.tree, rule
        self._prims = prims = copied(painter.content.prims)
        prims["number"][self._tree.leaves] = np.arange(1, len(self._tree.leaves) + 1)
        prims["labelled"][list(objects)] = list(objects.values())
        self._special = painter.special | (prims["mode"] >= WGSL.SOURCE_IN)
        self._hittable = prims["opacity"] > 0
        self._hittable[[self._tree.leaves[number - 1] for number in left_out]] = False
        self._tints = tints_of(self._tree) if rule.labels else {}
        if rule.labels:
            self._hittable[[at for at, owner in self._tints.items() if owner == ROOT]] = False
            self._special[[at for at, owner in self._tints.items() if owner != ROOT]] = True
        else:
            self._hittable[self._tree.having("pickable")], prims["opacity"] = False, 1
        prims["mode"] = WGSL.NORMAL

    def map(self, record: int, rect: Rect, group: int = ROOT) -> DisplayList:
        return self.listed(
            self._children(group, self._root(rect)), rect, record, self._painter.crosses(group)
        )

    def of_scene(self, rect: Rect) -> list[Draw]:
        return self._children(ROOT, self._root(rect))

    def listed(self, draws: Sequence[Draw], rect: Rect, record: int, by_depth: bool = False) -> DisplayList:
        flags = WGSL.BY_DEPTH * by_depth | WGSL.OPACITY_COUNTS * self._rule.labels
        return self._builder.hits(draws, rect, record, flags, self._rule.threshold)

    def alone(self, node: Node, rect: Rect) -> list[Draw]:
        """One layer's, as if it had no siblings, nor its groups any."""
        if node.parent == ROOT and not (self._special[node.at] or node.motion):
            prim = self._prims[node.at : node.at + 1]
            bounds = overlap(as_rect(prim["bounds"][0]), rect)
            return [Draw(prim, bounds)] if bounds and self._hittable[node.at] else []
        chain = (self._builder.node(self._tree.bases.get(each.at, each.at)) for each in (*node.groups, node))
        moving = [each for each in chain if each.motion]
        scope = self._root(wider := grown(rect, sum(map(parallax.margin_of, moving))))
        for each in (*node.groups, node):
            if each.at in self._tree.bases:
                base = self._builder.node(self._tree.bases[each.at])
                scope = self._on(base, self._entered(base, scope))
            if each is not node:
                scope = self._inside(each, self._entered(each, scope))
        draws = self._confined(node, self._own(node, self._entered(node, scope)))
        for each in reversed(moving):
            draws = self._seen(each, draws, rect if each is moving[0] else wider)
        return draws

    def _root(self, rect: Rect) -> Scope:
        return Scope(rect, lambda rect: [self._painter.background(rect)])

    def _children(self, group: int, scope: Scope) -> list[Draw]:
        """From far to near; or in list order if they cross."""
        painter = self._painter
        if painter.has_state(group):
            return self._tested(group, scope)
        layers = painter.children_in(group, scope.rect)
        can_hit = scope.opacity > 0 and (scope.pickable or self._rule.labels)
        layers = layers[self._special[layers] | (self._hittable[layers] & can_hit)]
        own = list[Draw]()

        def one(node: Node) -> list[Draw]:
            own.extend(draws := self._layer(node, group, scope))
            return draws

        in_turn = layers if painter.crosses(group) else painter.far_to_near(group, layers)
        draws = painter.runs(in_turn, self._prims, self._special, one)
        finished = set(own)
        return [
            draw if draw in finished else self._in_scope(draw, scope).cut_to(scope.rect) for draw in draws
        ]

    def _tested(self, group: int, scope: Scope) -> list[Draw]:
        layers, draws = self._painter.fragments_of(group, scope.rect), list[Draw]()
        gates = gates_of(self._builder, layers, scope.rect)
        for node, _ in layers:
            if not node.is_single:
                draws += self._layer(node, group, scope)
            elif gate := gates.get(node):
                own = self._layer(node, group, scope, bounded=True)
                if any("gate" in draw.links for draw in own):
                    own = [at_depth(node, draw) for draw in self._nested(node, own)]
                draws += (draw.but(gate=gate.texture, gate_bit=gate.bit) for draw in own)
        return draws

    def _layer(self, node: Node, group: int | None, scope: Scope, bounded: bool = False) -> list[Draw]:
        """What it wipes out, then its own hits and those of the layers clipped to it; all at its depth."""
        mode, erasers, scope = node.layer.blend, [], self._entered(node, scope)
        if mode != "normal" and group is not None:
            floor = scope.behind
            scope = scope._replace(
                behind=lambda rect: floor(rect) + self._painter.draws_of(group, rect, behind=node)
            )
        if mode in OPERATORS and node.has_graphic:
            if mode not in _NEVER_ERASE and (eraser := self._painter.as_one_draw(node, scope.rect, bounded)):
                erasers = [node.as_prim(eraser).but(set_flags=WGSL.UNBOUNDED, mode=eraser.prims["mode"])]
            scope = self._operated(node, scope)
        if node.motion:
            wider = scope._replace(rect=grown(scope.rect, parallax.margin_of(node)), matte=None)
            draws = [
                draw.within(scope.matte) for draw in self._seen(node, self._family(node, wider), scope.rect)
            ]
        else:
            draws = self._family(node, scope)
            if node.varies and (node.children or node.clipped or node.layer.warp):
                draws = self._nested(node, draws)
        return [at_depth(node, draw) for draw in erasers + draws]

    def _family(self, node: Node, scope: Scope) -> list[Draw]:
        if not node.clipped:
            return self._own(node, scope)
        on_base = self._on(node, scope)
        clipped = [draw for at in node.clipped for draw in self._layer(self._builder.node(at), None, on_base)]
        return self._own(node, scope) + self._confined(node, clipped)

    def _seen(self, node: Node, draws: list[Draw], rect: Rect) -> list[Draw]:
        """Through the camera that moves it pixel by pixel."""
        if not (len(draws) == 1 and parallax.follows_a_point(draws[0])):
            draws = self._nested(node, draws)
        return [moved for draw in draws if (moved := parallax.moved(node, draw, rect))]

    def _entered(self, node: Node, scope: Scope) -> Scope:
        layer = node.layer
        spares_parts = layer.outline or layer.knockout or layer.styles
        opacity = layer.opacity * (1 if spares_parts else layer.fill_opacity)
        return scope if opacity == 1 else scope._replace(opacity=scope.opacity * opacity)

    def _own(self, node: Node, scope: Scope) -> list[Draw]:
        if node.layer.layers is not None:
            return self._group(node, scope)
        if not self._can_hit(node, scope):
            return []
        graphics = self._painter.graphics
        graphic = graphics.with_outline(node, graphics.shaped(node, without=UNSEEN_BY_HITS))
        return self._numbered(node, graphic(scope.rect), scope)

    def _can_hit(self, leaf: Node, scope: Scope) -> bool:
        return (
            leaf.has_graphic
            and self._hittable[leaf.at]
            and scope.opacity > 0
            and (scope.pickable or self._rule.labels)
        )

    def _numbered(self, leaf: Node, draw: Draw | None, scope: Scope) -> list[Draw]:
        names = {name: self._prims[name][leaf.at] for name in ("number", "labelled")}
        return [self._in_scope(leaf.as_prim(draw).but(**names), scope)] if draw else []

    def _in_scope(self, draw: Draw, scope: Scope) -> Draw:
        return draw.faded(scope.opacity if self._rule.labels else 1).within(scope.matte)

    def _group(self, group: Node, scope: Scope) -> list[Draw]:
        inside, crosses = self._inside(group, scope), self._painter.crosses(group.at)
        if group.layer.is_displaced:
            # The mattes stay where they are while the children move under them.
            wider = inside._replace(rect=grown(scope.rect, margin_of(group)), matte=None)
            nested = self._nested(group, self._children(group.at, wider), crosses)
            draws = [
                moved.within(inside.matte) for draw in nested if (moved := pushed(group, draw, scope.rect))
            ]
        elif crosses:
            draws = self._nested(group, self._children(group.at, inside), by_depth=True)
        else:
            draws = self._children(group.at, inside)
            if self._tints and group.layer.label and not _erases(draws):
                # Its tints go underneath, so that they hide none of its parts.
                draws.sort(key=lambda draw: self._tinted(draw) != group.at)
            draws = draws if group.passes_through else self._confined(group, draws)
        if outline := group.layer.outline:
            return self._outline(group, outline, scope._replace(pickable=inside.pickable)) + draws
        return draws

    def _tinted(self, draw: Draw) -> int | None:
        number = draw.prims["number"].item(0)
        return self._tints.get(self._tree.leaves[number - 1]) if number else None

    def _outline(self, group: Node, given: Outline, scope: Scope) -> list[Draw]:
        """Each child is hit on the part of its group's outline that it would have by itself."""
        stroke, graphics, tree = Stroke(group, given), self._painter.graphics, self._tree
        scope = self._narrowed(
            scope, [stroke.around(graphics.shaped(group, without=UNSEEN_BY_HITS), scope.rect)]
        )
        leaves = [self._builder.node(at) for at in tree.inside(group.at) if at not in tree.children]
        return [
            draw
            for leaf in leaves
            if all(each.used.visible for each in (*leaf.groups, leaf)) and self._can_hit(leaf, scope)
            for draw in self._numbered(
                leaf, leaf.group([stroke.around(graphics.bare(leaf), scope.rect)]), scope
            )
        ]

    def _inside(self, group: Node, scope: Scope) -> Scope:
        scope = scope._replace(pickable=scope.pickable and group.layer.pickable)
        if not group.passes_through:
            scope = scope._replace(behind=lambda _: [])
        if not (group.layer.mask or group.layer.radius):
            return scope
        white = partial(group.edgeless, paint=WGSL.PAINT_SOLID, color=WHITE)
        cut = self._painter.graphics.shaped(group, white, without=("displace", "printed_on", *UNSEEN_BY_HITS))
        return self._narrowed(scope, [cut(scope.rect)])

    def _on(self, base: Node, scope: Scope) -> Scope:
        """For the layers clipped to a base."""
        coverage = self._painter.graphics.shaped(base, without=UNSEEN_BY_HITS)(scope.rect)
        return self._narrowed(scope, [coverage])._replace(
            behind=lambda rect: [self._builder.solid(rect, WHITE)]
        )

    def _operated(self, node: Node, scope: Scope) -> Scope:
        mode = node.layer.blend
        if mode in _NEVER_HIT:
            return scope._replace(opacity=0)
        if scope.opacity == 0 or mode not in _ONLY_ON_SOMETHING | _ONLY_ON_NOTHING:
            return scope
        there = node.group(scope.behind(scope.rect))
        if mode in _ONLY_ON_NOTHING:
            there = node.group(
                [self._builder.solid(scope.rect, WHITE), there and there.blended("destination-out")]
            )
        return self._narrowed(scope, [there])

    def _narrowed(self, scope: Scope, coverage: Sequence[Draw | None]) -> Scope:
        draws = [
            draw.within(scope.matte).cut_to(scope.rect)
            for draw in coverage
            if draw and overlap(draw.bounds, scope.rect)
        ]
        return scope._replace(matte=self._builder.offscreen(draws, 1)) if draws else scope._replace(opacity=0)

    def _confined(self, node: Node, draws: list[Draw]) -> list[Draw]:
        """Keeps operators from wiping out more than their siblings."""
        return self._nested(node, draws) if _erases(draws) else draws

    def _nested(self, node: Node, draws: list[Draw], by_depth: bool = False) -> list[Draw]:
        if not draws:
            return []
        rect = union(draw.bounds for draw in draws)
        hits = self._builder.offscreen_of(self.listed(draws, rect, WGSL.RECORD_HIT, by_depth))
        return [node.edgeless(rect, WGSL.PAINT_HITS, texture=hits)]


def _erases(draws: list[Draw]) -> bool:
    return any(draw.prims["mode"][0] != WGSL.NORMAL for draw in draws)


def hit_map(
    rule: Rule, record: int, painter: Painter, rect: Rect, left_out: Collection[int] = ()
) -> DisplayList:
    return Hits(painter, rule, left_out).map(record, rect)
