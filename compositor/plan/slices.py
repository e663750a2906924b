"""Cuts a view into parts that each fit the device, and that each leave it free again soon."""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import pairwise
from math import inf
from typing import NamedTuple, TypeVar

from compositor.errors import LimitExceeded
from compositor.plan.geometry import Rect, area_of, size_of
from compositor.plan.schedule import schedule
from compositor.plan.stage import Stage
from compositor.plan.steps import Copy, Oversized, Pass, Surface
from compositor.util.watch import checkpoint

# Half the longest texture leaves room for the margins of effects, and for images at an angle.
_LONGEST_SIDE = 2048
_MOST_WORK = 150_000_000
# A smaller part would spend its time on planning, and on the margins that its neighbours also draw.
_LEAST_AREA_FOR_WORK = 256 * 256
# The share of a plan's work that still counts when it is thrown away for smaller ones.
_WASTED = 0.02


Planned = TypeVar("Planned")


class Slice(NamedTuple):
    result: Surface
    steps: list[Pass | Copy]


def longest_side(stage: Stage) -> int:
    return min(_LONGEST_SIDE, stage.max_side // 2)


def in_one_slice(stage: Stage, plan: Callable[[Rect], Planned]) -> Planned | None:
    """For all of the stage, unless that is too much."""
    if max(size_of(stage.rect)) > longest_side(stage):
        return None
    stage.ceiling = _MOST_WORK
    try:
        return plan(stage.rect)
    except Oversized:
        stage.work = 0
        return None
    finally:
        stage.ceiling = inf


def sliced(stage: Stage, rect: Rect, plan: Callable[[Rect], Surface]) -> list[Slice]:
    """All are planned before any is drawn, so that a scene past the work limit is refused at once.

    Large parts come first, since they soon prove too much. What one was seen to take counts as an advance on its
    halves, so the limit is met before the many small parts are planned.
    """
    counts = (-(-side // longest_side(stage)) for side in size_of(rect))
    pending = deque((part, 0.0) for part in _parts(rect, *counts))
    slices = []
    while pending:
        checkpoint()
        part, advance = pending.popleft()
        before = stage.work = stage.work - advance
        stage.ceiling = before + _MOST_WORK if area_of(part) > _LEAST_AREA_FOR_WORK else inf
        try:
            result = plan(part)
            slices.append(Slice(result, schedule(result, stage.max_side)))
        except Oversized:
            if area_of(part) == 1:
                raise LimitExceeded(
                    f"one pixel needs a texture longer than {stage.max_side} (max_texture_side)"
                ) from None
            seen = min(stage.work - before, _MOST_WORK)
            stage.work = before + seen + (stage.work - before) * _WASTED
            width, height = size_of(part)
            pending += ((half, seen / 2) for half in _parts(part, *((2, 1) if width > height else (1, 2))))
    stage.ceiling = inf
    return slices


def _parts(rect: Rect, columns: int, rows: int) -> Iterator[Rect]:
    width, height = size_of(rect)
    for top, bottom in pairwise(rect[1] + height * row // rows for row in range(rows + 1)):
        for left, right in pairwise(rect[0] + width * column // columns for column in range(columns + 1)):
            yield left, top, right, bottom
