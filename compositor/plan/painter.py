"""Puts siblings in order and turns each into the items that paint it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile

from compositor.plan import content
from compositor.plan.blending import EXACTING, FADING, UNBOUNDED
from compositor.plan.canvas import Canvas, Item
from compositor.plan.compose import alone, compose
from compositor.plan.crossing import FIRST, LAST, Crossing, Key, clusters, cross
from compositor.plan.depth import at_depth, varies
from compositor.plan.effects.adjust import gain_of
from compositor.plan.geometry import Rect, union
from compositor.plan.listed import has_state, listed
from compositor.plan.nodes import Node
from compositor.plan.pictures import Pictures, is_decorated
from compositor.plan.sheets import faded, flattened, merged
from compositor.plan.sprite import CLEAR, Paint, Sprite, edgeless, premultiplied, showing
from compositor.plan.stage import Stage
from compositor.plan.steps import Surface
from compositor.scene.document import Order

# An adjustment that magnifies errors by more needs its backdrop in full precision.
_HARMLESS_GAIN = 3


def stacked(siblings: Sequence[Node]) -> list[Node]:
    """Those that take a place of their own."""
    return [node for node in siblings if node.layer.visible and node.base is None]


def far_to_near(nodes: list[Node]) -> list[Node]:
    return sorted(nodes, key=lambda node: node.layer.depth_range[1], reverse=True)


def is_static(nodes: list[Node], order: Order) -> bool:
    """Whether their order is the same at every pixel."""
    return not (cross(nodes) if order == "depth" else has_state(nodes))


def passes_through(node: Node) -> bool:
    """A group that is adjusted, or clipped to, needs a picture of its own after all."""
    if node.layer.blend != "pass-through":
        return False
    return not (node.layer.adjust or node.casters or any(each.layer.visible for each in node.clipped))


def has_picture(node: Node) -> bool:
    return not passes_through(node) and (node.image is not None or node.layer.kind != "adjust")


def is_sheet(node: Node) -> bool:
    """Whether it is one picture with one way to blend, which can then be sorted and tested at each pixel."""
    return has_picture(node) and not node.layer.knockout


class Painter:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.pictures = Pictures(stage, self._children, self._clipped)
        background = stage.tree.scene.background
        self.background = premultiplied(background) if background else CLEAR
        self._grounds: dict[Node, Surface] = {}

    def picture(self, rect: Rect) -> Surface:
        """The scene in straight sRGB, in eight bits."""
        tree = self.stage.tree
        return self.picture_of(self.stack(tree.roots, tree.scene.order, rect), rect)

    def picture_of(self, items: Sequence[Item], rect: Rect) -> Surface:
        return compose(self.stage, items, rect, self.background, final=True)

    def by_layer(self, rect: Rect) -> dict[Node, list[Item]] | None:
        """The items of `picture`, unless the layers take turns at each pixel."""
        nodes, order = stacked(self.stage.tree.roots), self.stage.tree.scene.order
        if not is_static(nodes, order):
            return None
        return {node: self.items(node, rect) for node in (far_to_near(nodes) if order == "depth" else nodes)}

    def stack(
        self, siblings: Sequence[Node], order: Order, rect: Rect, behind: Node | None = None
    ) -> list[Item]:
        """From far to near: all of them, or only what lies `behind` one."""
        nodes = stacked(siblings)
        if order == "depth" and cross(nodes):
            return self._crossing(nodes, rect, behind)
        nodes = list(
            takewhile(lambda node: node is not behind, far_to_near(nodes) if order == "depth" else nodes)
        )
        if has_state(nodes):
            return [listed([(node, self.at_depth(node, rect, bounded=True)) for node in nodes], rect)]
        return [item for node in nodes for item in self.items(node, rect)]

    def items(self, node: Node, rect: Rect) -> list[Item]:
        layer = node.layer
        if layer.opacity == 0 and layer.blend not in UNBOUNDED:
            return []
        if not has_picture(node):
            return (
                self._through(node, rect) if node.layer.layers is not None else self._adjustment(node, rect)
            )
        if layer.knockout:
            return self._knockout(node, rect) + (self.single(node, rect) if is_decorated(node) else [])
        if layer.blend != "normal":
            return self.single(node, rect)
        return [
            Item(sprite) for sprite in faded(self.stage, self.pictures.finished(node, rect), layer.opacity)
        ]

    def single(self, node: Node, rect: Rect, bounded: bool = False) -> list[Item]:
        """A layer that has a picture as at most one item, whose sprite has its frame and no mesh."""
        mode = "normal" if node.layer.blend == "pass-through" else node.layer.blend
        sprites = self.pictures.finished(node, rect)
        sprites = (flattened if node.layer.warp else merged)(self.stage, sprites, node)
        if mode in UNBOUNDED and not bounded:
            sprites = [sprite.but(bounds=rect, pixel=None) for sprite in sprites] or [
                edgeless(Paint.SOLID, rect, node)
            ]
        if mode in FADING and node.layer.fill_opacity < 1 and not is_decorated(node):
            fill = {"fill": (node.layer.fill_opacity,)}
            sprites = [sprite.but(look=sprite.look.plus(params=fill, FILLED=True)) for sprite in sprites]
        return [Item(sprite.faded(node.layer.opacity), mode) for sprite in sprites]

    def at_depth(self, node: Node, rect: Rect, bounded: bool = False) -> list[Item]:
        if not is_sheet(node):
            return self.items(node, rect)
        return [
            Item(at_depth(self.stage, node, item.sprite), item.mode)
            for item in self.single(node, rect, bounded)
        ]

    def _children(self, group: Node, rect: Rect) -> list[Item]:
        return self.stack(group.children, group.layer.order, rect)

    def _clipped(self, base: Node, rect: Rect) -> list[Item]:
        return [
            replace(item, atop=True)
            for node in base.clipped
            if node.layer.visible
            for item in self.items(node, rect)
        ]

    def _adjustment(self, node: Node, rect: Rect) -> list[Item]:
        if not node.layer.adjust:
            return []
        exacting = gain_of(node.layer.adjust) > _HARMLESS_GAIN
        sprites = self.pictures.shaped(node, partial(content.backdrop, node))(rect)
        return [
            Item(sprite.faded(node.layer.opacity), node.layer.blend, True, exacting=exacting)
            for sprite in sprites
        ]

    def _through(self, group: Node, rect: Rect) -> list[Item]:
        layer, items = group.layer, self._children(group, rect)
        if not items or (layer.opacity == 1 and not (layer.mask or layer.radius or group.is_ground)):
            return items
        where = edgeless(Paint.SOLID, union(item.sprite.bounds for item in items))
        exacting = any(item.exacting or item.mode in EXACTING for item in items)
        return [Item(where, "pass-through", paint=partial(self._mix, group, items, where), exacting=exacting)]

    def _mix(self, group: Node, items: list[Item], where: Sprite, canvas: Canvas) -> None:
        """Paints the items on a copy of the backdrop, and fades from the backdrop to that."""
        before = self._grounds[group] = canvas.snapshot(where.bounds)
        after = compose(self.stage, [Item(showing(before)), *items], where.bounds)
        for sprite in self.pictures.shaped(group, lambda _: [showing(after, group)])(where.bounds):
            canvas.paint(Item(sprite.faded(group.layer.opacity), "pass-through"))

    def _knockout(self, node: Node, rect: Rect) -> list[Item]:
        """A decorated layer only cuts its hole here, and is then painted as any other."""
        layer, fill = node.layer, 0 if is_decorated(node) else node.layer.fill_opacity
        mode = layer.blend if fill else "normal"
        items = []
        for sprite in flattened(self.stage, self.pictures.bare(node)(rect)):
            look = sprite.look.plus(params={"fill": (fill,)}, KNOCKOUT=True, FILLED=mode in FADING)
            hole = Item(sprite.but(look=look, opacity=layer.opacity), mode)
            items.append(Item(sprite, mode, paint=partial(self._knock_out, node.ground, hole)))
        return items

    def _knock_out(self, group: Node | None, hole: Item, canvas: Canvas) -> None:
        sprite, bounds = hole.sprite, hole.sprite.bounds
        ground = edgeless(Paint.SOLID, bounds, color=CLEAR if group else self.background)
        if group in self._grounds:
            ground = showing(self._grounds[group]).but(bounds=bounds)
        sprite = sprite.but(look=sprite.look.plus({"ground": alone(self.stage, ground, bounds)}))
        canvas.paint(Item(sprite, hole.mode))

    def _crossing(self, nodes: list[Node], rect: Rect, behind: Node | None) -> list[Item]:
        items: list[Item] = []
        for cluster in clusters(nodes):
            if cross(cluster):
                items += self._interleaved(cluster, rect, behind)
            else:
                items += self.stack(cluster, "listed", rect, behind)
            if behind in cluster:
                break
        return items

    def _interleaved(self, cluster: list[Node], rect: Rect, behind: Node | None) -> list[Item]:
        """A layer that is no sheet needs all behind it blended, so the crossing stops for it."""
        sheets: list[Item] = []
        stops: list[tuple[Key, Node]] = []
        limit = None
        for node in cluster:
            if not is_sheet(node) or (node is behind and not varies(node)):
                stops.append((Key(node.layer.depth_range[0], len(sheets)), node))
            elif node is behind:
                limit = len(sheets)
                sheets.append(Item(at_depth(self.stage, node, edgeless(Paint.SOLID, rect, node))))
            else:
                sheets += self.at_depth(node, rect)
        crossing = Crossing(self.stage, sheets, limit) if sheets else None
        items, start = [], FIRST
        for key, node in sorted(stops, key=lambda stop: -stop[0].depth):
            items += [crossing.between(start, key)] if crossing else []
            if node is behind:
                return items
            items, start = items + self.items(node, rect), key
        return items + ([crossing.between(start, LAST)] if crossing else [])
