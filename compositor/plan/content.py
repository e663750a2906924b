"""An image, a text or a fill as a sprite, before any effect."""

from itertools import pairwise
from math import sqrt

import numpy as np

from compositor.plan.footprint import Footprint, footprint_of
from compositor.plan.geometry import HAIR, Point, Rect, Span, turn
from compositor.plan.nodes import Node
from compositor.plan.sprite import WHITE, Paint, Sprite, edgeless, plain, premultiplied
from compositor.plan.stage import Stage
from compositor.plan.textures import image_texture, text_texture
from compositor.scene.paint import Gradient
from compositor.scene.values import parse_color


def content(stage: Stage, node: Node, rect: Rect) -> list[Sprite]:
    if (footprint := footprint_of(node, rect)) is None or (node.text and not node.text.glyphs):
        return []
    fill = node.layer.fill
    if fill is not None:
        return [_fill(footprint, fill)]
    bitmap, to_texel = texture = (image_texture if node.image else text_texture)(stage, footprint, rect)
    sprite = _sprite(footprint, _filter(footprint, to_texel))
    sprite.bitmap, sprite.to_texel, sprite.cutters = bitmap, to_texel, (texture,)
    return [sprite]


def shape(node: Node, rect: Rect) -> list[Sprite]:
    """A fill as if it were white."""
    return [_fill(footprint, "white")] if (footprint := footprint_of(node, rect)) else []


def backdrop(node: Node, rect: Rect) -> list[Sprite]:
    """What an adjustment layer starts from. With no size it has no edges."""
    layer = node.layer
    if not (layer.width or layer.height or layer.corners):
        return [edgeless(Paint.BACKDROP, rect, node)]
    return [_sprite(footprint, Paint.BACKDROP)] if (footprint := footprint_of(node, rect)) else []


def is_opaque_fill(fill: str | Gradient) -> bool:
    colors = [fill] if isinstance(fill, str) else [color for _, color in fill.placed_stops]
    return all(parse_color(color)[3] == 1 for color in colors)


def rounded_by(sprite: Sprite, radii: Point) -> Sprite:
    """Elliptic corners, with radii as fractions of the box."""
    assert sprite.node
    to_box, pixel = sprite.node.to_box, sprite.pixel or (0, 0)
    # The middle of each arc is this far in.
    (left, right), (top, bottom) = (
        sorted((edge - to_box[2 + axis]) / to_box[axis] for edge in (inset, 1 - inset))
        for axis, inset in enumerate(radius * (1 - sqrt(0.5)) for radius in radii)
    )
    look = sprite.look.plus(params={"radius": radii, "to_box": to_box}, work=0.3, ROUNDED=True)
    return sprite.but(look=look, inner=(left + pixel[0], top + pixel[1], right - pixel[0], bottom - pixel[1]))


def _sprite(footprint: Footprint, paint: Paint) -> Sprite:
    node, bounds, _, pixel, soft, projective, _, mesh = footprint
    return Sprite(
        plain(paint, projective), node.frame, bounds, node, pixel, soft, True, color=WHITE, mesh=mesh
    )


def _filter(footprint: Footprint, to_texel: Span) -> Paint:
    if footprint.node.layer.sampling == "nearest":
        return Paint.NEAREST
    if footprint.soft or footprint.node.layer.displace:
        return Paint.FOOTPRINT if footprint.uneven else Paint.BILINEAR
    misfit = (
        to_texel[0] - footprint.length[0],
        to_texel[1] - footprint.length[1],
        to_texel[2] % 1,
        to_texel[3] % 1,
    )
    return Paint.NEAREST if max(map(abs, misfit)) < HAIR else Paint.BILINEAR


def _fill(footprint: Footprint, fill: str | Gradient) -> Sprite:
    node = footprint.node
    sprite = _sprite(footprint, Paint.SOLID)
    sprite.solid = is_opaque_fill(fill)
    if isinstance(fill, str):
        sprite.color = premultiplied(fill)
    else:
        sprite = _gradient(sprite, fill, node.box[:2])
    if isinstance(points := node.layer.shape, list):
        corners = np.divide(points, node.box[:2])
        edges = np.hstack([corners, np.roll(corners, -1, 0)])
        look = sprite.look.plus(params={"points": edges}, work=len(edges) / 2, POLYGON=True)
        return sprite.but(look=look, solid=False)
    return rounded_by(sprite, (0.5, 0.5)) if points == "ellipse" else sprite


def _gradient(sprite: Sprite, gradient: Gradient, size: Point) -> Sprite:
    center, radius = np.array(gradient.center), gradient.radius
    if gradient.type == "radial":
        radii = np.maximum(center, 1 - center) * sqrt(2) if radius is None else np.broadcast_to(radius, 2)
        paint, along = Paint.RADIAL_GRADIENT, [*1 / radii, *-center / radii]
    else:
        cos, sin = turn(gradient.angle)
        towards = np.array([sin, -cos]) * size
        slope = towards / (2 * (abs(towards) * (0.5 if radius is None else radius)).sum())
        paint, along = Paint.LINEAR_GRADIENT, [*slope, 0.5 - slope @ center]
    stops = [(position, premultiplied(color)) for position, color in gradient.placed_stops]
    ramps = [
        ((start, 1 / max(end - start, 1e-6), 0, 0), color) for (start, _), (end, color) in pairwise(stops)
    ]
    look = sprite.look.plus(params={"gradient": along, "extra": ramps[0][0]}, PAINT=paint)
    if more := ramps[1:]:
        look = look.plus(params={"stops": np.reshape(more, (-1, 4))}, work=len(more), MORE_STOPS=True)
    return sprite.but(look=look, color=stops[0][1], to_texel=stops[1][1])
