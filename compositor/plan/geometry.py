"""Rectangles and 3 × 3 matrices as plain tuples: for one layer at a time, NumPy costs more than it saves."""

from collections.abc import Iterable, Sequence
from math import ceil, cos, floor, hypot, radians, sin

import numpy as np

Point = tuple[float, float]
# Whole pixels: left, top, right, bottom.
Rect = tuple[int, int, int, int]
Bounds = tuple[float, float, float, float]
# Row by row, acting on the column (x, y, 1).
Matrix = tuple[float, float, float, float, float, float, float, float, float]
# An axis-aligned map: x scale, y scale, x offset, y offset.
Span = tuple[float, float, float, float]

IDENTITY: Matrix = (1, 0, 0, 0, 1, 0, 0, 0, 1)
SAME: Span = (1, 1, 0, 0)
EVERYWHERE: Rect = (-(2**30), -(2**30), 2**30, 2**30)
UNIT_SQUARE: tuple[Point, Point, Point, Point] = ((0, 0), (1, 0), (1, 1), (0, 1))

# What rounding leaves of a distance that is meant to be zero, in pixels.
HAIR = 1e-7


def size_of(rect: Rect) -> tuple[int, int]:
    return rect[2] - rect[0], rect[3] - rect[1]


def area_of(rect: Rect) -> int:
    return (rect[2] - rect[0]) * (rect[3] - rect[1])


def overlap(one: Rect, other: Rect) -> Rect | None:
    left, right = max(one[0], other[0]), min(one[2], other[2])
    top, bottom = max(one[1], other[1]), min(one[3], other[3])
    return (left, top, right, bottom) if left < right and top < bottom else None


def union(rects: Iterable[Rect]) -> Rect:
    lefts, tops, rights, bottoms = zip(*rects, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def contains(outer: Rect, inner: Rect) -> bool:
    return overlap(outer, inner) == inner


def grown(rect: Rect, across: float, down: float | None = None) -> Rect:
    x, y = ceil(across), ceil(across if down is None else down)
    return rect[0] - x, rect[1] - y, rect[2] + x, rect[3] + y


def corners_of(bounds: Bounds) -> tuple[Point, Point, Point, Point]:
    left, top, right, bottom = bounds
    return (left, top), (right, top), (right, bottom), (left, bottom)


def bounds_of(points: Iterable[Point]) -> Bounds:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def pixels_under(bounds: Bounds) -> Rect:
    left, top, right, bottom = bounds
    return floor(left + HAIR), floor(top + HAIR), ceil(right - HAIR), ceil(bottom - HAIR)


def nearest_whole(value: float) -> int:
    return floor(value + 0.5 + HAIR)


def product(outer: Matrix, inner: Matrix) -> Matrix:
    """`inner` first, then `outer`."""
    if outer is IDENTITY:
        return inner
    a, b, c, d, e, f, g, h, i = outer
    j, k, m, n, p, q, r, s, t = inner
    return (
        a * j + b * n + c * r, a * k + b * p + c * s, a * m + b * q + c * t,
        d * j + e * n + f * r, d * k + e * p + f * s, d * m + e * q + f * t,
        g * j + h * n + i * r, g * k + h * p + i * s, g * m + h * q + i * t,
    )  # fmt: skip


def inverse(matrix: Matrix) -> Matrix:
    a, b, c, d, e, f, g, h, i = matrix
    k = 1 / determinant(matrix)
    return (
        (e * i - f * h) * k, (c * h - b * i) * k, (b * f - c * e) * k,
        (f * g - d * i) * k, (a * i - c * g) * k, (c * d - a * f) * k,
        (d * h - e * g) * k, (b * g - a * h) * k, (a * e - b * d) * k,
    )  # fmt: skip


def determinant(matrix: Matrix) -> float:
    a, b, c, d, e, f, g, h, i = matrix
    return a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g)


def moved(matrix: Matrix, points: Iterable[Point] = UNIT_SQUARE) -> list[Point]:
    a, b, c, d, e, f, g, h, i = matrix
    return [((a * x + b * y + c) / (w := g * x + h * y + i), (d * x + e * y + f) / w) for x, y in points]


def reach(matrix: Matrix, bounds: Bounds = (0, 0, 1, 1)) -> Rect:
    """The pixels under a rectangle once it is moved."""
    if not is_affine(matrix):
        return pixels_under(bounds_of(moved(matrix, corners_of(bounds))))
    a, b, c, d, e, f, _, _, _ = matrix
    left, top, right, bottom = bounds
    x, y, width, height = (left + right) / 2, (top + bottom) / 2, (right - left) / 2, (bottom - top) / 2
    x, y = a * x + b * y + c, d * x + e * y + f
    across, down = abs(a) * width + abs(b) * height, abs(d) * width + abs(e) * height
    return pixels_under((x - across, y - down, x + across, y + down))


def is_affine(matrix: Matrix) -> bool:
    return matrix[6] == 0 == matrix[7]


def extent(matrix: Matrix, at: Point = (0, 0)) -> Point:
    """How far apart the unit square's opposite sides seem from a point of it, once it is moved."""
    a, b, _, d, e, _, g, h, i = matrix
    if g or h:
        ((x, y),) = moved(matrix, [at])
        w = g * at[0] + h * at[1] + i
        a, b, d, e = (a - x * g) / w, (b - x * h) / w, (d - y * g) / w, (e - y * h) / w
    area = abs(a * e - b * d)
    return (area / hypot(b, e), area / hypot(a, d)) if area else (0, 0)


def as_matrix(span: Span) -> Matrix:
    return span[0], 0, span[2], 0, span[1], span[3], 0, 0, 1


def chained(first: Span, second: Span) -> Span:
    x, y, left, top = second
    return first[0] * x, first[1] * y, first[2] * x + left, first[3] * y + top


def onto(bounds: Bounds) -> Span:
    """From the unit square onto a rectangle."""
    return bounds[2] - bounds[0], bounds[3] - bounds[1], bounds[0], bounds[1]


def undone(span: Span) -> Span:
    return 1 / span[0], 1 / span[1], -span[2] / span[0], -span[3] / span[1]


def turn(degrees: float) -> Point:
    """Cosine and sine, exact at quarter turns."""
    quarters, rest = divmod(degrees, 90)
    if rest == 0:
        return ((1, 0), (0, 1), (-1, 0), (0, -1))[int(quarters) % 4]
    return cos(radians(degrees)), sin(radians(degrees))


def through(corners: Sequence[Point]) -> Matrix:
    """The perspective map from the unit square onto four corners."""
    (x0, y0), (x1, y1), (x2, y2), (x3, y3) = corners
    skew = x0 - x1 + x2 - x3, y0 - y1 + y2 - y3
    g = h = 0.0
    if hypot(*skew) > HAIR:
        g, h = np.linalg.solve([[x1 - x2, x3 - x2], [y1 - y2, y3 - y2]], skew).tolist()
    return x1 - x0 + g * x1, x3 - x0 + h * x3, x0, y1 - y0 + g * y1, y3 - y0 + h * y3, y0, g, h, 1


def is_upright(box: Matrix) -> bool:
    """Whether its sides lie along the axes, as after any quarter turn."""
    a, b, _, d, e, _, g, h, _ = box
    return not (g or h) and (abs(b) < HAIR > abs(d) or abs(a) < HAIR > abs(e))


def snapped(box: Matrix) -> Matrix | None:
    """An upright box with its edges on whole pixels, at least one apart; None for any other box."""
    if not is_upright(box):
        return None
    a, b, x, d, e, y, *_ = box
    if abs(b) + abs(d) <= abs(a) + abs(e):
        (x, a), (y, e) = _snapped_side(x, a), _snapped_side(y, e)
        return a, 0, x, 0, e, y, 0, 0, 1
    (x, b), (y, d) = _snapped_side(x, b), _snapped_side(y, d)
    return 0, b, x, d, 0, y, 0, 0, 1


def _snapped_side(start: float, length: float) -> tuple[int, int]:
    low = nearest_whole(min(start, start + length))
    high = max(nearest_whole(max(start, start + length)), low + 1)
    return (low, high - low) if length >= 0 else (high, low - high)


def is_on_pixels(box: Matrix) -> bool:
    """Whether a box is axis-aligned with every edge between whole pixels."""
    a, b, x, d, e, y, g, h, _ = box
    return (b == 0 == d or a == 0 == e) and not (g or h or (a + b) % 1 or (d + e) % 1 or x % 1 or y % 1)
