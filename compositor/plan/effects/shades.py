"""Soft shadows that are blurred once, and kept.

A Gaussian is the same in every direction, so a layer that moves or turns keeps the shape of its shadow. That is
drawn upright, read back as a small bitmap, and from then on placed like any image.
"""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cache
from math import hypot

from compositor.assets.bitmap import Bitmap
from compositor.plan.effects.blur import block_of, blur, needed_for, shrunk, sigma_of
from compositor.plan.geometry import (
    Matrix,
    Rect,
    area_of,
    as_matrix,
    extent,
    inverse,
    is_affine,
    onto,
    overlap,
    pixels_under,
    product,
    reach,
    size_of,
)
from compositor.plan.nodes import Node
from compositor.plan.sheets import surface_of
from compositor.plan.sprite import Look, Paint, Picture, Sprite, plain, premultiplied
from compositor.plan.stage import Stage
from compositor.plan.steps import Program, Surface
from compositor.scene.effects import Shadow
from compositor.util.pixels import Pixels

# Under this sigma, in output pixels, placing the bitmap would blur it noticeably more.
_LEAST_SIGMA = 3
_LONGEST_SIDE = 2048
_SHAPING_FIELDS = {"fill", "shape", "crop", "sampling", "radius"}


def kept_shadow(
    stage: Stage, node: Node, shadow: Shadow, picture_of: Callable[[Stage, Node], Picture], rect: Rect
) -> list[Sprite] | None:
    """None if this one cannot be kept."""
    layer, (a, b, _, d, e, *_) = node.layer, node.frame
    sigma, size = (
        sigma_of(stage, node, shadow.blur, "shadow.blur"),
        (round(hypot(a, d), 6), round(hypot(b, e), 6)),
    )
    whole = needed_for(pixels_under((0, 0, *size)), sigma)
    if (
        any((layer.layers is not None, node.clipped, layer.outline, layer.blur, layer.displace, layer.warp))
        or (shadow.skew, shadow.squash) != (0, 1)
        or not _LEAST_SIGMA <= sigma[0] == sigma[1]
        or not is_affine(node.frame)
        or abs(a * b + d * e) > 1e-9 * size[0] * size[1]
        or min(size) < 1
        or max(size_of(whole)) > min(_LONGEST_SIDE, stage.max_side)
    ):
        return None

    upright, block = as_matrix((*size, 0, 0)), block_of(sigma[0])
    texels = shrunk(whole, (block, block))
    move: Matrix = 1, 0, shadow.x * node.zoom[0], 0, 1, shadow.y * node.zoom[1], 0, 0, 1
    covered = onto((texels[0] * block, texels[1] * block, texels[2] * block, texels[3] * block))
    frame = product(product(move, product(node.frame, inverse(upright))), as_matrix(covered))
    if (bounds := overlap(reach(frame), rect)) is None:
        return []
    key = "shade", _shape_of(node), size, sigma, stage.antialias, stage.tuning.specialised

    def draw() -> Pixels:
        own = stage.apart(whole)
        picture = surface_of(own, picture_of(own, replace(node, frame=upright))(whole))
        blurred, _ = blur(own, picture or Surface(whole), sigma, whole)
        return stage.bake(own.computed(texels, "rgba8unorm", Program("blur", "pack"), {"paint": blurred}))

    if key not in stage.bitmaps:
        stage.spend(3 * area_of(whole))
        kept = stage.library.cache
        stage.bitmaps[key] = Bitmap(
            key, size_of(texels), lambda: kept.get(key, draw), kept, (layer.name, "shadow")
        )
    texture = bitmap, to_texel = stage.bitmaps[key], (*size_of(texels), 0, 0)
    across, down = extent(frame)
    return [
        Sprite(
            _look(),
            frame,
            bounds,
            pixel=(1 / across, 1 / down),
            cutters=(texture,),
            bitmap=bitmap,
            to_texel=to_texel,
            color=premultiplied(shadow.color),
        )
    ]


@cache
def _look() -> Look:
    return plain(Paint.SHADE).plus(TINTED=True)


def _shape_of(node: Node) -> Hashable:
    layer, mask = node.layer, node.layer.mask
    return (
        node.image and node.image.source.id,
        node.text and node.text.key,
        node.mask and mask and (node.mask.source.id, mask.channel, mask.invert, mask.over),
        repr([getattr(layer, name) for name in sorted(_SHAPING_FIELDS)]),
        node.box,
        node.to_box,
        node.to_source,
    )
