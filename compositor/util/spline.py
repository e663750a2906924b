"""The curve that Photoshop draws through points."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def spline(points: ArrayLike, at: NDArray[np.float64]) -> NDArray[np.float64]:
    """The natural cubic spline, level beyond its ends."""
    xs, ys = np.asarray(points, float).T
    gaps = np.diff(xs)
    bends = np.zeros(len(xs))
    if len(xs) > 2:
        system = np.diag(2 * (gaps[:-1] + gaps[1:])) + np.diag(gaps[1:-1], 1) + np.diag(gaps[1:-1], -1)
        bends[1:-1] = np.linalg.solve(system, 6 * np.diff(np.diff(ys) / gaps))
    at = at.clip(xs[0], xs[-1])
    piece = (xs.searchsorted(at) - 1).clip(0, len(gaps) - 1)
    after = (at - xs[piece]) / gaps[piece]
    before = 1 - after
    bow = ((before**3 - before) * bends[piece] + (after**3 - after) * bends[piece + 1]) * gaps[piece] ** 2 / 6
    values: NDArray[np.float64] = before * ys[piece] + after * ys[piece + 1] + bow
    return values
