"""Shadows and reflections: a layer's graphic moved, and laid somewhere else."""

from collections.abc import Callable, Sequence
from math import ceil, floor, hypot, log, radians, sqrt, tan

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.render.display_list.builder import Node
from compositor.render.display_list.draws import WHITE, Draw, Entry, Graphic, premultiplied
from compositor.render.display_list.lists import Offscreen
from compositor.render.effects import contact
from compositor.render.effects.blur import blur, needed_for, sigma_of
from compositor.render.layout.geometry import Floats, Point, as_matrix, as_rect, moved, reach
from compositor.scene.effects import Reflection, Shadow
from compositor.util.rects import Rect, area_of, grown, overlap, union

_FLAT = 1e-6
# A mix of two Gaussians whose widths differ by this is within a few levels of the one between them.
_BLUR_RATIO = sqrt(2)


def shadows_of(
    node: Node, shadows: Sequence[Shadow], graphic: Graphic, rect: Rect
) -> tuple[list[Draw | None], Draw | None]:
    """From the last to the first; and the layer itself. It is planned once for all, unless they lie far apart."""
    parts = [lit_part(node, shadow, rect) for shadow in shadows]
    if (draw := graphic(union([rect, *parts]))) is None:
        return [], None
    if area_of(draw.bounds) <= 4 * sum(map(area_of, [rect, *parts])):
        alpha, body = node.with_alpha(draw, rect)
        return [_shadow(node, shadow, alpha, rect) for shadow in reversed(shadows)], body
    lit = [(shadow, draw) for shadow, part in zip(shadows, parts, strict=True) if (draw := graphic(part))]
    fallen = [_shadow(node, shadow, node.with_alpha(each, rect)[0], rect) for shadow, each in reversed(lit)]
    return fallen, node.with_alpha(own, rect)[1] if (own := graphic(rect)) else None


def lit_part(node: Node, shadow: Shadow, rect: Rect) -> Rect:
    """The part of the layer whose shadow can reach a rectangle."""
    return grown(reach(np.linalg.inv(_fall(node, shadow)), needed_for(rect, softest(node, shadow))), 3)


def softest(node: Node, shadow: Shadow) -> Point:
    """Its sigma at its far end."""
    if not shadow.soften:
        return sigma_of(node, shadow.blur, "shadow.blur")
    return sigma_of(node, shadow.blur + _gained_blur(node, shadow), "shadow.soften")


def shadow_bounds(node: Node, shadow: Shadow, bounds: Rect) -> Rect:
    """Where the shadow of so much of the layer can lie."""
    x, y = round(shadow.x * node.zoom[0]), round(shadow.y * node.zoom[1])
    fallen = grown((bounds[0] + x, bounds[1] + y, bounds[2] + x, bounds[3] + y), 2)
    parts = [grown(fallen, contact.margin_of(node))] if shadow.contact else []
    parts.append(reach(_fall(node, shadow), grown(bounds, 1)) if shadow.leans else fallen)
    return needed_for(union(parts), softest(node, shadow))


def seam_shadow(node: Node, shadow: Shadow, graphic_of: Callable[[Node], Graphic], rect: Rect) -> Draw | None:
    """Of a `contact` shadow. `graphic_of` is for the layer's miniature."""
    if not (found := contact.seam_of(node, graphic_of)):
        return None
    shift = as_matrix((1, 1, shadow.x * node.zoom[0], shadow.y * node.zoom[1]))
    return _blurred(node, shadow, found[0], shift @ found[1], rect)


def _shadow(node: Node, shadow: Shadow, alpha: Offscreen, rect: Rect) -> Draw | None:
    """One that softens is blurred at a few widths, each in a band of rows that fades into the next."""
    fall = _fall(node, shadow)
    if not shadow.soften or (gain := _gained_blur(node, shadow)) < _FLAT:
        return _blurred(node, shadow, alpha, fall, rect)
    # Widths grow by a ratio, counted from a pixel less than none, since so slight a blur hardly shows.
    least = shadow.blur + (pixel := 1 / max(node.zoom))
    blurs = np.geomspace(least, least + gain, max(ceil(log(1 + gain / least, _BLUR_RATIO)), 1) + 1) - pixel
    top, foot = (fall[1, 1] * y + fall[1, 2] for y in _top_and_foot(node))
    rows, draws = foot + (top - foot) * (blurs - shadow.blur) / gain, []
    for n, (row, width) in enumerate(zip(rows, blurs, strict=True)):
        band, fades = list(rect), []
        for other in (*rows[max(n - 1, 0) : n], *rows[n + 1 : n + 2]):
            fades.append(Entry(WGSL.STEP_FADE, (1 / (row - other), other / (other - row), 0, 0)))
            band[1 if other < row else 3] = floor(other) if other < row else ceil(other)
        level = shadow.model_copy(update={"blur": max(width, 0)})
        if (part := overlap(as_rect(np.array(band)), rect)) and (
            draw := _blurred(node, level, alpha, fall, part)
        ):
            draws.append(draw.then(*fades).blended("lighter"))
    return node.group(draws)


def _gained_blur(node: Node, shadow: Shadow) -> float:
    top, foot = _top_and_foot(node)
    return shadow.soften * (foot - top) / node.zoom[1] * hypot(tan(radians(shadow.skew)), shadow.squash)


def _blurred(node: Node, shadow: Shadow, alpha: Offscreen, fall: Floats, rect: Rect) -> Draw | None:
    sigma = sigma_of(node, shadow.blur, "shadow.blur")
    # A blur can come before a mere move, but not before a lean.
    if shadow.blur and (shadow.leans or shadow.contact):
        if (leaning := node.showing(alpha, needed_for(rect, sigma), fall, WHITE)) is None:
            return None
        alpha, fall = node.builder.offscreen([leaning], 1), np.eye(3)
    if shadow.blur:
        alpha, magnified = blur(alpha, sigma, grown(reach(np.linalg.inv(fall), rect), 1), 1)
        fall = fall if magnified is None else fall @ magnified
    return node.showing(alpha, rect, fall, premultiplied(shadow.color))


def reflection_of(node: Node, given: Reflection, graphic: Graphic, rect: Rect) -> Draw | None:
    top, foot = _top_and_foot(node)
    start = foot + given.gap * node.zoom[1]
    mirror = np.array([[1, 0, 0], [0, -1, foot + start], [0, 0, 1]])
    part = grown(reach(mirror, rect), 1)
    if not ((draw := graphic(part)) and overlap(draw.bounds, part)):
        return None
    slope = -given.fade / max(foot - top, _FLAT)
    mirrored = node.showing(node.builder.offscreen([draw]), rect, mirror)
    return mirrored and mirrored.then(Entry(WGSL.STEP_FADE, (slope, 1 - slope * start, 0, 0))).faded(
        given.opacity
    )


def _top_and_foot(node: Node) -> tuple[float, float]:
    """Of its box, without the margin that `contain` leaves around an image in it."""
    placed, tree, outlines = node.placed, node.builder.tree, node.placed.matrix[[node.at]]
    if "fit" in tree.given:
        leaves = tree.shown_leaves(node.at)
        if any(contained := [tree.used[at].fit == "contain" for at in leaves]):
            outlines = np.where(np.c_[contained][..., None], placed.quad[leaves], placed.matrix[leaves])
    ys = moved(outlines)[:, 1]
    return float(ys.min()), float(ys.max())


def _fall(node: Node, shadow: Shadow) -> Floats:
    """From the layer to its shadow."""
    foot = _top_and_foot(node)[1]
    lean, squash = tan(radians(shadow.skew)), shadow.squash if abs(shadow.squash) > _FLAT else _FLAT
    x, y = shadow.x * node.zoom[0] + lean * foot, shadow.y * node.zoom[1] + foot * (1 - squash)
    return np.array([[1, -lean, x], [0, squash, y], [0, 0, 1]])
