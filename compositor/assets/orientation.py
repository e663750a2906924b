"""Turns stored pixels upright, by the eight orientations of EXIF."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# The steps along the rows and the columns, taken after the transposition that 5 to 8 call for.
_STEPS = {1: (1, 1), 2: (1, -1), 3: (-1, -1), 4: (-1, 1), 5: (1, 1), 6: (1, -1), 7: (-1, -1), 8: (-1, 1)}


def turned_size(size: tuple[int, int], orientation: int) -> tuple[int, int]:
    """The upright size for a stored one, or the reverse."""
    return (size[1], size[0]) if orientation >= 5 else size


def extent_of(width: float, height: float, orientation: int) -> tuple[float, float, float, float]:
    """Where an upright picture lies among its pixels, if the last that were stored are only partly its own."""
    down, across = _STEPS[orientation]
    left, top = -width % 1 * (across < 0), -height % 1 * (down < 0)
    return left, top, left + width, top + height


def upright(samples: NDArray[Any], orientation: int) -> NDArray[Any]:
    """H×W×C in, and contiguous out."""
    samples = np.ascontiguousarray(samples)
    # Moving each pixel as one item is several times quicker than moving its channels.
    pixel_bytes = samples.shape[2] * samples.itemsize
    whole = samples.view(np.uint32 if pixel_bytes == 4 else f"V{pixel_bytes}")[..., 0]
    down, across = _STEPS[orientation]
    turned = np.ascontiguousarray((whole.T if orientation >= 5 else whole)[::down, ::across])
    return turned.view(samples.dtype).reshape(*turned.shape, -1)
