"""Rectangles of whole pixels, as plain tuples: left, top, right, bottom."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from math import ceil

Rect = tuple[int, int, int, int]

FAR = 2**28
EVERYWHERE: Rect = (-FAR, -FAR, FAR, FAR)
NOWHERE: Rect = (FAR, FAR, -FAR, -FAR)


def size_of(rect: Rect) -> tuple[int, int]:
    return rect[2] - rect[0], rect[3] - rect[1]


def area_of(rect: Rect) -> int:
    return (rect[2] - rect[0]) * (rect[3] - rect[1])


def overlap(one: Rect, other: Rect) -> Rect | None:
    (left, top, right, bottom), (x0, y0, x1, y1) = one, other
    left, top = x0 if x0 > left else left, y0 if y0 > top else top  # `max` is three times as slow.
    right, bottom = x1 if x1 < right else right, y1 if y1 < bottom else bottom
    return (left, top, right, bottom) if left < right and top < bottom else None


def union(rects: Iterable[Rect]) -> Rect:
    left, top, right, bottom = NOWHERE
    for x0, y0, x1, y1 in rects:  # Most often there are one or two, for which `min` is slow.
        left, top = x0 if x0 < left else left, y0 if y0 < top else top
        right, bottom = x1 if x1 > right else right, y1 if y1 > bottom else bottom
    return left, top, right, bottom


def grown(rect: Rect, across: float, down: float | None = None) -> Rect:
    x, y = ceil(across), ceil(across if down is None else down)
    return rect[0] - x, rect[1] - y, rect[2] + x, rect[3] + y


def in_blocks(rect: Rect, across: int, down: int) -> Rect:
    """The blocks of a grid that it touches."""
    return rect[0] // across, rect[1] // down, -(-rect[2] // across), -(-rect[3] // down)


def of_blocks(rect: Rect, across: int, down: int) -> Rect:
    return rect[0] * across, rect[1] * down, rect[2] * across, rect[3] * down


def parts_of(rect: Rect, across: int, down: int) -> Iterator[Rect]:
    """It is cut along a grid of that spacing."""
    left, top, right, bottom = rect
    for upper, lower in pairwise([top, *range(top - top % down + down, bottom, down), bottom]):
        for start, end in pairwise([left, *range(left - left % across + across, right, across), right]):
            yield start, upper, end, lower


def window(rect: Rect, whole: Rect) -> tuple[slice, slice]:
    """The rows and columns of a rectangle, in an array that covers `whole`."""
    return slice(rect[1] - whole[1], rect[3] - whole[1]), slice(rect[0] - whole[0], rect[2] - whole[0])
