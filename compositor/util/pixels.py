"""Straight RGBA8 arrays: the form in which pictures enter and leave the engine."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Pixels = NDArray[np.uint8]


def is_opaque(pixels: Pixels) -> bool:
    """Whether contiguous H×W×4 pixels all have alpha 255."""
    # Alpha is a little-endian word's top byte, and a scan of words is far quicker than a strided one.
    return bool(pixels.view("<u4").min() >= 0xFF000000)


def as_image(pixels: Pixels, mode: str = "RGBA") -> Image.Image:
    """A Pillow image on the same memory as contiguous H×W×4 pixels. Mode `RGBX` ignores alpha."""
    height, width, _ = pixels.shape
    return Image.frombuffer(mode, (width, height), pixels, "raw", mode, 0, 1)
