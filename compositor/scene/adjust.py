"""Colour steps."""

from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from compositor.scene.values import Color, Coordinate, Fraction, Model

Level = Annotated[float, Field(ge=0, le=255)]
Amount = Annotated[float, Field(ge=0, le=1000)]
Gamma = Annotated[float, Field(ge=0.01, le=10)]
Stops = Annotated[float, Field(ge=-20, le=20)]


class Exposure(Model):
    """In linear light: (colour × 2^stops + offset)^(1 / gamma)."""

    stops: Stops = 0
    offset: Annotated[float, Field(ge=-1, le=1)] = 0
    gamma: Gamma = 1


class Levels(Model):
    channel: Literal["rgb", "red", "green", "blue"] = "rgb"
    black: Level = 0
    white: Level = 255
    gamma: Gamma = 1
    out_black: Level = 0
    out_white: Level = 255

    @model_validator(mode="after")
    def _black_is_darker(self) -> Self:
        if self.black >= self.white:
            raise ValueError("black must be below white")
        return self


def _ascending(points: list[tuple[float, float]]) -> list[tuple[float, float]]:
    if any(later <= earlier for (earlier, _), (later, _) in pairwise(points)):
        raise ValueError("the points' inputs must increase")
    return points


Curve = Annotated[list[tuple[Level, Level]], Field(min_length=2, max_length=256), AfterValidator(_ascending)]


class Curves(Model):
    """Natural cubic splines through [input, output] points: each channel's own, then `rgb`."""

    rgb: Curve | None = None
    red: Curve | None = None
    green: Curve | None = None
    blue: Curve | None = None


Shift = Annotated[float, Field(ge=-1, le=1)]
Hue = Annotated[float, Field(ge=-360, le=360)]


class HueShift(Model):
    hue: Hue = 0
    """Degrees around the HSL wheel."""
    saturation: Shift = 0
    lightness: Shift = 0


class HueRange(HueShift):
    hues: tuple[Hue, Hue, Hue, Hue]
    """Where it begins to act, is at full strength, begins to fade, and ends."""


class HueSaturation(HueShift):
    """Photoshop's adjustment of that name."""

    colorize: bool = False
    """Gives every pixel this hue and saturation."""
    ranges: Annotated[list[HueRange], Field(max_length=6)] | None = None
    """Further shifts, each for some hues only."""

    @model_validator(mode="after")
    def _colorizes_all(self) -> Self:
        if self.colorize and (self.ranges or self.saturation < 0):
            raise ValueError("colorize takes no ranges, and a saturation from 0 to 1")
        return self


Weight = Annotated[float, Field(ge=-100, le=100)]
Mix = tuple[Weight, Weight, Weight, Weight]


class Adjustment(Model):
    """One step, with exactly one of these fields. The first five are the CSS filters."""

    brightness: Amount | None = None
    contrast: Amount | None = None
    saturation: Amount | None = None
    hue: Coordinate | None = None
    invert: Fraction | None = None
    exposure: Stops | Exposure | None = None
    levels: Levels | None = None
    curves: Curves | None = None
    hue_saturation: HueSaturation | None = None
    matrix: tuple[Mix, Mix, Mix] | None = None
    """The new red, green and blue, each as shares of the old red, green and blue and of white."""
    tint: Color | None = None
    """Multiplies by this colour, as strongly as its alpha."""
    overlay: Color | None = None
    """Recolours with this colour, as strongly as its alpha."""

    @model_validator(mode="after")
    def _is_one_step(self) -> Self:
        if sum(value is not None for _, value in self) != 1:
            raise ValueError('a step has exactly one field, such as {"saturation": 0.5}')
        return self
