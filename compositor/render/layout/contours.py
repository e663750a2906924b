"""Shapes as chains of straight lines, in a box's pixels. A point is a complex number."""

from collections.abc import Sequence
from math import ceil, comb, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from compositor.errors import LimitExceeded
from compositor.scene.shapes import Path, Radius, Star, Subpath, parse_path
from compositor.scene.units import number_in
from compositor.scene.values import Point

Points = NDArray[np.complex128]
AnyShape = str | Sequence[Point] | Star | Path

MOST_POINTS = 200_000
_MOST_STEPS = 1024
# A curve begins and ends with so short a step, which gives caps and joins its true direction.
_FIRST_STEP = 1e-4


class Contour(NamedTuple):
    points: Points
    corners: NDArray[np.bool_]
    """Which of them are not within a curve."""
    is_closed: bool = True


def check_points(count: float, field: str) -> None:
    if count > MOST_POINTS:
        raise LimitExceeded(f"it would be drawn with more than {MOST_POINTS:,} lines", field=field)


def contours_of(shape: AnyShape, radius: Radius, size: Point, tolerance: float) -> list[Contour]:
    """No line strays from a curve by more than `tolerance`."""
    if isinstance(shape, str):
        return [rounded_box("50%" if shape == "ellipse" else radius, size, tolerance)]
    if isinstance(shape, Path):
        return _path(shape, size, tolerance)
    if isinstance(shape, Star):
        points = -1j * np.exp(1j * np.pi * np.arange(2 * shape.star) / shape.star)
        points[1::2] *= shape.inner
        points = _fitted(points, (points.real.min(), -1, points.real.max(), points.imag.max()), size)
    else:
        points = np.array(shape, float) @ np.array((1, 1j))
    return [Contour(points, np.ones(len(points), bool))]


def radii_of(radius: Radius, size: Point) -> NDArray[np.float64]:
    """Across and down for each corner, clockwise from the top left. As in CSS, all shrink if any two would overlap."""
    given = radius if isinstance(radius, tuple) else (radius,) * 4
    radii = np.array(
        [
            np.multiply(size, number_in(each) / 100) if isinstance(each, str) else (each, each)
            for each in given
        ]
    )
    widths, heights = radii[(0, 3), 0] + radii[(1, 2), 0], radii[(0, 1), 1] + radii[(3, 2), 1]
    return np.asarray(radii / max(1, widths.max() / size[0], heights.max() / size[1]))


def rounded_box(radius: Radius, size: Point, tolerance: float) -> Contour:
    """Clockwise from the top edge."""
    arcs, radii = [], radii_of(radius, size)
    for corner, (u, v) in (1, (1, 0)), (2, (1, 1)), (3, (0, 1)), (0, (0, 0)):
        across, down = radii[corner]
        shares = (
            _steps(np.pi / 2 * sqrt(max(across, down) / (8 * tolerance))) if across * down else np.zeros(1)
        )
        turns = np.exp(0.5j * np.pi * (corner + 2 + shares))
        x = u * size[0] + across * (1 - 2 * u + turns.real)
        arcs.append(x + 1j * (v * size[1] + down * (1 - 2 * v + turns.imag)))
    points = np.roll(np.concatenate(arcs), 1)
    return Contour(points, np.roll(np.concatenate([np.full(len(arc), len(arc) == 1) for arc in arcs]), 1))


def _steps(count: float) -> NDArray[np.float64]:
    """From 0 to 1."""
    inner = np.linspace(0, 1, min(ceil(count), _MOST_STEPS) + 1)[1:-1]
    return np.concatenate([(0, _FIRST_STEP), inner, (1 - _FIRST_STEP, 1)])


def _fitted(points: Points, bounds: Sequence[float], size: Point) -> Points:
    """A straight line, which has no breadth to stretch, runs through the middle."""
    x, y = (
        size[axis] * ((values - low) / (high - low) if high - low > 1e-9 else 0 * values + 0.5)
        for axis, (values, low, high) in enumerate(
            zip((points.real, points.imag), bounds, bounds[2:], strict=False)
        )
    )
    return np.asarray(x + 1j * y)


def _path(shape: Path, size: Point, tolerance: float) -> list[Contour]:
    subpaths, bounds = parse_path(shape.path)
    count = 0

    def flattened(subpath: Subpath) -> Contour:
        nonlocal count
        controls = _fitted(np.concatenate(subpath.segments), bounds, size)
        parts, start = [controls[:1]], 0
        for segment in subpath.segments:
            parts.append(_along(controls[start : (start := start + len(segment))], tolerance))
            check_points(count := count + len(parts[-1]), "shape")
        corners = np.zeros(sum(map(len, parts)), bool)
        corners[np.cumsum(list(map(len, parts))) - 1] = True
        return Contour(np.concatenate(parts), corners, subpath.is_closed)

    return list(map(flattened, subpaths))


def _along(controls: Points, tolerance: float) -> Points:
    """The points of a Bézier curve after its first. Wang's formula says how many it takes."""
    if (degree := len(controls) - 1) == 1:
        return controls[1:]
    shares = _steps(sqrt(degree * (degree - 1) * abs(np.diff(controls, 2)).max() / (8 * tolerance)))[1:]
    weights = [comb(degree, n) * shares**n * (1 - shares) ** (degree - n) for n in range(degree + 1)]
    return np.asarray(controls @ weights)
