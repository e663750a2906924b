"""Colours and gradients, laid on a shape's coverage."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from compositor.scene.gradients import gradient_plane
from compositor.scene.paint import Gradient
from compositor.scene.values import Rgba, parse_color
from compositor.text.block import Rect
from compositor.util.pixels import Pixels, as_image

Coverage = NDArray[np.uint32]
"""From 0 to 255, with room for sums and to become RGBA where it lies."""

_SHADES = 1024
_PLACES: dict[str, Callable[..., Any]] = {
    "radial": np.hypot,
    "angular": lambda along, aside: np.arctan2(aside, along) / (2 * np.pi) % 1,
    "reflected": lambda along, _: abs(along),
    "diamond": lambda along, aside: abs(along) + abs(aside),
}


class Ramp(NamedTuple):
    """A gradient that can be part of a key."""

    stops: tuple[tuple[float, Rgba], ...]
    type: str
    angle: float
    center: tuple[float, float]
    radius: float | tuple[float, float] | None


Paint = Rgba | Ramp


def paint_of(color: str | Gradient) -> Paint:
    if isinstance(color, str):
        return parse_color(color)
    stops = tuple((at, parse_color(stop)) for at, stop in color.placed_stops)
    return Ramp(stops, color.type, color.angle, color.center, color.radius)


def solid(paint: Paint) -> Rgba:
    """For colour glyphs, which take no gradient."""
    return (*paint.stops[0][1][:3], 1) if isinstance(paint, Ramp) else paint


def painted(coverage: Coverage, paint: Paint, window: Rect, box: tuple[float, float]) -> Pixels:
    """Straight RGBA8, in the coverage's memory. A gradient spans `box`, a size in the window's pixels."""
    if isinstance(paint, Ramp):
        colors = _shades(paint).take(_shade_numbers(paint, window, box))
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


def _shades(ramp: Ramp) -> NDArray[np.uint32]:
    positions, colors = (np.array(each) for each in zip(*ramp.stops, strict=True))
    colors[:, :3] *= colors[:, 3:]
    shades = np.stack([np.interp(np.linspace(0, 1, _SHADES), positions, each) for each in colors.T], 1)
    shades[:, :3] /= np.maximum(shades[:, 3:], 1e-9)
    words: NDArray[np.uint32] = np.rint(shades * 255).astype(np.uint8).view("<u4")[:, 0]
    return words


def _shade_numbers(ramp: Ramp, window: Rect, box: tuple[float, float]) -> NDArray[np.int16]:
    x, y = ((np.arange(window[axis], window[axis + 2]) + 0.5) / max(box[axis], 1e-6) for axis in (0, 1))
    to_along, to_aside = gradient_plane(ramp, np.maximum(box, 1e-6))
    position = (x * to_along[0] + to_along[2]) + y[:, None] * to_along[1]
    if ramp.type != "linear":
        aside = (x * to_aside[0] + to_aside[2]) + y[:, None] * to_aside[1]
        position = _PLACES[ramp.type](position, aside)
    numbers: NDArray[np.int16] = (position.clip(0, 1) * (_SHADES - 1) + 0.5).astype(np.int16)
    return numbers
