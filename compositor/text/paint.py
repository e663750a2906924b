"""Colours and gradients, laid on a shape's coverage."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from compositor.scene.paint import Gradient
from compositor.scene.values import Rgba, parse_color
from compositor.text.block import DrawGradient, Scale
from compositor.util.pixels import Pixels, as_image
from compositor.util.rects import Rect

Coverage = NDArray[np.uint32]
"""From 0 to 255, with room for sums and to become RGBA where it lies."""


@dataclass(frozen=True)
class Ramp:
    """A gradient that can be part of a key."""

    key: str
    gradient: Gradient = field(compare=False)


Paint = Rgba | Ramp


def paint_of(color: str | Gradient) -> Paint:
    return (
        parse_color(color)
        if isinstance(color, str)
        else Ramp(color.model_dump_json(), color.model_copy(deep=True))
    )


def solid(paint: Paint) -> Rgba:
    """For colour glyphs, which take no gradient."""
    return (*parse_color(paint.gradient.placed_stops[0][1])[:3], 1) if isinstance(paint, Ramp) else paint


def painted(
    coverage: Coverage, paint: Paint, window: Rect, box: Scale, draw_gradient: DrawGradient
) -> Pixels:
    """Straight RGBA8, in the coverage's memory. A gradient spans `box`, a size in the window's pixels."""
    if isinstance(paint, Ramp):
        colors = draw_gradient(paint.gradient, box, window)
        coverage *= colors >> 24
        coverage += 127
        coverage //= 255
        coverage <<= 24
        coverage |= colors & 0xFFFFFF
    else:
        red, green, blue, alpha = paint
        if alpha < 1:
            coverage *= round(alpha * 65536)
            coverage += 32768
            coverage >>= 16
        coverage <<= 24
        coverage |= round(red * 255) | round(green * 255) << 8 | round(blue * 255) << 16
    return coverage.view(np.uint8).reshape(*coverage.shape, 4)


def over(front: Pixels, back: Pixels) -> Pixels:
    return np.asarray(
        Image.alpha_composite(as_image(np.ascontiguousarray(back)), as_image(np.ascontiguousarray(front)))
    )
