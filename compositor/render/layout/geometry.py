"""Transforms in float64, for any number of layers at once.

A matrix is 3 × 3 and acts on the column (x, y, 1). A span is an axis-aligned map: x scale, y scale, x offset, y offset.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from compositor.render.layout.formulas import Number
from compositor.util.rects import FAR, Rect

Floats = NDArray[Any]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]
Point = tuple[float, float]

HAIR = 1e-7
"""What rounding leaves of a distance that is meant to be zero, in pixels."""
IDENTITY = np.eye(3)
SAME = np.array([1.0, 1, 0, 0])
UNIT_SQUARE = np.array([[0.0, 1, 1, 0], [0, 0, 1, 1], [1, 1, 1, 1]])
"""Its corners as columns, clockwise from the top left."""


def as_matrix(span: ArrayLike) -> Floats:
    span = np.asarray(span)
    matrix = np.zeros((*span.shape[:-1], 9))
    matrix[..., (0, 4, 2, 5)], matrix[..., 8] = span, 1
    return matrix.reshape(*span.shape[:-1], 3, 3)


def joined(scale: ArrayLike, offset: ArrayLike) -> Floats:
    return np.concatenate((scale, offset), -1)


def chained(first: Number, second: Number) -> list[Number]:
    """Of two spans. Like `undone`, it serves in a formula."""
    (a, b, c, d), (e, f, g, h) = first, second
    return [a * e, b * f, c * e + g, d * f + h]


def undone(span: Number) -> list[Number]:
    return [1 / span[0], 1 / span[1], -span[2] / span[0], -span[3] / span[1]]


def moved(matrix: Floats, points: Floats = UNIT_SQUARE) -> Floats:
    """Points go in as columns of (x, y, 1), and come out as all x over all y."""
    result = matrix @ points
    return np.asarray(result[..., :2, :] / result[..., 2:, :])


def extent_of(points: Floats) -> Floats:
    """The least x and y of some points, and the greatest."""
    return joined(np.minimum.reduce(points, -1), np.maximum.reduce(points, -1))


def pixels_under(extent: Floats, margin: ArrayLike = -HAIR) -> NDArray[np.int32]:
    outward = np.ceil(np.minimum(np.maximum(extent * _OUTWARD + margin, -FAR), FAR))
    return np.asarray(outward * _OUTWARD, np.int32)


_OUTWARD = np.array([-1.0, -1, 1, 1])


def reach(matrix: Floats, rect: Rect) -> Rect:
    """The pixels under a rectangle once it is moved."""
    left, top, right, bottom = rect
    corners = np.array([[left, right, right, left], [top, top, bottom, bottom], [1.0, 1, 1, 1]])
    return as_rect(pixels_under(extent_of(moved(matrix, corners))))


def as_rect(edges: NDArray[Any]) -> Rect:
    left, top, right, bottom = edges.tolist()
    return left, top, right, bottom


def overlapping(rects: NDArray[np.int32], rect: Rect) -> Flags:
    left, top, right, bottom = rect
    return (rects[:, 0] < right) & (rects[:, 1] < bottom) & (rects[:, 2] > left) & (rects[:, 3] > top)


def nearest_whole(values: ArrayLike) -> Floats:
    whole: Floats = np.floor(np.add(values, 0.5 + HAIR))
    return whole


def turned(degrees: ArrayLike) -> NDArray[np.complex128]:
    """Cosine and sine as one number, exact at quarter turns."""
    turn: NDArray[np.complex128] = np.exp(np.remainder(degrees, 360) * (1j * np.pi / 180))
    return (turn + (16 + 16j)) - (16 + 16j)


def through(corners: Floats) -> Floats:
    """The perspective maps from the unit square onto sets of four corners."""
    a, b, c, d = (corners @ (1, 1j)).T
    skew = a - b + c - d
    skew[abs(skew) <= HAIR] = 0
    area = ((b - c).conj() * (d - c)).imag
    g, h = (skew.conj() * (d - c)).imag / area, ((b - c).conj() * skew).imag / area
    columns = np.stack([b - a + g * b, d - a + h * d, a], 1)
    return np.stack([columns.real, columns.imag, np.stack([g, h, np.ones(len(g))], 1)], 1)


def is_upright(matrix: Number) -> Number:
    """Whether its box's sides lie along the axes, as after any quarter turn. It serves in a formula."""
    (a, b, _), (d, e, _), (g, h, _) = matrix
    along, across = (abs(b) < HAIR) & (abs(d) < HAIR), (abs(a) < HAIR) & (abs(e) < HAIR)
    return (along | across) & (g == 0) & (h == 0)
