"""One layer's picture: its content, then each effect in turn."""

from collections.abc import Callable
from functools import partial
from math import prod

from compositor.plan import content
from compositor.plan.canvas import Item
from compositor.plan.effects.adjust import adjusted
from compositor.plan.effects.blur import blurred
from compositor.plan.effects.casting import lit_part, reflection_of, shadows_of
from compositor.plan.effects.cutting import masked, rounded
from compositor.plan.effects.displace import displaced
from compositor.plan.effects.outline import framed, outlined
from compositor.plan.effects.shades import kept_shadow
from compositor.plan.geometry import Rect, area_of, overlap, union
from compositor.plan.nodes import Node
from compositor.plan.sheets import composed, faded, flattened, merged, surface_of, views_of
from compositor.plan.sprite import Paint, Picture, Sprite, edgeless
from compositor.plan.stage import SPRITE_WORK, Stage
from compositor.scene.effects import Shadow

Step = Callable[[Stage, Node, Picture, Rect], list[Sprite]]

# The effects that need only the layer itself, in order, each under the field that asks for it.
STEPS: dict[str, Step] = {
    "displace": displaced,
    "adjust": adjusted,
    "radius": rounded,
    "blur": blurred,
    "mask": masked,
}
_EFFECTS = frozenset({*STEPS, "outline", "shadow", "fill_opacity", "layers"})


def has_effects(node: Node) -> bool:
    return bool(node.clipped or node.casters) or not _EFFECTS.isdisjoint(node.layer.__pydantic_fields_set__)


def is_decorated(node: Node) -> bool:
    """Whether it has parts that fill opacity spares."""
    return bool(node.layer.outline) or any(not shadow.onto for shadow in node.layer.shadows)


class Pictures:
    """`children` and `clipped` give the items that are inside a layer, and those on top of it."""

    def __init__(
        self,
        stage: Stage,
        children: Callable[[Node, Rect], list[Item]],
        clipped: Callable[[Node, Rect], list[Item]],
    ) -> None:
        self._stage, self._children, self._clipped = stage, children, clipped
        self._casting: set[Node] = set()

    def shaped(self, node: Node, picture: Picture | None = None, without: tuple[str, ...] = ()) -> Picture:
        """Through its own steps, from its content unless another picture is given."""
        picture = picture or partial(self._content, node)
        for field, step in STEPS.items():
            if getattr(node.layer, field) and field not in without:
                picture = partial(step, self._stage, node, picture)
        return picture

    def with_outline(self, node: Node, picture: Picture, fill: float = 1) -> Picture:
        layer, shape = node.layer, picture

        def inside(rect: Rect) -> list[Sprite]:
            return faded(self._stage, picture(rect), fill)

        if layer.outline is None:
            return inside
        if fill == 1 and (layer.fill is None or content.is_opaque_fill(layer.fill)):
            return partial(outlined, self._stage, node, picture)
        if layer.fill is not None:
            shape = self.shaped(node, partial(content.shape, node), without=("adjust", "blur"))
        return partial(framed, self._stage, node, shape, inside)

    def bare(self, node: Node, fill: float = 1) -> Picture:
        """At full fill, what casts its shadows and its reflection."""
        picture = self.shaped(node)
        if node.clipped:
            picture = partial(self._with_clipped, node, picture)
        return self.with_outline(node, picture, fill)

    def finished(self, node: Node, rect: Rect) -> list[Sprite]:
        """All but its opacity and its blend mode."""
        if not has_effects(node):
            return content.content(self._stage, node, rect)
        self._stage.spend(SPRITE_WORK)
        picture, under = self.bare(node), list[Sprite]()
        if shadows := [shadow for shadow in node.layer.shadows if not shadow.onto]:
            under, picture = self._shadows(node, shadows, picture, rect)
        fill = node.layer.fill_opacity
        body = (picture if fill == 1 else self.bare(node, fill))(rect)
        body += self._received(node, body) if node.casters and body else []
        if fill == 1 or not under:
            return under + body
        # No shadow shows through what the fill has faded.
        holes = [Item(sprite, "destination-out") for sprite in picture(rect)]
        in_holes = [Item(sprite, "lighter") for sprite in merged(self._stage, body, node)]
        return composed(self._stage, [*map(Item, under), *holes, *in_holes], node)

    def _shadows(
        self, node: Node, shadows: list[Shadow], picture: Picture, rect: Rect
    ) -> tuple[list[Sprite], Picture]:
        """From the last to the first; and the picture, which may have been drawn on the way."""
        kept = [kept_shadow(self._stage, node, shadow, self._shape_on, rect) for shadow in reversed(shadows)]
        if None not in kept:
            return [sprite for sprites in kept for sprite in sprites or ()], picture
        parts = [lit_part(self._stage, node, shadow, rect) for shadow in shadows]
        if node.children and area_of(union([rect, *parts])) <= 2 * sum(map(area_of, [rect, *parts])):
            # Planned once, or groups within groups would double the work at each level.
            picture = partial(_part_of, flattened(self._stage, picture(union([rect, *parts]))))
        return shadows_of(self._stage, node, shadows, views_of(self._stage, picture, parts), rect), picture

    def _shape_on(self, stage: Stage, leaf: Node) -> Picture:
        return Pictures(stage, self._children, self._clipped).shaped(leaf, without=("adjust",))

    def _content(self, node: Node, rect: Rect) -> list[Sprite]:
        if node.layer.layers is None:
            return content.content(self._stage, node, rect)
        items = self._children(node, rect)
        if all(item.is_plain for item in items):
            return [item.sprite for item in items]
        return composed(self._stage, items, node)

    def _with_clipped(self, node: Node, below: Picture, rect: Rect) -> list[Sprite]:
        if not (base := below(rect)):
            return []
        on_top = self._clipped(node, union(sprite.bounds for sprite in base))
        if not on_top:
            return base
        if any(item.paint for item in on_top):
            # These cannot blend atop, so they get the base made opaque, and its alpha is put back after them.
            (whole,) = base = flattened(self._stage, base)
            on_top = [
                Item(edgeless(Paint.BACKDROP, whole.bounds), "copy"),
                *on_top,
                Item(whole, "destination-in"),
            ]
        return composed(self._stage, [*map(Item, base), *on_top], node)

    def _received(self, receiver: Node, body: list[Sprite]) -> list[Sprite]:
        rect = union(sprite.bounds for sprite in body)
        casts = [sprite for caster in receiver.casters for sprite in self._cast(caster, receiver, rect)]
        matte = surface_of(self._stage, body) if casts else None
        return [sprite.within(matte) for sprite in casts]

    def _cast(self, node: Node, receiver: Node, rect: Rect) -> list[Sprite]:
        chain, name = [*node.groups, node], receiver.layer.name
        # Two groups can each hold a receiver of the other's shadow.
        if node in self._casting or not all(each.layer.visible for each in chain):
            return []
        self._casting.add(node)
        try:
            picture, sprites = self.bare(node), []
            if node.layer.reflection and node.layer.reflection.onto == name:
                sprites += reflection_of(self._stage, node, picture, rect)
            if shadows := [shadow for shadow in node.layer.shadows if name in shadow.receivers]:
                sprites += self._shadows(node, shadows, picture, rect)[0]
        finally:
            self._casting.remove(node)
        shared = receiver.groups
        return [
            sprite.faded(prod(each.layer.opacity for each in chain if each not in shared))
            for sprite in sprites
        ]


def _part_of(sprites: list[Sprite], rect: Rect) -> list[Sprite]:
    return [sprite.but(bounds=bounds) for sprite in sprites if (bounds := overlap(sprite.bounds, rect))]
