"""Paints items onto a new surface, leaving out every tile of them that something nearer hides.

Most items are laminated. A few must read or test the surface itself, such as adjustment layers and layers with
pipeline state. Those are painted on a canvas, one by one, between the laminated runs.
"""

from collections.abc import Sequence
from itertools import groupby

from compositor.plan.blending import EXACTING, OVER
from compositor.plan.canvas import WIDE, Canvas, Item
from compositor.plan.draws import draws_of
from compositor.plan.geometry import Rect
from compositor.plan.laminate import Laminate
from compositor.plan.patches import Patches, patches_of
from compositor.plan.quads import cut, cut_whole
from compositor.plan.sprite import CLEAR, Paint, Sprite, edgeless, showing
from compositor.plan.stage import Stage
from compositor.plan.steps import Program, Surface
from compositor.scene.values import Rgba

# A software adapter's blending truncates to half precision, which loses an eighth of a level each time.
_MOST_ROUNDINGS = 12


def compose(
    stage: Stage, items: Sequence[Item], rect: Rect, background: Rgba = CLEAR, final: bool = False
) -> Surface:
    """`background` is premultiplied sRGB. A `final` surface is straight sRGB in eight bits."""
    sampled = stage.antialias == "msaa" and any(item.sprite.soft or item.has_state for item in items)
    if len(items) == 1 and items[0].is_plain and not (final or sampled or background[3]):
        return alone(stage, items[0].sprite, rect)

    patches = patches_of(
        stage, [item.sprite for item in items], [item.is_plain for item in items], stage.grid(rect)
    )
    shown, patches = patches.compacted()
    items, result = [items[at] for at in shown], Surface(rect, "rgba8unorm" if final else "rgba16float")
    under: Rgba | Surface = background
    if sampled and items and not _needs_f32(items, patches, [not item.sprite.is_opaque for item in items]):
        under, patches = _multisampled(stage, items, patches, background), patches.of(0, 0)
    else:
        items = [_unbent(stage, item) for item in items]
        if end := max((at + 1 for at, item in enumerate(items) if not item.can_laminate), default=0):
            under = _painted(stage, items[:end], patches.of(0, end), background)
            patches = patches.of(end, len(items))
    if isinstance(under, Surface) and not (final or len(patches.owner)):
        return under
    result.steps += Laminate(stage, items, patches, result, under).steps(everywhere=True)
    return result


def alone(stage: Stage, sprite: Sprite, rect: Rect) -> Surface:
    canvas = Canvas(stage, Surface(rect))
    program = Program("sprite", blend=OVER if sprite.mesh else None)  # A warp can fold over itself.
    canvas.add(draws_of(stage, [sprite], cut_whole(stage, [sprite], rect), program))
    return canvas.surface


def _unbent(stage: Stage, item: Item) -> Item:
    """A warp's triangles do not fill whole tiles, so it is drawn by itself first."""
    sprite = item.sprite
    return Item(showing(alone(stage, sprite, sprite.bounds)), item.mode, item.atop) if sprite.mesh else item


def _needs_f32(items: Sequence[Item], patches: Patches, blended: Sequence[bool]) -> bool:
    if any(item.exacting or item.mode in EXACTING for item in items):
        return True
    return (
        patches.deepest([item.roundings * counts for item, counts in zip(items, blended, strict=True)])
        > _MOST_ROUNDINGS
    )


def _painted(stage: Stage, items: Sequence[Item], patches: Patches, background: Rgba) -> Surface:
    wide = _needs_f32(items, patches, [not item.can_laminate for item in items])
    canvas = Canvas(stage, Surface(patches.grid.rect, WIDE if wide else "rgba16float"), clear=None)
    surface, start = canvas.surface, next(at for at, item in enumerate(items) if not item.can_laminate)
    surface.steps += Laminate(stage, items, patches.of(0, start), surface, background).steps(everywhere=True)
    for laminated, run in groupby(range(start, len(items)), lambda at: items[at].can_laminate):
        rows = list(run)
        if laminated:
            own = patches.of(rows[0], rows[-1] + 1)
            under = canvas.snapshot(patches.grid.around(own.tile))
            surface.steps += Laminate(stage, items, own, surface, under).steps(everywhere=False)
        else:
            for at in rows:
                canvas.paint(items[at])
    return surface


def _multisampled(stage: Stage, items: Sequence[Item], patches: Patches, background: Rgba) -> Surface:
    """Samples cannot be read, so the hardware blends here, wherever it knows the mode."""
    rect = patches.grid.rect
    canvas = Canvas(stage, Surface(rect, samples=4))
    if background[3]:
        canvas.paint(Item(edgeless(Paint.SOLID, rect, color=background)))
    sprites = [item.sprite for item in items]
    whole = cut(stage, sprites, patches, sampled=True)
    for factors, run in groupby(range(len(items)), lambda at: canvas.factors_for(items[at])):
        rows = list(run)
        if factors:
            part = whole.of(rows[0], rows[-1] + 1)
            canvas.add(draws_of(stage, sprites, part, Program("sprite", blend=factors), sampled=True))
        else:
            for at in rows:
                canvas.paint(items[at])
    return canvas.surface
