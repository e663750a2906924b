"""Shadows and reflections: a layer's picture moved, and laid somewhere else."""

from collections.abc import Sequence
from math import radians, tan

from compositor.plan.effects.blur import blur, needed_for, sigma_of
from compositor.plan.geometry import Matrix, Rect, bounds_of, grown, inverse, moved, product, reach
from compositor.plan.nodes import Node
from compositor.plan.sheets import surface_of
from compositor.plan.sprite import Picture, Sprite, moving
from compositor.plan.stage import Stage
from compositor.plan.steps import Surface
from compositor.scene.effects import Shadow

_FLAT = 1e-6


def lit_part(stage: Stage, node: Node, shadow: Shadow, rect: Rect) -> Rect:
    """The part of the layer whose shadow can reach a rectangle."""
    sigma = sigma_of(stage, node, shadow.blur, "shadow.blur")
    return grown(reach(inverse(_fall(node, shadow)), needed_for(rect, sigma)), 1)


def shadow_of(stage: Stage, node: Node, shadow: Shadow, picture: Surface | None, rect: Rect) -> list[Sprite]:
    sigma, fall = sigma_of(stage, node, shadow.blur, "shadow.blur"), _fall(node, shadow)
    if picture and shadow.blur and (shadow.skew or shadow.squash != 1):
        # A blur can come before a mere move, but not before a lean.
        picture, fall = (
            surface_of(stage, moving(picture, fall, needed_for(rect, sigma))),
            (1, 0, 0, 0, 1, 0, 0, 0, 1),
        )
    if picture is None:
        return []
    if shadow.blur:
        picture, magnified = blur(stage, picture, sigma, grown(reach(inverse(fall), rect), 1))
        fall = product(fall, magnified)
    return [sprite.tinted(shadow.color) for sprite in moving(picture, fall, rect)]


def shadows_of(
    stage: Stage, node: Node, shadows: Sequence[Shadow], views: Sequence[Surface | None], rect: Rect
) -> list[Sprite]:
    """The first is on top."""
    pairs = reversed(list(zip(shadows, views, strict=True)))
    return [sprite for shadow, view in pairs for sprite in shadow_of(stage, node, shadow, view, rect)]


def reflection_of(stage: Stage, node: Node, picture: Picture, rect: Rect) -> list[Sprite]:
    reflection = node.layer.reflection
    assert reflection
    _, top, _, foot = bounds_of(moved(node.matrix))
    start = foot + reflection.gap * node.zoom[1]
    mirror: Matrix = 1, 0, 0, 0, -1, foot + start, 0, 0, 1
    if (surface := surface_of(stage, picture(grown(reach(mirror, rect), 1)))) is None:
        return []
    slope = -reflection.fade / max(foot - top, _FLAT)
    return [
        sprite.but(
            look=sprite.look.plus(params={"fade": (slope, 1 - slope * start)}, FADED=True),
            opacity=reflection.opacity,
        )
        for sprite in moving(surface, mirror, rect)
    ]


def _fall(node: Node, shadow: Shadow) -> Matrix:
    """From the layer to its shadow."""
    foot = bounds_of(moved(node.matrix))[3]
    lean, squash = tan(radians(shadow.skew)), shadow.squash if abs(shadow.squash) > _FLAT else _FLAT
    x, y = shadow.x * node.zoom[0] + lean * foot, shadow.y * node.zoom[1] + foot * (1 - squash)
    return 1, -lean, x, 0, squash, y, 0, 0, 1
