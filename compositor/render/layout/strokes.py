"""A stroke as the loops around its area. Where they overlap they turn the same way, so the nonzero rule fills them."""

from cmath import phase, rect
from collections.abc import Iterator
from math import ceil, pi, sqrt

import numpy as np

from compositor.render.layout.contours import Contour, Points, check_points
from compositor.scene.document import Layer
from compositor.scene.shapes import ShapeStroke

_MITER_LIMIT = 4
# Points that are nearer to each other are one. A dot is a dash that is a little longer, so that it has a direction.
_NEAR, _DOT = 1e-9, 1e-6
_MOST_ARC_STEPS = 256


def overhang_of(layer: Layer) -> float:
    """How far its stroke can reach beyond its box."""
    assert layer.stroke
    has_miters = layer.stroke.join == "miter" and not isinstance(layer.shape, str)
    return layer.stroke.width / 2 * (_MITER_LIMIT if has_miters else sqrt(2))


def stroked(contours: list[Contour], stroke: ShapeStroke, tolerance: float) -> list[Points]:
    if stroke.dash and sum(stroke.dash):
        contours = list(_dashed(contours, stroke.dash * (1 + len(stroke.dash) % 2)))
    pen, loops, count = _Pen(stroke, tolerance), [], 0
    for points, corners, is_closed in map(_without_repeats, contours):
        there, back = (
            pen.side(points[::way].tolist(), corners[::way].tolist(), is_closed) for way in (1, -1)
        )
        loops += [np.array(there), np.array(back)] if is_closed else [np.array(there + back)]
        check_points(count := count + len(there) + len(back), "stroke")
    return loops


def _without_repeats(contour: Contour) -> Contour:
    points, corners, is_closed = contour
    kept = abs(points - np.roll(points, 1)) > _NEAR
    kept[0] |= not is_closed
    if kept.sum() < 2:
        return Contour(points[0] + np.array((0, _DOT)), np.ones(2, bool), False)
    return Contour(points[kept], (corners | (np.roll(corners, -1) & ~np.roll(kept, -1)))[kept], is_closed)


def _dashed(contours: list[Contour], pattern: list[float]) -> Iterator[Contour]:
    period, count = sum(pattern), 0.0
    for contour in contours:
        points, corners, is_closed = _without_repeats(contour)
        if is_closed:
            start = 0 if abs(points[0] - contour.points[0]) <= _NEAR else -1
            around = np.arange(start, start + len(points) + 1) % len(points)
            points, corners = points[around], corners[around]
        along = np.append(0, abs(np.diff(points)).cumsum())
        check_points(count := count + 2 * len(pattern) * along[-1] / period, "stroke.dash")
        edges = np.add.outer(np.arange(0, along[-1], period), np.cumsum([0, *pattern[:-1]])).reshape(-1, 2)
        dashes = []
        for start, end in edges[edges[:, 0] < along[-1]].tolist():
            end = min(max(end, start + _DOT), along[-1])
            inner = slice(along.searchsorted(start, "right"), along.searchsorted(end))
            first, last = np.interp((start, end), along, points)
            dashes.append(
                Contour(np.r_[first, points[inner], last], np.r_[True, corners[inner], True], False)
            )
        if is_closed and end == along[-1]:  # The last dash goes on into the first.
            (*dashes, final), first = dashes, dashes[0]
            joined = (np.append(one, other[1:]) for one, other in zip(final[:2], first[:2], strict=True))
            dashes[:1] = [Contour(next(joined), next(joined), False) if dashes else contour]
        yield from dashes


class _Pen:
    def __init__(self, stroke: ShapeStroke, tolerance: float) -> None:
        self._stroke, self._radius = stroke, stroke.width / 2
        self._step = max(sqrt(8 * tolerance / self._radius), pi / _MOST_ARC_STEPS)

    def side(self, points: list[complex], corners: list[bool], is_closed: bool) -> list[complex]:
        """The left one, and then the cap if there is one."""
        count, found = len(points), []
        for at in range(count) if is_closed else range(1, count - 1):
            point = points[at]
            join = self._stroke.join if corners[at] else "round"
            found += [
                point + each
                for each in self._join(point - points[at - 1], points[(at + 1) % count] - point, join)
            ]
        if is_closed:
            return found
        left = self._left_of(points[-1] - points[-2])
        cap = {"butt": [left, -left], "square": [left * (1 + 1j), left * (1j - 1)]}.get(self._stroke.cap)
        return found + [points[-1] + each for each in cap or self._arc(left, pi)]

    def _left_of(self, way: complex) -> complex:
        return -1j * self._radius * way / abs(way)

    def _join(self, coming: complex, going: complex, join: str) -> list[complex]:
        before, after, angle = self._left_of(coming), self._left_of(going), phase(going / coming)
        cosine = abs(before + after) / (2 * self._radius)
        miter = (before + after) / (2 * max(cosine**2, _NEAR))
        if angle < 0 and cosine > _NEAR:  # On the inside, the two edges meet if both are long enough.
            return [miter] if abs(miter - before) <= min(abs(coming), abs(going)) / 2 else [before, 0, after]
        if join == "round" and abs(angle) > self._step:
            return self._arc(before, abs(angle))
        return [miter] if join != "bevel" and cosine * _MITER_LIMIT >= 1 else [before, after]

    def _arc(self, start: complex, angle: float) -> list[complex]:
        steps = max(ceil(angle / self._step), 1)
        return [start * rect(1, angle * n / steps) for n in range(steps + 1)]
