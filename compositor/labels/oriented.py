"""The rectangle of least area around a mask, at any angle."""

from typing import Any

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
    return np.asarray(np.stack([corners.real, corners.imag], 1).round(3) + 0.0)


def _upper_hull(columns: NDArray[np.int32], tops: NDArray[np.int32]) -> NDArray[np.complex128]:
    """Of the corners of the columns' first pixels, from left to right."""
    firsts = np.diff(columns, prepend=columns[0] - 1) > 0
    points = np.add.outer(columns[firsts] + 1j * tops[firsts], (0, 1)).ravel()
    # Where two pixels share a corner, it counts once.
    points = points[np.diff(points, prepend=np.inf) != 0]
    # A point that its neighbours rule out need not be looked at one by one.
    for _ in range(3):
        points = points[np.concatenate([[True], _turns(points[:-2], points[1:-1], points[2:]), [True]])]
    hull: list[complex] = []
    for point in points.tolist():
        while len(hull) > 1 and not _turns(hull[-2], hull[-1], point):
            hull.pop()
        hull.append(point)
    return np.array(hull)


def _turns(before: Any, point: Any, after: Any) -> Any:
    """Clockwise, and not straight on."""
    return ((point - before).conjugate() * (after - point)).imag > 0
