"""Where an image is opaque, mixed or empty, as a few rectangles.

Opaque cells can hide what is behind them and empty ones need no drawing, so only the mixed ones cost a blend.
The image is judged once, in one pass over its alpha.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from compositor.pixels import Pixels, is_opaque

_LEAST_SIDE = 12
_MOST_ACROSS = 64
_EMPTY, _MIXED, _OPAQUE = 0, 1, 2
# Beyond an image its edge pixels go on, and so do its outer cells.
_FAR = 1e9


@dataclass(frozen=True, slots=True, eq=False)
class Cells:
    rects: NDArray[np.float64]
    """Rows of left, top, right, bottom as fractions of the image, and 1 if opaque. Empty cells are left out."""
    core: tuple[float, float, float, float] | None = None
    """A large rectangle that is all opaque."""

    @property
    def nbytes(self) -> int:
        return self.rects.nbytes


ALL_OPAQUE = Cells(np.array([[-_FAR, -_FAR, _FAR, _FAR, 1]]), (-_FAR, -_FAR, _FAR, _FAR))
ALL_MIXED = Cells(np.array([[-_FAR, -_FAR, _FAR, _FAR, 0]]))


def classify(pixels: Pixels) -> Cells:
    if is_opaque(pixels):
        return ALL_OPAQUE
    alpha = np.ascontiguousarray(pixels[..., 3])
    height, width = alpha.shape
    side = max(_LEAST_SIDE, -(-max(width, height) // _MOST_ACROSS))
    least, most = (_over_cells(extreme, _over_cells(extreme, alpha, side).T, side).T for extreme in _EXTREMES)
    kinds = np.where(least == 255, _OPAQUE, np.where(most == 0, _EMPTY, _MIXED))
    rects = np.array(_merged(kinds), np.float64).reshape(-1, 5)
    rects[:, :4] = np.minimum(rects[:, :4] * side / (width, height, width, height), 1)
    areas = (rects[:, 2] - rects[:, 0]) * (rects[:, 3] - rects[:, 1]) * rects[:, 4]
    edges = rects[:, :4]
    edges[edges == 0], edges[edges == 1] = -_FAR, _FAR
    return Cells(rects, tuple(rects[areas.argmax(), :4].tolist()) if areas.any() else None)


_EXTREMES = np.minimum, np.maximum


def _over_cells(extreme: np.ufunc, rows: NDArray[np.uint8], side: int) -> NDArray[np.uint8]:
    """The extreme of each band of rows and of the row on either side, which a bilinear filter also reads."""
    return np.stack(
        [extreme.reduce(rows[max(top - 1, 0) : top + side + 1]) for top in range(0, len(rows), side)]
    )


def _merged(kinds: NDArray[np.int_]) -> list[list[int]]:
    """Runs of like cells along each row, each joined to the run above where the two line up."""
    rects: list[list[int]] = []
    latest: dict[tuple[int, int, int], list[int]] = {}
    rows, edges = np.nonzero(np.diff(kinds, prepend=_EMPTY, append=_EMPTY))
    for row, left, right in zip(rows.tolist(), edges.tolist(), edges[1:].tolist(), strict=False):
        if left < kinds.shape[1] and (kind := int(kinds[row, left])) != _EMPTY:
            above = latest.get((left, right, kind))
            if above and above[3] == row:
                above[3] += 1
            else:
                rects.append([left, row, right, row + 1, kind == _OPAQUE])
                latest[left, right, kind] = rects[-1]
    return rects
