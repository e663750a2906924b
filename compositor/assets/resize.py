"""Bicubic resampling that neither aliases nor lets hidden colour bleed.

It is done in float: in eight bits a faint pixel would lose its hue, and the filter's overshoot would be clipped between
its two passes.
"""

from functools import lru_cache
from math import ceil, floor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from compositor.devices.cpu.filters import as_texels, run_filter
from compositor.devices.declarations import WGSL
from compositor.devices.protocol import Texels
from compositor.util.pixels import Pixels, is_opaque
from compositor.util.rects import parts_of

Extent = tuple[float, float, float, float]
"""Left, top, right and bottom, in pixels of the source."""

# A greater reduction is begun with a smaller one, so that the kernel's ring of rows stays small.
_MOST_REDUCTION, _FIRST_REDUCTION = 64, 8
# The kernel goes down so many rows of the result, whose sources the next columns then find in the processor's cache.
_BAND_ROWS = 256
# Weights are worked out for so many outputs at a time, since they take far more memory than a thin image does.
_SECTION = 2048


def resize(pixels: Pixels, size: tuple[int, int], extent: Extent | None = None) -> Pixels:
    """Straight RGBA8 at `size` (width, height), by a bicubic filter on premultiplied values.

    Only the pixels that `extent` touches count.
    """
    return _resized(pixels, size, extent, is_sharp=True)


def resize_plane(
    plane: NDArray[np.float32], size: tuple[int, int], extent: Extent | None, is_sharp: bool
) -> NDArray[np.float32]:
    """Unless it `is_sharp`, by a tent filter, which never overshoots."""
    return _resized(plane[..., None], size, extent, is_sharp)[..., 0]


def _resized(
    pixels: NDArray[Any], size: tuple[int, int], extent: Extent | None, is_sharp: bool
) -> NDArray[Any]:
    """Each pixel is one word."""
    left, top, right, bottom = extent or (0, 0, pixels.shape[1], pixels.shape[0])
    (width, height), is_plane = size, pixels.dtype.kind == "f"
    if size == (right - left, bottom - top) and left % 1 == top % 1 == 0:
        return np.ascontiguousarray(pixels[int(top) : int(bottom), int(left) : int(right)])
    if (first := (_first_side(right - left, width), _first_side(bottom - top, height))) != size:
        return _resized(_resized(pixels, first, extent, is_sharp), size, None, is_sharp)
    if ceil(right) % 2 and ceil(right) < 4 * max((right - left) / width, 1) + 1:
        pixels = np.pad(pixels, ((0, 0), (0, 1), (0, 0)))  # The last pair of taps would pass the row's end.
    source = as_texels(pixels := np.ascontiguousarray(pixels))
    params = is_plane or is_opaque(pixels[floor(top) : ceil(bottom), floor(left) : ceil(right)]), is_plane
    result = Texels.empty((0, 0, width, height))
    for part in parts_of(result.rect, _SECTION, _BAND_ROWS):
        across = _filter(left, right, width, part[0] // _SECTION, 2, is_sharp)
        down = _filter(top, bottom, height, part[1] // _SECTION, 1, is_sharp)
        ring_planes = ceil((1 << (_taps(down) - 1).bit_length()) * 4 / WGSL.TILE)
        run_filter("resample", part, result, source, across, down, params=params, stack_planes=ring_planes)
    return result.words.view(pixels.dtype).reshape(height, width, -1)


def _first_side(source: float, target: int) -> int:
    return int(source // _FIRST_REDUCTION) if source > _MOST_REDUCTION * target else target


@lru_cache(64)
def _filter(start: float, end: float, outputs: int, section: int, multiple: int, is_sharp: bool) -> Texels:
    """Catmull-Rom's weights, or a tent's, along one axis, as the kernel takes them, for a `multiple` of taps."""
    step = (end - start) / outputs
    stretch, low, high = max(step, 1), floor(start), ceil(end)
    taps = multiple * ceil(min(high - low, 4 * stretch) / multiple)
    first, last = section * _SECTION, min((section + 1) * _SECTION, outputs)
    centres = start + (np.arange(first, last) + 0.5) * step - 0.5
    firsts = np.ceil(centres - 2 * stretch).clip(low, high - taps).clip(0)
    inputs = firsts + np.arange(taps)[:, None]
    apart = np.minimum(abs(inputs - centres) / stretch, 2)
    near, far = (1.5 * apart - 2.5) * apart**2 + 1, ((2.5 - 0.5 * apart) * apart - 4) * apart + 2
    curve = np.where(apart < 1, near, far) if is_sharp else np.maximum(1 - apart, 0)
    weights = curve * ((low <= inputs) & (inputs < high))
    words = np.vstack([firsts.astype(np.uint32), np.float32(weights / weights.sum(0)).view(np.uint32)])
    return Texels((first, 0, last, 1 + taps), words[None])


def _taps(filter: Texels) -> int:
    return filter.rect[3] - 1
