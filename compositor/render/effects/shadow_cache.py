"""Soft shadows that are blurred once, and cached.

A Gaussian is the same in every direction, so a layer that moves or turns keeps the shape of its shadow. That is drawn
upright, and from then on placed like any image. Layers of one shape share it.
"""

from collections.abc import Callable, Hashable
from dataclasses import replace
from math import ceil, hypot
from typing import NamedTuple

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.render.display_list.builder import Node
from compositor.render.display_list.draws import Draw, premultiplied
from compositor.render.display_list.lists import Offscreen
from compositor.render.effects.blur import block_of, blur, needed_for, sigma_of
from compositor.render.effects.casting import shadow_bounds
from compositor.render.layout.geometry import UNIT_SQUARE
from compositor.scene.effects import Shadow
from compositor.scene.paint import Pattern
from compositor.util.rects import Rect, overlap, size_of

# Under this sigma, in output pixels, reading it between its texels would blur it noticeably more.
_LEAST_SIGMA = 3
_LONGEST_SIDE = 2048
# The fields that shape a layer in ways that its prim does not show.
_RESHAPING = "layers", "outline", "blur", "motion_blur", "displace", "printed_on", "warp", "stroke"


class _Planned(NamedTuple):
    """Planning a shadow takes longer than finding its texels, so the plan is cached too."""

    offscreen: Offscreen | None
    nbytes: int = 8192


def can_cache(node: Node, shadow: Shadow) -> bool:
    sigma, ((a, b, _), (d, e, _), (g, h, _)) = sigma_of(node, shadow.blur, "shadow.blur"), node.quad.tolist()
    size, layer = (hypot(a, d), hypot(b, e)), node.layer
    stays_on_pixels = node.placed.on_pixels[node.at] and not (
        shadow.x * node.zoom[0] % 1 or shadow.y * node.zoom[1] % 1
    )
    return (
        all(getattr(layer, field) in (None, 0) for field in _RESHAPING)
        and isinstance(layer.shape, str)
        and not (node.clipped or isinstance(layer.radius, tuple) or isinstance(layer.fill, Pattern))
        and not (shadow.leans or shadow.soften or shadow.contact or g or h)
        and sigma[0] == sigma[1] >= (1e-9 if stays_on_pixels else _LEAST_SIGMA)
        and abs(a * b + d * e) <= 1e-9 * size[0] * size[1]
        and 1 <= min(size) <= max(size) + 10 * sigma[0] <= _LONGEST_SIDE
        and node.builder.largest_bitmap > 4 * _LONGEST_SIDE**2
    )


def cached_shadow(node: Node, shadow: Shadow, shape: Callable[[], Draw | None], rect: Rect) -> Draw | None:
    """`shape` gives all of the layer, as one prim."""
    if (bounds := overlap(shadow_bounds(node, shadow, node.start.bounds), rect)) is None:
        return None
    sigma, length = sigma_of(node, shadow.blur, "shadow.blur"), node.content.footprints.length[node.at]
    size = tuple(length.round(6).tolist())
    key = "shadow", _shape_of(node), size, sigma[0], node.builder.tree.scene.antialias

    def plan() -> _Planned:
        draw = shape()
        return _Planned(replace(_upright(node, draw, size, sigma), key=key) if draw else None)

    if (offscreen := node.content.boxes.files.library.transient.get(("plan", key), plan).offscreen) is None:
        return None

    (left, top, _, _), (across, down) = offscreen.rect, size_of(offscreen.rect)
    to_texel = node.content.footprints.to_unit[node.at, :2] * (length / block_of(sigma[0]))[:, None]
    to_texel[:, 2] -= to_texel[:, :2] @ (shadow.x * node.zoom[0], shadow.y * node.zoom[1])
    to_s, to_t = to_texel
    quad = {
        "to_u": (to_s - (0, 0, left)) / across,
        "to_v": (to_t - (0, 0, top)) / down,
        "to_s": to_s,
        "to_t": to_t,
    }
    flags = WGSL.BOUNDED | WGSL.HARD_EDGES | WGSL.TO_LINEAR * node.builder.linear
    return node.edgeless(
        bounds, WGSL.PAINT_SHADOW, flags, texture=offscreen, color=premultiplied(shadow.color), **quad
    )


def _upright(node: Node, draw: Draw, size: tuple[float, ...], sigma: tuple[float, float]) -> Offscreen:
    whole, prim = (0, 0, ceil(size[0]), ceil(size[1])), draw.prims[0]
    xs, ys, _ = UNIT_SQUARE * np.c_[[*size, 1]]
    draw = draw.but(
        to_u=(1 / size[0], 0, 0), to_v=(0, 1 / size[1], 0), corners_x=xs, corners_y=ys, bounds=whole
    )
    if prim["paint"] == WGSL.PAINT_ALIGNED:
        draw = draw.but(
            to_s=prim["to_s"] + (0, 0, node.quad[0, 2]), to_t=prim["to_t"] + (0, 0, node.quad[1, 2])
        )
    return blur(node.builder.offscreen([draw], 1), sigma, needed_for(whole, sigma), 1)[0]


def _shape_of(node: Node) -> Hashable:
    """All in its prim that bears on its alpha, wherever it lies."""
    content, layer, prim = node.content, node.layer, node.content.prims[node.at]
    text = content.boxes.texts.get(node.at)
    bitmaps = tuple(content.bitmaps[number - 1] for number in (prim["texture"], prim["mask"]) if number)
    spans = (*content.placed.to_source[node.at].tolist(), *content.placed.to_box[node.at].tolist())
    fill = prim["color"][3].item() if isinstance(layer.fill, str) else repr(layer.fill)
    cuts = prim["radii"].tobytes(), prim["to_mask"].tobytes(), bool(content.placed.on_pixels[node.at])
    return bitmaps, text and text.key, spans, fill, cuts, layer.sampling, layer.crop
