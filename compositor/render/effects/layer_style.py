"""Blends a layer that has styles or blending options, as Photoshop does.

The backdrop is painted on twice: once as the outside of the layer, and once as its inside, where the layer is taken
to be opaque. Its alpha then mixes the two. So each style can have a blend mode of its own, and edges leave no seam.
"""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.render.display_list.builder import Node
from compositor.render.display_list.draws import WHITE, Draw, Entry, Graphic
from compositor.render.display_list.lists import Offscreen
from compositor.render.effects import styles
from compositor.render.effects.adjust import in_srgb
from compositor.scene.styles import Interior
from compositor.util.rects import Rect, grown, overlap

_WEIGHTS = {"gray": (0.299, 0.59, 0.111, 0), "red": (1, 0, 0, 0), "green": (0, 1, 0, 0), "blue": (0, 0, 1, 0)}
_ALL_LEVELS = (0, 0, 255, 255)


def margin_of(node: Node) -> float:
    return max((styles.margin_of(node, style.effect) for style in node.layer.styles or ()), default=0)


def blended(
    node: Node,
    body: Graphic,
    rect: Rect,
    under: Sequence[Draw | None] = (),
    clipped: Sequence[Draw] = (),
) -> Draw | None:
    """All but opacity and `channels`."""
    if (draw := body(grown(rect, margin_of(node)))) is None:
        return _on_backdrop(node, under)
    return _in_and_around(node, node.builder.offscreen([draw]), rect, under, clipped)


def passed_through(
    group: Node, passed: Draw, shape: Draw, rect: Rect, clipped: Sequence[Draw]
) -> Draw | None:
    """Its children go onto the backdrop, and then its styles. A group around it can use its shape again."""
    alpha = group.builder.offscreen([shape], 1)
    passed = replace(passed.cut_to(rect), shape=group.showing(alpha, rect, tint=WHITE))
    return finished(group, [passed, _in_and_around(group, alpha, rect, (), clipped)])


def _in_and_around(
    node: Node, graphic: Offscreen, rect: Rect, under: Sequence[Draw | None], clipped: Sequence[Draw]
) -> Draw | None:
    layer, outside, shape = node.layer, list(under), styles.Shape(node, graphic, rect)
    behind: list[Draw | None] = []
    joined: list[Draw | None] = []
    first: list[Draw | None] = []
    last: list[Draw | None] = []
    for effect in (style.effect for style in layer.styles or ()):
        sides = styles.sides_of(effect, shape)
        outside += sides.outside
        if getattr(effect, "through", False):
            behind += sides.inside
        elif isinstance(effect, Interior) and effect.joined and not node.passes_through:
            joined += sides.inside
        else:
            (first if isinstance(effect, Interior) and not last else last).extend(sides.inside)
    if (within := overlap(graphic.rect, rect)) is None:
        return _on_backdrop(node, outside)

    own = None if node.passes_through or not layer.fill_opacity else node.showing(graphic, within)
    if own := own and own.then(Entry(WGSL.STEP_OPAQUE)):
        own = (node.group([own, *joined]) if joined else None) or own
        own = conditional(node, own.but(fill=layer.fill_opacity).faded(layer.fill_opacity).blended(node.mode))
    painted = [each.cut_to(within) for each in (*behind, own, *first, *clipped, *last) if each]
    # Even with nothing to paint, the inside hides what was painted on the outside.
    inside = node.group([*painted, node.builder.solid(within)], WGSL.OP_PUSH_OUTER)
    inside = inside and inside.blended("pass-through").within(graphic)
    if inside and layer.edge_gamma != 1:
        inside = inside.but(fade=[Entry(WGSL.FADE_IN_GAMMA, (1, 1, 1, layer.edge_gamma))])
    return _on_backdrop(node, [*outside, inside], name=graphic)


def conditional(node: Node, draw: Draw) -> Draw:
    """Under the layer's `blend_if`."""
    own, behind = _ranges(node, "this"), _ranges(node, "behind")
    if own:
        draw = in_srgb(node, draw, Entry(WGSL.STEP_IF_IN_RANGE, own))
    group = _on_backdrop(node, [draw]) if behind else None
    return group.but(fade=[Entry(WGSL.FADE_IF_BEHIND, behind)]) if group else draw


def _ranges(node: Node, side: str) -> list[tuple[float, ...]]:
    tests = ((each.channel, getattr(each, side)) for each in node.layer.blend_if or ())
    return [(*_WEIGHTS[channel], *levels) for channel, levels in tests if levels != _ALL_LEVELS]


def finished(node: Node, draws: Sequence[Draw | None]) -> Draw | None:
    """With the layer's opacity, and in its channels only."""
    layer = node.layer
    if layer.opacity == 1 and layer.channels is None:
        return node.builder.sequence(shown) if (shown := [draw for draw in draws if draw]) else None
    group = (group := _on_backdrop(node, draws)) and group.faded(layer.opacity)
    if group is None or layer.channels is None:
        return group
    changes = np.isin(["red", "green", "blue"], layer.channels)
    return group.but(fade=[Entry(WGSL.FADE_IN_GAMMA, (*changes, 1.0))])


def _on_backdrop(node: Node, draws: Sequence[Draw | None], name: Hashable = None) -> Draw | None:
    """`name` is what a knockout inside it goes by."""
    group = node.group(draws, WGSL.OP_PUSH_COPY)
    return group and replace(group.blended("pass-through"), name=name)
