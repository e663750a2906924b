"""What is known of a texture in small square cells, so that a tile need not look at its texels.

For an image, a summed-area table answers for any rectangle in four reads. It counts the cells that are not opaque in
the low half of a word, and those that are not clear in the high half. A depth map has each cell's range.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

_LEAST_SIDE = 4
_MOST_ACROSS = 255  # So that every count fits its half.
_MOST_RANGES_ACROSS = 512
_COUNTS = np.array([0, 1, 1 << 16, 1 | 1 << 16], np.uint32)


@dataclass(frozen=True, slots=True, eq=False)
class Cells:
    side: int
    """In texels."""
    words: NDArray[np.uint32]

    @property
    def nbytes(self) -> int:
        return self.words.nbytes


def alpha_words(alpha: NDArray[np.float32]) -> NDArray[np.uint32]:
    """For `classify`. Only an alpha of 0 is clear, and only one of 1 opaque."""
    return np.where(alpha < 1, (alpha > 0) * np.uint32(1 << 24), np.uint32(0xFF000000))


def classify(words: NDArray[np.uint32]) -> Cells | None:
    """None if it is opaque all over. Alpha is a word's top byte, so words compare as their alphas do."""
    if is_flat := len(words) < _LEAST_SIDE:  # It has too few rows for combining them to make it any smaller.
        words = words.T
    side = max(_LEAST_SIDE, -(-max(words.shape) // _MOST_ACROSS))
    not_opaque = _over_rows(np.minimum, words, side) < 0xFF000000
    if not not_opaque.any():
        return None
    not_clear = _over_rows(np.maximum, words, side) > 0x00FFFFFF
    # NumPy is slow to reduce a short last axis, so columns are turned into rows.
    flags = not_opaque.view(np.uint8) + 2 * not_clear.view(np.uint8)
    cells = _over_rows(np.bitwise_or, np.ascontiguousarray(flags.T), side)
    cells = cells if is_flat else cells.T
    sums = np.zeros((len(cells) + 1, cells.shape[1] + 1), np.uint32)
    _COUNTS.take(cells, out=sums[1:, 1:], mode="clip")
    return Cells(side, sums.cumsum(0, out=sums).cumsum(1, out=sums))


def ranges_of(values: NDArray[np.float32]) -> Cells:
    """They lie within 0 and 1. A word has the least and the greatest as 16-bit fractions, rounded outwards."""
    side = max(_LEAST_SIDE, -(-max(values.shape) // _MOST_RANGES_ACROSS))
    ends = [
        outwards(
            _over_rows(extreme, np.ascontiguousarray(_over_rows(extreme, values, side).T), side).T
            * np.float64(65535)
        )
        for extreme, outwards in ((np.minimum, np.floor), (np.maximum, np.ceil))
    ]
    return Cells(side, np.dstack(ends).astype("<u2", order="C").view(np.uint32)[..., 0])


def _over_rows(combine: np.ufunc, values: NDArray[Any], side: int) -> NDArray[Any]:
    """Each run of so many rows becomes one."""
    whole = (len(values) - 1) // side
    combined = np.empty((whole + 1, values.shape[1]), values.dtype)
    combine.reduce(values[: whole * side].reshape(whole, side, values.shape[1]), 1, out=combined[:-1])
    combine.reduce(values[whole * side :], 0, out=combined[-1])
    return combined
