"""Ways to turn a stack of sprites into one thing that the next step can work on."""

from collections.abc import Sequence

from compositor.plan.canvas import WIDE, Item
from compositor.plan.compose import alone, compose
from compositor.plan.geometry import Rect, area_of, union
from compositor.plan.nodes import Node
from compositor.plan.sprite import Paint, Picture, Sprite, showing
from compositor.plan.stage import Stage
from compositor.plan.steps import Surface


def composed(stage: Stage, items: Sequence[Item], node: Node | None = None) -> list[Sprite]:
    """The items on a clear sheet of their own."""
    return (
        [showing(compose(stage, items, union(item.sprite.bounds for item in items)), node)] if items else []
    )


def flattened(stage: Stage, sprites: Sequence[Sprite], node: Node | None = None) -> list[Sprite]:
    return composed(stage, [Item(sprite) for sprite in sprites], node)


def merged(stage: Stage, sprites: list[Sprite], node: Node) -> list[Sprite]:
    """At most one sprite, which has the node's frame."""
    return sprites if len(sprites) == 1 and sprites[0].node is node else flattened(stage, sprites, node)


def faded(stage: Stage, sprites: list[Sprite], opacity: float) -> list[Sprite]:
    """As one picture, so that no sprite shows through another."""
    if opacity in (0, 1):
        return sprites if opacity else []
    return [sprite.faded(opacity) for sprite in (sprites if len(sprites) == 1 else flattened(stage, sprites))]


def surface_of(stage: Stage, sprites: Sequence[Sprite]) -> Surface | None:
    """In half floats, which can be filtered."""
    if not sprites:
        return None
    look = sprites[0].look
    if len(sprites) == 1 and sprites[0].opacity == 1 and look.ply == Paint.SURFACE:
        surface = look.inputs["paint"]
        assert isinstance(surface, Surface)
        return surface
    surface = compose(stage, [Item(sprite) for sprite in sprites], union(sprite.bounds for sprite in sprites))
    return alone(stage, showing(surface), surface.rect) if surface.format == WIDE else surface


def views_of(stage: Stage, picture: Picture, rects: Sequence[Rect]) -> list[Surface | None]:
    """A surface that is right within each rectangle. Those close together share one."""
    whole = union(rects)
    if area_of(whole) <= 2 * sum(map(area_of, rects)):
        return [surface_of(stage, picture(whole))] * len(rects)
    return [surface_of(stage, picture(rect)) for rect in rects]
