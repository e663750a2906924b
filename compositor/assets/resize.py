"""Resampling that neither aliases nor lets hidden colour bleed.

It is done in float. In eight bits a faint pixel would lose its hue, and Pillow would clip the filter's overshoot
between its two passes.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from compositor.bands import bands, in_parallel
from compositor.pixels import Pixels, is_opaque

Plane = NDArray[np.float32]
Shrink = Callable[[Plane], Plane]

# Whole blocks are averaged first, as far as leaves the bicubic filter this much to reduce.
_REDUCING_GAP = 3
_BAND_PIXELS = 1 << 18
# Each band also filters a margin of its neighbours' rows, which short bands would spend their time on.
_LEAST_BAND_ROWS = 48


def resize(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    """Straight RGBA8 at `size` (width, height), by a bicubic filter on premultiplied values."""
    pixels = np.ascontiguousarray(pixels)
    source_height, source_width, _ = pixels.shape
    width, height = size
    if size == (source_width, source_height):
        return pixels
    resample = _opaque if is_opaque(pixels) else _translucent
    result = np.empty((height, width, 4), np.uint8)
    step = source_height / height
    block = max(1, source_width // (width * _REDUCING_GAP)), max(1, int(step / _REDUCING_GAP))
    reach = 2 * max(step, 1) + block[1]

    def fill(rows: slice) -> None:
        top, bottom = (row * source_height / height for row in (rows.start, rows.stop))
        first = max(0, int(top - reach)) // block[1] * block[1]  # All bands share one grid of blocks.
        box = 0, (top - first) / block[1], source_width / block[0], (bottom - first) / block[1]

        def shrink(plane: Plane) -> Plane:
            image = Image.fromarray(plane)
            coarse = image if block == (1, 1) else image.reduce(block)
            return np.asarray(coarse.resize((width, rows.stop - rows.start), Image.Resampling.BICUBIC, box))

        resample(pixels[first : int(bottom + reach) + block[1] + 1], shrink, result[rows])

    in_parallel(fill, bands(height, min(pixels.size // 4 // _BAND_PIXELS, height // _LEAST_BAND_ROWS)))
    return result


def _opaque(pixels: Pixels, shrink: Shrink, out: Pixels) -> None:
    out[..., 3] = 255
    for channel in range(3):
        out[..., channel] = _levels(shrink(pixels[..., channel].astype(np.float32)))


def _translucent(pixels: Pixels, shrink: Shrink, out: Pixels) -> None:
    alpha = pixels[..., 3].astype(np.float32)
    coverage = shrink(alpha)
    out[..., 3] = _levels(coverage)
    inverse = np.divide(1, coverage, out=np.zeros_like(coverage), where=coverage >= 0.5)
    for channel in range(3):
        out[..., channel] = _levels(shrink(pixels[..., channel] * alpha) * inverse)


def _levels(plane: Plane) -> Plane:
    """Ready to be truncated."""
    plane = plane + np.float32(0.5)
    return plane.clip(0, 255, out=plane)
