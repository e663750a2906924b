"""One layer's finished picture: its content, then each effect in its turn."""

from dataclasses import replace

import numpy as np

from tests.reference import effects
from tests.reference.adjusting import adjust
from tests.reference.color import join, over, recolor, split
from tests.reference.sheet import Sheet


def shadows_of(node):
    given = node.get("shadow", [])
    return [given] if isinstance(given, dict) else given


def recolored(stage, rgba, change):
    return stage.from_srgb(recolor(stage.to_srgb(rgba), change))


def adjusted(stage, rgba, steps):
    return recolored(stage, rgba, lambda rgb: adjust(rgb, steps))


def has_decoration(node):
    return "outline" in node.layer or any("onto" not in given for given in shadows_of(node))


def finished(painter, node):
    stage = painter.stage
    bare = painter.bare(node)
    fill = node.get("fill_opacity", 1)
    faded = (
        bare_picture(painter, node, fill)
        if fill < 1 and "outline" in node.layer
        else bare.times(fill + 0 * bare.alpha)
    )
    rgba, doubt = faded.rgba, bare.doubt
    for cast in received(painter, node):
        cast = cast.times(faded.alpha)
        rgba, doubt = over(cast.rgba, rgba), doubt | cast.doubt
    hidden = (bare.alpha - faded.alpha)[..., None]  # What the fade uncovers gets no shadow.
    for given in shadows_of(node):
        if "onto" not in given:
            cast = effects.shadow(stage, node, bare, given)
            doubt = doubt | (cast.doubt & (rgba[..., 3] < 1))
            rgba = rgba + cast.rgba * (1 - hidden - rgba[..., 3:])
    return Sheet(rgba * node.get("opacity", 1), doubt, bare.marks)


def received(painter, receiver):
    name = receiver.get("id")
    for node in painter.nodes:
        if not all(each.get("visible", True) for each in (*node.groups, node)):
            continue
        opacity = np.prod(
            [each.get("opacity", 1) for each in (*node.groups, node) if each not in receiver.groups]
        )
        casts = [
            effects.shadow(painter.stage, node, painter.bare(node), given)
            for given in reversed(shadows_of(node))
            if name in np.atleast_1d(given.get("onto", []))
        ]
        if node.get("reflection", {}).get("onto") == name:
            casts.insert(0, effects.reflection(painter.stage, node, painter.bare(node)))
        yield from (replace(cast, rgba=cast.rgba * opacity) for cast in casts)


def bare_picture(painter, node, fill=1):
    """All but shadows, reflections and opacity: what casts them."""
    stage = painter.stage
    points = stage.displaced_points(node)
    if "layers" in node.layer:
        sheet = painter.stack(node.children, node.get("order"), stage.blank())
        shape = sheet.alpha
    else:
        sheet, shape = stage.content(node, points)
    if "adjust" in node.layer:
        sheet = replace(sheet, rgba=adjusted(stage, sheet.rgba, node.get("adjust")))
    if node.get("radius"):
        rounded, rim = stage.rounding(node)
        if "layers" not in node.layer:  # The box's edge is already counted once.
            rounded = np.minimum(1, rounded / np.maximum(shape, 1e-12))
        sheet, shape = sheet.times(rounded, rim), shape * rounded
    sharp = sheet.alpha
    sheet = effects.blurred(sheet, node.get("blur", 0) * node.magnification, stage.cover(node))
    if given := node.get("motion_blur"):
        sheet = effects.motion_blurred(sheet, given, node.magnification, stage.cover(node))
    if given := node.get("noise"):
        grain = effects.noise(stage.points - stage.canvas[0], **given)
        sheet = replace(sheet, rgba=recolored(stage, sheet.rgba, lambda rgb: (rgb + grain).clip(0, 1)))
    if "mask" in node.layer:
        mask = stage.mask(node)
        sheet, shape, sharp = sheet.times(mask), shape * mask, sharp * mask
    sheet = with_clipped(painter, node, sheet, sharp)
    if "outline" in node.layer:
        sheet = effects.outlined(stage, node, sheet, shape if "fill" in node.layer else sheet.alpha, fill)
    return sheet


def with_clipped(painter, node, base, coverage):
    clipped = painter.clipped_to(node)
    if not clipped or node.get("clip_apart"):
        return base
    rgb, alpha = split(base.rgba)
    opaque = Sheet(join(rgb, np.ones_like(alpha)), painter.stage.nowhere)
    for other in clipped:
        opaque = painter.draw(other, opaque)
    rim = np.any([base.doubt, *(mark.doubt for mark in base.marks)], axis=0)
    marks = base.marks + tuple(mark.times(coverage, rim) for mark in opaque.marks)
    return Sheet(opaque.rgba * alpha, base.doubt | (opaque.doubt & (base.alpha > 0)), marks)
