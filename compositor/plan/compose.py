"""Paints items onto a new surface: opaque quads from near to far, then the rest from far to near.

The first pass writes each item's rank as depth, so no hidden pixel is shaded in either. That holds under every
blend mode, since whatever is behind an opaque pixel has no bearing on it.

The surface is the cheapest that keeps a pixel within two levels. Eight bits allow one translucent layer, and
half floats a dozen. Past that the sum is kept in f32, and runs of layers are gathered on a half-float veil.
"""

from collections.abc import Sequence
from itertools import groupby

from compositor.assets.cells import ALL_OPAQUE
from compositor.plan.blending import EXACTING, OVER, THINNING
from compositor.plan.canvas import WIDE, Canvas, Item
from compositor.plan.draws import draws_of
from compositor.plan.geometry import Rect, contains, union
from compositor.plan.occlusion import occlusion_of
from compositor.plan.quads import Cut, cut
from compositor.plan.shapes import Shapes, shapes_of
from compositor.plan.sprite import CLEAR, Look, Paint, Sprite, edgeless, plain, showing
from compositor.plan.stage import Stage
from compositor.plan.steps import Copy, Format, Program, Surface, Tests
from compositor.scene.values import Rgba

# A software adapter truncates to half precision, which loses an eighth of a level each time.
MOST_ROUNDINGS = 12
_RANKS_IN_16_BITS = 30_000
_OPAQUE = Look({"OPAQUE": True})


def compose(
    stage: Stage, items: Sequence[Item], rect: Rect, background: Rgba = CLEAR, final: bool = False
) -> Surface:
    """A `final` surface may have eight bits, and is then opaque. `background` is premultiplied sRGB."""
    items = [*_as_items(background, rect), *items] if stage.linear or not final else items
    background = background if final and not stage.linear else CLEAR
    if not items:
        return Canvas(
            stage, Surface(rect, "rgba8unorm" if background[3] == 1 else "rgba16float"), background
        ).surface

    sampled = stage.antialias == "msaa" and any(item.sprite.soft or item.own_depth for item in items)
    ranked = not any(item.own_depth for item in items)
    shapes = shapes_of([item.sprite for item in items], [ranked and item.is_plain for item in items], sampled)
    opaque, roundings = background[3] == 1, items[0].sprite.roundings
    if final or len(items) > 1:
        seen = occlusion_of(shapes, rect)
        shapes, items = seen.shapes, [items[at] for at in seen.kept.tolist()]
        opaque, roundings = opaque or seen.covered, seen.most_roundings()
    if not items:
        return compose(stage, [], rect, background, final)
    stage.charge(shapes.sprites)

    format = _format(
        items, roundings, stage.linear, eight_bits=final and opaque and not stage.linear and not sampled
    )
    if format == WIDE and (sampled or background != CLEAR):
        # Integers can be neither multisampled nor cleared to a colour.
        items, background, sampled = [*_as_items(background, rect), *items], CLEAR, False
        shapes = shapes_of([item.sprite for item in items], [ranked and item.is_plain for item in items])
    surface = Surface(rect, format, 4 if sampled else 1, roundings=min(roundings, MOST_ROUNDINGS))
    solid, mixed = cut(shapes, rect)
    if format == "rgba8unorm" and (floor := _copied_floor(shapes, surface)):
        surface.steps.append(floor)
        canvas, solid = Canvas(stage, surface, None), solid.of(1, len(items))
    else:
        canvas = Canvas(stage, surface, background)
    canvas.opaque = opaque and not any(item.mode in THINNING or item.paint for item in items)
    draw_opaque(canvas, shapes.sprites, solid, Program("sprite"))

    if format == "rgba8unorm" and roundings > 1:
        _veil(canvas, items, mixed)
    elif format == WIDE:
        _blend_wide(canvas, items, mixed)
    else:
        _blend(canvas, items, mixed)
    return surface


def draw_opaque(
    canvas: Canvas, sprites: Sequence[Sprite], solid: Cut, program: Program, more: Look = _OPAQUE
) -> None:
    """A depth buffer is worth its cost unless only the farthest sprite has opaque quads."""
    if len(solid.owner) and solid.owner[-1] > 0:
        canvas.use_depth("depth16unorm" if len(sprites) < _RANKS_IN_16_BITS else "depth32float")
        program = program._replace(tests=Tests("less", depth_write=True))
    near_first = Cut(solid.quads[::-1], solid.owner[::-1])
    if draws := draws_of(canvas.stage, sprites, near_first, program, more, canvas.sampled):
        canvas.add(draws)


def _as_items(background: Rgba, rect: Rect) -> list[Item]:
    return [Item(edgeless(Paint.SOLID, rect, color=background))] if background[3] else []


def _format(items: Sequence[Item], roundings: int, linear: bool, eight_bits: bool) -> Format:
    if roundings > MOST_ROUNDINGS or any(item.exacting or item.mode in EXACTING for item in items):
        return WIDE
    # In linear light, what a mode leaves of two bright colours is magnified on the way back to sRGB.
    if linear and not all(item.is_plain for item in items):
        return WIDE
    # A veil's own rounding to eight bits leaves room for only half as many in it.
    fits = roundings <= MOST_ROUNDINGS // 2 and all(item.is_plain for item in items)
    return "rgba8unorm" if eight_bits and fits else "rgba16float"


def _copied_floor(shapes: Shapes, surface: Surface) -> Copy | None:
    """An opaque image that lies pixel for pixel under everything needs no shader."""
    sprite = shapes.sprites[0]
    if not (
        sprite.bitmap
        and sprite.look is plain(Paint.NEAREST)
        and shapes.solid[0]
        and shapes.cells[0] is ALL_OPAQUE
    ):
        return None
    (width, _, x, _, height, y, *_), (across, down, left, top) = sprite.frame, sprite.to_texel
    if (
        sprite.soft
        or (width, height, left % 1, top % 1) != (across, down, 0, 0)
        or not contains(sprite.bounds, surface.rect)
    ):
        return None
    x, y = int(x - left), int(y - top)
    return Copy(
        sprite.bitmap, (x, y, x + sprite.bitmap.size[0], y + sprite.bitmap.size[1]), surface, surface.rect
    )


def _blend(canvas: Canvas, items: Sequence[Item], mixed: Cut) -> None:
    sprites = [item.sprite for item in items]
    program = Program("sprite", tests=canvas.in_front)
    for factors, run in groupby(range(len(items)), lambda at: canvas.factors_for(items[at])):
        rows = list(run)
        if factors:
            part = mixed.of(rows[0], rows[-1] + 1)
            canvas.add(
                draws_of(canvas.stage, sprites, part, program._replace(blend=factors), sampled=canvas.sampled)
            )
            continue
        for at in rows:
            canvas.paint(items[at], mixed.of(at, at + 1))


def _blend_wide(canvas: Canvas, items: Sequence[Item], mixed: Cut) -> None:
    first = 0
    while first < len(items):
        end, roundings = first, 0
        while (
            end < len(items)
            and items[end].is_plain
            and roundings + items[end].sprite.roundings <= MOST_ROUNDINGS // 2
        ):
            end, roundings = end + 1, roundings + items[end].sprite.roundings
        # What an exacting mode is to magnify must not have been through a veil.
        if end - first > 1 and canvas.surface.roundings >= MOST_ROUNDINGS:
            _veil(canvas, items, mixed.of(first, end))
        else:
            end = first + 1
            canvas.paint(items[first], mixed.of(first, end))
        first = end


def _veil(canvas: Canvas, items: Sequence[Item], part: Cut) -> None:
    """Blends plain items with each other in half floats, and the result onto the canvas in one step."""
    if not len(part.owner):
        return
    sprites = [item.sprite for item in items]
    veil = Canvas(canvas.stage, Surface(canvas.surface.rect))
    veil.share_depth(canvas.depth)
    veil.add(draws_of(canvas.stage, sprites, part, Program("sprite", blend=OVER, tests=veil.in_front)))
    canvas.end_pass()  # The veil needs the depth that this pass writes.
    bounds = union(sprites[at].bounds for at in range(part.owner[0], part.owner[-1] + 1))
    whole = Item(showing(veil.surface).but(bounds=bounds))
    canvas.add(canvas.blended(whole, canvas.cut(whole.sprite), Program("sprite")))
