"""The rectangle of least area around a mask, at any angle."""

import numpy as np
from numpy.typing import NDArray


def oriented_box(runs: NDArray[np.int32]) -> NDArray[np.float64]:
    """4×2, clockwise. Its first side is the one that points most nearly to the right."""
    if not runs.size:
        return np.zeros((4, 2))
    columns, tops, bottoms = runs
    upper = _upper_hull(columns, tops)
    lower = -_upper_hull(-1 - columns[::-1], -bottoms[::-1])
    hull = np.concatenate([upper, lower])
    # One of the rectangle's sides lies along one of the hull's.
    turns = np.exp(1j * ((np.angle(hull - np.roll(hull, 1)) + np.pi / 4) % (np.pi / 2) - np.pi / 4))
    turned = hull / turns[:, None]
    best = (np.ptp(turned.real, 1) * np.ptp(turned.imag, 1)).argmin()
    xs, ys = np.sort(turned[best].real), np.sort(turned[best].imag)
    corners = (xs[[0, -1, -1, 0]] + 1j * ys[[0, 0, -1, -1]]) * turns[best]
    return np.stack([corners.real, corners.imag], 1).round(3) + 0.0


def _upper_hull(columns: NDArray[np.int32], tops: NDArray[np.int32]) -> NDArray[np.complex128]:
    """Of the corners of the columns' first pixels, from left to right."""
    firsts = np.diff(columns, prepend=columns[0] - 1) > 0
    hull: list[complex] = []
    for pixel in (columns[firsts] + 1j * tops[firsts]).tolist():
        for point in pixel, pixel + 1:
            while len(hull) > 1 and ((hull[-1] - hull[-2]).conjugate() * (point - hull[-1])).imag <= 0:
                hull.pop()
            hull.append(point)
    return np.array(hull)
