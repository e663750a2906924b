"""Fields that say what a layer is made of: gradients, and the images that steer it."""

from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from compositor.scene.values import Color, Coordinate, Factor, FileRef, Fraction, Model, Point

Stops = list[Color | tuple[Fraction, Color]]


def placed(stops: Stops) -> list[tuple[float, str]]:
    return [(at / (len(stops) - 1), stop) if isinstance(stop, str) else stop for at, stop in enumerate(stops)]


def _ascending(stops: Stops) -> Stops:
    if any(later < earlier for (earlier, _), (later, _) in pairwise(placed(stops))):
        raise ValueError("the stops' positions must not decrease")
    return stops


ColorStops = Annotated[Stops, Field(min_length=2, max_length=256), AfterValidator(_ascending)]


class Gradient(Model):
    """As in CSS: colours are interpolated in premultiplied sRGB."""

    type: Literal["linear", "radial", "angular", "reflected", "diamond"] = "linear"
    stops: ColorStops
    """Colours, evenly spread, or [position, colour] pairs."""
    angle: Coordinate = 180
    """Where it points, or an angular one begins, in degrees clockwise from up."""
    center: Point = (0.5, 0.5)
    """Fractions of the box."""
    radius: Factor | tuple[Factor, Factor] | None = None
    """Half its length, or its radii, as fractions of the box. By default it reaches the corners."""

    @property
    def placed_stops(self) -> list[tuple[float, str]]:
        return placed(self.stops)


class Pattern(Model):
    """An image, repeated without end."""

    pattern: FileRef
    scale: Factor = 1
    rotation: Coordinate = 0
    """Degrees clockwise."""
    x: Coordinate = 0
    """The left edge of one tile, in the box. The pattern is scaled and rotated about (x, y)."""
    y: Coordinate = 0
    """The top edge of that tile."""


Paint = Color | Gradient | Pattern


class Stretched(Model):
    over: Literal["source", "box"] = "source"
    """Stretched over the whole source image, following its crop, fit and flip; or over the box."""


class Mask(Stretched):
    image: FileRef
    channel: Literal["alpha", "luminance"] | None = None
    """By default alpha if any pixel is less than half opaque, else luminance × alpha."""
    invert: bool = False


class Displacement(Stretched):
    map: FileRef
    """Red moves pixels along x, and green along y. Mid-grey moves nothing."""
    amount: Annotated[float, Field(ge=-1000, le=1000)]
    """How far pixels move where the map is white."""


class Cylinder(Model):
    """The box is a label, wrapped around an upright cylinder. Its middle stays where it is."""

    angle: Annotated[float, Field(ge=1, le=360)] = 140
    """The degrees that it wraps."""
    tilt: Annotated[float, Field(ge=-80, le=80)] = 0
    """How many degrees from above it is seen."""


class Warp(Model):
    """Bends the box before it is placed: by a grid of bicubic Bézier patches, or around a cylinder."""

    cylinder: Cylinder | None = None
    points: Annotated[list[Annotated[list[Point], Field(max_length=97)]], Field(max_length=97)] = Field(
        default_factory=list
    )
    """Rows of control points, as fractions of the box: 4 × 4 for one patch, 3 more for each further one."""
    columns: list[Fraction] | None = None
    """Where the patches meet in the flat box, from left to right. By default evenly."""
    rows: list[Fraction] | None = None
    """The same, from top to bottom."""

    @model_validator(mode="after")
    def _is_a_grid(self) -> Self:
        if self.cylinder:
            if self.points or self.columns or self.rows:
                raise ValueError("a cylinder cannot be used beside points, columns or rows")
            return self
        if not self.points:
            raise ValueError("give points or a cylinder")
        if len({len(row) for row in self.points}) != 1:
            raise ValueError("every row of points must be as long as the first")
        for count, seams in ((len(self.points[0]), self.columns), (len(self.points), self.rows)):
            if count < 4 or count % 3 != 1:
                raise ValueError("a warp has 4, 7, 10, … points each way")
            if seams is not None and len(seams) != count // 3 - 1:
                raise ValueError(f"{count} points make {count // 3 - 1} seams, not {len(seams)}")
            if any(later <= earlier for earlier, later in pairwise([0, *(seams or ()), 1])):
                raise ValueError("seams must increase, and lie between 0 and 1")
        return self
