"""Where an image is opaque and where it is clear, in a form that answers for any rectangle in four reads.

The image is judged once, in small square cells. A summed-area table counts the cells that are not opaque in
the low half of a word, and those that are not clear in the high half.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from compositor.util.pixels import Pixels, is_opaque

_LEAST_SIDE = 4
_MOST_ACROSS = 255  # So that every count fits its half.


@dataclass(frozen=True, slots=True, eq=False)
class Cells:
    side: int
    """In texels."""
    sums: NDArray[np.uint32]
    """At [row, column]: the counts over all the cells above and to the left."""

    @property
    def nbytes(self) -> int:
        return self.sums.nbytes


def classify(pixels: Pixels) -> Cells | None:
    """None if it is opaque all over."""
    if is_opaque(pixels):
        return None
    height, width, _ = pixels.shape
    side = max(_LEAST_SIDE, -(-max(width, height) // _MOST_ACROSS))
    alpha = np.ascontiguousarray(pixels[..., 3])
    least, most = (_over_cells(extreme, alpha, side) for extreme in (np.minimum, np.maximum))
    counts = np.pad((least < 255) + (most > 0) * np.uint32(1 << 16), (1, 0))
    return Cells(side, counts.cumsum(0, np.uint32).cumsum(1, np.uint32))


def _over_cells(extreme: np.ufunc, alpha: NDArray[np.uint8], side: int) -> NDArray[np.uint8]:
    """Twice over whole rows, since NumPy is slow to reduce a short last axis."""
    for _ in range(2):
        whole, rest = np.split(alpha, [(len(alpha) - 1) // side * side])
        cells = (
            extreme.reduce(whole.reshape(-1, side, alpha.shape[1]), 1),
            extreme.reduce(rest, keepdims=True),
        )
        alpha = np.ascontiguousarray(np.concatenate(cells).T)
    return alpha
