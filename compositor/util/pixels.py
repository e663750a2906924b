"""Straight RGBA arrays: the form in which pictures enter and leave the engine, most often in eight bits."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from compositor.util.bands import bands

_BAND_PIXELS = 1 << 16

Pixels = NDArray[np.uint8]
SAMPLE_TYPES: dict[int, type[np.generic]] = {8: np.uint8, 16: np.uint16, 32: np.float32}
"""Of a picture, by its `bits`."""


def bands_of(samples: NDArray[Any]) -> list[slice]:
    """Runs of rows that stay in the processor's cache."""
    return bands(len(samples), samples.shape[0] * samples.shape[1] // _BAND_PIXELS)


def fractions(samples: NDArray[Any]) -> NDArray[np.float32]:
    """Whole numbers span 0 to 1. Floats stay as they are."""
    if samples.dtype.kind == "f":
        return samples.astype(np.float32)
    return np.asarray(np.divide(samples, np.iinfo(samples.dtype).max, dtype=np.float32))


def quantised(samples: NDArray[Any], bits: int) -> NDArray[Any]:
    """At the nearest of 8 or 16 bits' levels."""
    dtype = SAMPLE_TYPES[bits]
    if samples.dtype == dtype:
        return samples
    if samples.dtype == np.uint16:
        return np.asarray((samples + np.uint32(128)) // 257, np.uint8)
    return np.asarray(np.nan_to_num(fractions(samples)).clip(0, 1) * (2**bits - 1) + 0.5).astype(dtype)


def is_opaque(pixels: NDArray[Any]) -> bool:
    """Whether contiguous H×W×4 pixels all have a whole alpha."""
    if pixels.dtype != np.uint8:
        return bool(fractions(pixels[..., 3].min()) >= 1)
    # Alpha is a little-endian word's top byte, and a scan of words is far quicker than a strided one.
    return bool(pixels.view("<u4").min() >= 0xFF000000)


def as_image(pixels: Pixels, mode: str = "RGBA") -> Image.Image:
    """A Pillow image on the same memory as contiguous H×W×4 pixels. Mode `RGBX` ignores alpha."""
    height, width, _ = pixels.shape
    return Image.frombuffer(mode, (width, height), pixels, "raw", mode, 0, 1)
