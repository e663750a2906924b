"""Each layer style as paint on the outside of the layer's shape, on the inside, or on both."""

from functools import singledispatch
from math import ceil, cos, radians, sin
from typing import NamedTuple

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.render.display_list import paints
from compositor.render.display_list.builder import OFFSCREEN_WORK, Node
from compositor.render.display_list.draws import WHITE, Draw, premultiplied
from compositor.render.display_list.lists import Filter, Offscreen, filtered, table_of
from compositor.render.effects.outline import Contour, Stroke
from compositor.render.layout.geometry import Floats, Point, moved
from compositor.scene import styles
from compositor.scene.adjust import Curve
from compositor.scene.paint import Paint
from compositor.util.rects import Rect, area_of, grown, overlap
from compositor.util.spline import spline

_VALUES = np.linspace(0, 1, int(WGSL.TINTS) + 1)
_GLOW_FADE = 1 / 32
"""A glow with a gradient fades out over this much of its end."""


class Shape(NamedTuple):
    """A layer's alpha, and the part of the output that its styles are wanted in."""

    node: Node
    alpha: Offscreen
    rect: Rect

    @property
    def inside(self) -> Rect | None:
        return overlap(self.alpha.rect, self.rect)


class Sides(NamedTuple):
    outside: list[Draw | None]
    inside: list[Draw | None]


def margin_of(node: Node, effect: styles.Effect) -> float:
    """How far it reads, and spreads."""
    if isinstance(effect, styles.Overlay):
        return 0
    if isinstance(effect, styles.Stroke):
        return Stroke(node, effect).margin
    size = _pixels(node, effect.size) + _pixels(node, getattr(effect, "soften", 0))
    return Contour(size).margin + size + max(map(abs, _offset(node, effect))) + 4


def work_of(node: Node, effect: styles.Effect) -> float:
    return 12 + _pixels(node, getattr(effect, "size", 0)) / 4


@singledispatch
def sides_of(effect: styles.Effect, shape: Shape) -> Sides:
    raise NotImplementedError


@sides_of.register
def _overlay(effect: styles.Overlay, shape: Shape) -> Sides:
    return Sides([], [_blended(_painted(effect.color, shape, shape.inside), effect)])


@sides_of.register
def _stroke(effect: styles.Stroke, shape: Shape) -> Sides:
    stroke = Stroke(shape.node, effect)
    reaches = (stroke.outward, 0, True), (0, stroke.inward, True)
    outer, inner = stroke.mattes(shape.alpha, shape.rect, *reaches, endless=True)

    def band(matte: Offscreen | None) -> Draw | None:
        paint = _painted(effect.color, shape, matte.rect) if matte else None
        return _blended(paint and paint.within(matte), effect)

    hole = None
    if effect.knockout and inner:
        hole = (
            shape.node.builder.solid(inner.rect, WHITE)
            .but(set_flags=WGSL.KNOCKOUT, fill=0, ground=shape.alpha)
            .within(inner)
        )
    return Sides([band(outer)], [hole, band(inner)])


@sides_of.register
def _shadow(effect: styles.InnerShadow, shape: Shape) -> Sides:
    is_outer, offset = isinstance(effect, styles.DropShadow), _offset(shape.node, effect)
    field = _soft(effect, shape, is_outer, offset)
    colors = _contoured(_VALUES if is_outer else 1 - _VALUES, effect.contour)[:, None] * premultiplied(
        effect.color
    )
    draw = _blended(_tinted(field, colors, shape, is_outer, offset), effect)
    return Sides([draw], [draw] * getattr(effect, "through", False)) if is_outer else Sides([], [draw])


@sides_of.register
def _glow(effect: styles.OuterGlow, shape: Shape) -> Sides:
    is_outer = not isinstance(effect, styles.InnerGlow)
    strength = np.minimum((_VALUES if is_outer else 1 - _VALUES) / effect.range, 1)
    strength = _contoured(
        1 - strength if getattr(effect, "source", "") == "center" else strength, effect.contour
    )
    if isinstance(effect.color, str):
        colors = strength[:, None] * premultiplied(effect.color)
    else:
        places, stops = zip(*effect.color.placed_stops, strict=True)
        channels = np.transpose(list(map(premultiplied, stops)))
        colors = np.column_stack([np.interp(1 - strength, places, each) for each in channels])
        colors *= np.minimum(strength / _GLOW_FADE, 1)[:, None]
    draw = _blended(
        _tinted(_soft(effect, shape, is_outer, (0, 0), effect.precise), colors, shape, is_outer), effect
    )
    return Sides([draw], []) if is_outer else Sides([], [draw])


@sides_of.register
def _satin(effect: styles.Satin, shape: Shape) -> Sides:
    x, y = offset = _offset(shape.node, effect)
    field = _tent(shape.alpha, _pixels(shape.node, effect.size), grown(shape.rect, abs(x) + 1, abs(y) + 1))
    strength = _contoured(_VALUES, effect.contour)
    colors = (1 - strength if effect.invert else strength)[:, None] * premultiplied(effect.color)
    return Sides([], [_blended(_tinted(field, colors, shape, False, offset, mirrored=True), effect)])


@sides_of.register
def _bevel(effect: styles.Bevel, shape: Shape) -> Sides:
    size, soften = (_pixels(shape.node, each) for each in (effect.size, effect.soften))
    wanted = grown(shape.rect, 2)
    around = grown(wanted, soften)
    height = _sloped(shape, 0, size, around) if effect.chisel else _tent(shape.alpha, size, around)
    height = _tent(height, soften, wanted)
    angle, altitude = radians(effect.angle), radians(effect.altitude)
    lamp = sin(angle) * cos(altitude), -cos(angle) * cos(altitude), (flat := sin(altitude)), 0
    # A chiselled slope rises by half between its foot and the contour, where a rounded one is twice as steep.
    heights = _contoured(np.linspace(0, 1, 256), effect.contour) * effect.depth * size * (1 + effect.chisel)
    lit = 2 * _VALUES - 1
    if effect.gloss:
        light = _contoured(flat + lit * np.where(lit > 0, 1 - flat, flat), effect.gloss) - flat
        lit = light / np.maximum(np.where(light > 0, 1 - flat, flat), 1e-3)

    def side(is_outer: bool) -> list[Draw | None]:
        if not (rect := overlap(grown(height.rect, 1), grown(shape.rect, 1))):
            return []
        table = table_of(np.outer(heights, (-1 if is_outer and effect.style == "pillow" else 1, 0, 0, 0)))
        relief = filtered([height], [Filter("relief", rect, 1, lamp, table)])
        tones = (lit, effect.highlight, effect.highlight_blend), (-lit, effect.shadow, effect.shadow_blend)
        draws = list[Draw | None]()
        for share, color, mode in tones:
            colors = np.outer(share.clip(0, 1), premultiplied(color))
            draw = _tinted(relief, colors, shape, is_outer, least=-1)
            draws.append(draw and _in_mode(draw, mode))
        return draws

    return Sides(
        side(True) if effect.style != "inner" else [], side(False) if effect.style != "outer" else []
    )


def _pixels(node: Node, length: float) -> float:
    return node.length_px(length, "styles")


def _offset(node: Node, effect: styles.Effect) -> Point:
    return getattr(effect, "x", 0) * node.zoom[0], getattr(effect, "y", 0) * node.zoom[1]


def _contoured(values: Floats, contour: Curve | None) -> Floats:
    return values if contour is None else spline(contour, 255 * values).clip(0, 255) / 255


def _blended(draw: Draw | None, effect: styles.Blended) -> Draw | None:
    return draw and _in_mode(draw.faded(effect.opacity), effect.blend)


def _in_mode(draw: Draw, mode: str) -> Draw:
    return draw if mode == "normal" else draw.but(set_flags=WGSL.FILL_BY_ALPHA).blended(mode)


def _painted(paint: Paint, shape: Shape, rect: Rect | None) -> Draw | None:
    """It lies upright, over the rectangle that holds the layer's content."""
    node, (xs, ys) = shape.node, moved(shape.node.quad)[:2]
    (left, top), size = (xs.min(), ys.min()), np.maximum([np.ptp(xs), np.ptp(ys)], 1e-6)
    quad = {"to_u": (1 / size[0], 0, -left / size[0]), "to_v": (0, 1 / size[1], -top / size[1])}
    return rect and paints.filled(node.builder.solid(rect, WHITE, **quad), paint, node, size / node.zoom)


def _soft(
    effect: styles.Soft, shape: Shape, is_outer: bool, offset: Point, precise: bool = False
) -> Offscreen:
    """The shape, grown or shrunk by the spread and then softened by the rest of the size."""
    size = _pixels(shape.node, effect.size)
    spread, rest = size * effect.spread * (1 if is_outer else -1), size * (1 - effect.spread)
    wanted = grown(shape.rect, abs(offset[0]) + 1, abs(offset[1]) + 1)
    if precise:
        return _sloped(shape, spread, rest, wanted)
    return _tent(_sloped(shape, spread, 0, grown(wanted, rest)) if spread else shape.alpha, rest, wanted)


def _sloped(shape: Shape, middle: float, reach: float, wanted: Rect) -> Offscreen:
    """It falls in a straight line from 1 to 0, within `reach` of the contour moved out by `middle`."""
    whole = grown(shape.alpha.rect, max(middle + reach, 0) + 2)
    if not (rect := overlap(whole, wanted)):
        return shape.alpha
    field = Contour(abs(middle) + reach).offsets(shape.alpha, whole, rect)
    return filtered([field, shape.alpha], [Filter("slope", rect, 1, (middle, 1 / max(2 * reach, 1), 0, 0))])


def _tent(source: Offscreen, size: float, wanted: Rect) -> Offscreen:
    if size <= 1 or not (rect := overlap(grown(source.rect, size), wanted)):
        return source
    left, top, right, bottom = rect
    across = left, max(top - ceil(size), source.rect[1]), right, min(bottom + ceil(size), source.rect[3])
    passes = [Filter("tent", across, 1, (1, 0, size, 0)), Filter("tent", rect, 1, (0, 1, size, 0))]
    return filtered([source], passes)


def _tinted(
    field: Offscreen,
    colors: Floats,
    shape: Shape,
    is_outer: bool,
    offset: Point = (0, 0),
    mirrored: bool = False,
    least: float = 0,
) -> Draw | None:
    """`colors` are those of the field's values from `least` to 1. Outside the shape, a field of 0 is always clear."""
    (left, top, right, bottom), (x, y), node = field.rect, map(round, offset), shape.node
    moved = grown((left + x, top + y, right + x, bottom + y), 1)
    rect = overlap(moved, shape.rect) if is_outer else shape.inside
    if rect is None:
        return None
    colors[len(colors) // 2 if least else 0] *= not is_outer
    node.builder.spend(OFFSCREEN_WORK + area_of(rect))
    tinted = filtered([field], [Filter("tint", rect, 4, (*offset, mirrored, least), table_of(colors))])
    return (draw := node.showing(tinted, rect)) and draw.but(set_flags=WGSL.TO_LINEAR * node.builder.linear)
