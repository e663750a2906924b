"""The curve of sRGB. Below zero it is mirrored, as in CSS."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from compositor.util.bands import in_parallel
from compositor.util.pixels import bands_of, fractions

Floats = NDArray[np.floating]


def decode_srgb(values: Floats) -> Floats:
    size = abs(values)
    return np.where(size <= 0.04045, values / 12.92, np.copysign(((size + 0.055) / 1.055) ** 2.4, values))


def light_in(pixels: NDArray[Any], dtype: type[np.floating] = np.float32) -> Floats:
    """Straight sRGB of any type, as premultiplied linear light. What is too bright for the type is clipped."""
    result, most = np.empty(pixels.shape, dtype), np.finfo(dtype).max

    def convert(rows: slice) -> None:
        alpha = (values := fractions(pixels[rows]))[..., 3:]
        result[rows] = (decode_srgb(values) * alpha).clip(-most, most)
        result[rows, :, 3:] = alpha

    in_parallel(convert, bands_of(pixels))
    return result


def encode_srgb(light: Floats) -> Floats:
    size = abs(light)
    return np.where(size <= 0.0031308, light * 12.92, np.copysign(1.055 * size ** (1 / 2.4) - 0.055, light))
