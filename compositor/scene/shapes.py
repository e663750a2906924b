"""Fields that give a fill its shape, and a line along that."""

import re
from functools import lru_cache
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator, ConfigDict, Field

from compositor.scene.paint import Gradient
from compositor.scene.units import Limit, Spread, Thickness
from compositor.scene.values import Color, Model, Point

_FARTHEST = 1e9
_PATH_DATA = re.compile(r"[-+.,0-9eMZLHVCSQTA\s]*", re.IGNORECASE)


class Subpath(NamedTuple):
    segments: list[tuple[complex, ...]]
    """The control points of each line or Bézier curve, from its start."""
    is_closed: bool


@lru_cache(256)
def parse_path(data: str) -> tuple[list[Subpath], tuple[float, float, float, float]]:
    """With its bounds."""
    from fontTools.pens.boundsPen import BoundsPen
    from fontTools.pens.recordingPen import RecordingPen
    from fontTools.svgLib.path import parse_path as draw

    try:
        if not _PATH_DATA.fullmatch(data):  # The parser would pass over anything else.
            raise ValueError
        draw(" ".join(data.split()), recording := RecordingPen())
        recording.replay(measure := BoundsPen(None, ignoreSinglePoints=True))
    except (ValueError, ArithmeticError, LookupError, TypeError):
        raise ValueError('should be SVG path data, such as "M0 0 L10 0 L5 8 Z"') from None
    subpaths, segments, at = [], list[tuple[complex, ...]](), 0j
    for command, pairs in recording.value:
        points = [complex(*pair) for pair in pairs]
        if not all(abs(point.real) + abs(point.imag) < _FARTHEST for point in points):
            raise ValueError("its numbers are too large")
        if not points:
            subpaths += [Subpath(segments, command == "closePath")] if segments else []
            segments = []
            continue
        if command != "moveTo":
            segments.append((at, *points))
        at = points[-1]
    subpaths += [Subpath(segments, False)] if segments else []
    if not subpaths:
        raise ValueError("it draws nothing")
    return subpaths, measure.bounds


def _checked_path(data: str) -> str:
    parse_path(data)
    return data


class Path(Model):
    """Its bounds are stretched over the box. It is filled by the nonzero rule."""

    model_config = ConfigDict(frozen=True)

    path: Annotated[
        str, Field(max_length=100_000, examples=["M0 8 Q5 -8 10 8 Z"]), AfterValidator(_checked_path)
    ]
    """SVG path data."""


class Star(Model):
    """It points up, and is stretched over the box."""

    model_config = ConfigDict(frozen=True)

    star: Annotated[int, Field(ge=3, le=1000)]
    """How many points it has."""
    inner: Annotated[float, Field(gt=0, le=1)] = 0.5
    """The radius between the points, as a share of theirs."""


Shape = (
    Literal["rect", "ellipse"] | Annotated[list[Point], Field(min_length=3, max_length=4096)] | Star | Path
)
Radius = Limit | tuple[Limit, Limit, Limit, Limit]


class ShapeStroke(Model):
    """A line along a fill's shape, half inside it and half outside, as in SVG."""

    width: Thickness
    color: Color | Gradient = "black"
    cap: Literal["butt", "round", "square"] = "butt"
    """The ends of an open path, and of each dash."""
    join: Literal["miter", "round", "bevel"] = "miter"
    """The corners. A miter that is over four widths long is bevelled."""
    dash: Annotated[list[Spread], Field(max_length=32)] | None = None
    """The lengths of dashes and gaps, in turn."""
