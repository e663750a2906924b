"""Colour steps."""

from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from compositor.scene.paint import ColorStops
from compositor.scene.values import Color, Coordinate, FileRef, Fraction, LayerId, Model

Level = Annotated[float, Field(ge=0, le=255)]
Amount = Annotated[float, Field(ge=0, le=1000)]
Gamma = Annotated[float, Field(ge=0.01, le=10)]
ExposureStops = Annotated[float, Field(ge=-20, le=20)]


class Exposure(Model):
    """In linear light: (colour × 2^stops + offset)^(1 / gamma)."""

    stops: ExposureStops = 0
    offset: Annotated[float, Field(ge=-1, le=1)] = 0
    gamma: Gamma = 1


class Levels(Model):
    """Maps the levels from `black` to `white` onto those from `out_black` to `out_white`."""

    channel: Literal["rgb", "red", "green", "blue"] = "rgb"
    black: Level = 0
    white: Level = 255
    gamma: Gamma = 1
    """Above 1 it lightens the midtones."""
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
    """Four angles: where it begins to act, is at full strength, begins to fade, and ends."""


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


Balance = tuple[Shift, Shift, Shift]


class ColorBalance(Model):
    """Each range of tones moves towards red, green and blue, or below zero towards cyan, magenta and yellow."""

    shadows: Balance = (0, 0, 0)
    midtones: Balance = (0, 0, 0)
    highlights: Balance = (0, 0, 0)
    keep_luminosity: bool = True


class Vibrance(Model):
    amount: Shift = 0
    """Acts most on the colours that are least saturated."""
    saturation: Shift = 0
    """Acts on all alike, in linear light."""


Inks = tuple[Shift, Shift, Shift, Shift]


class SelectiveColor(Model):
    """How much cyan, magenta, yellow and black each range of colours gains."""

    reds: Inks | None = None
    yellows: Inks | None = None
    greens: Inks | None = None
    cyans: Inks | None = None
    blues: Inks | None = None
    magentas: Inks | None = None
    whites: Inks | None = None
    neutrals: Inks | None = None
    blacks: Inks | None = None
    absolute: bool = False
    """If true, each gain is added as it is. If false, it is a share of the ink that is there."""


class PhotoFilter(Model):
    color: Color = "#ec8a00"
    density: Fraction = 0.25
    keep_luminosity: bool = True


Lightness = Annotated[float, Field(ge=-2, le=3)]


class BlackAndWhite(Model):
    """The grey that each pure hue becomes."""

    reds: Lightness = 0.4
    yellows: Lightness = 0.6
    greens: Lightness = 0.4
    cyans: Lightness = 0.6
    blues: Lightness = 0.2
    magentas: Lightness = 0.8
    tint: Color | None = None
    """Gives the greys its hue and saturation."""


Strength = Annotated[float, Field(ge=0, le=10)]


class Sharpen(Model):
    """An unsharp mask: colour + amount × (colour − its blur)."""

    amount: Strength = 1
    radius: Annotated[float, Field(gt=0, le=1e4)] = 1
    """The blur's sigma."""


class Match(Model):
    layer: LayerId
    amount: Fraction = 0.5
    """How much of the way it goes."""


class Adjustment(Model):
    """One step, with exactly one of these fields. The first five are the CSS filters."""

    brightness: Amount | None = None
    """A factor: 1 changes nothing."""
    contrast: Amount | None = None
    """A factor: 1 changes nothing."""
    saturation: Amount | None = None
    """A factor: 0 is grey, and 1 changes nothing."""
    hue: Coordinate | None = None
    """Degrees, as CSS `hue-rotate`."""
    invert: Fraction | None = None
    """1 gives the negative, and 0 changes nothing."""
    exposure: ExposureStops | Exposure | None = None
    """A plain number is in photographic stops: 1 doubles the light."""
    levels: Levels | None = None
    """Sets the black point, the white point and the midtones."""
    curves: Curves | None = None
    """Reshapes the tones."""
    hue_saturation: HueSaturation | None = None
    """Shifts hue, saturation and lightness, for all colours or for some."""
    matrix: tuple[Mix, Mix, Mix] | None = None
    """A channel mixer. Each row gives a new channel as weights of the old red, green and blue, plus an offset."""
    tint: Color | None = None
    """Multiplies by this colour, as strongly as its alpha."""
    overlay: Color | None = None
    """Recolours with this colour, as strongly as its alpha."""
    threshold: Level | None = None
    """White from this luminosity up, and black below."""
    gradient_map: ColorStops | None = None
    """Maps luminosity onto these stops, from dark to light. A stop's alpha is its strength."""
    color_balance: ColorBalance | None = None
    """Shifts the colour of shadows, midtones and highlights."""
    vibrance: Vibrance | None = None
    """Saturates dull colours more than vivid ones."""
    selective_color: SelectiveColor | None = None
    """Changes the inks of chosen colours."""
    photo_filter: PhotoFilter | None = None
    """Warms or cools the picture, as a coloured lens filter does."""
    black_and_white: BlackAndWhite | None = None
    """Turns colours to grey, with a brightness for each hue."""
    lookup: FileRef | None = None
    """A 3D `.cube` file for values from 0 to 1, of up to 129 points a side."""
    match: LayerId | Match | None = None
    """Moves light and colour towards those of the layer with this id."""
    sharpen: Strength | Sharpen | None = None
    """Makes edges crisper. A plain number is the amount."""

    @property
    def matching(self) -> Match | None:
        return Match.model_construct(layer=self.match) if isinstance(self.match, str) else self.match

    @property
    def sharpening(self) -> Sharpen | None:
        return Sharpen(amount=self.sharpen) if isinstance(self.sharpen, float | int) else self.sharpen

    @model_validator(mode="after")
    def _is_one_step(self) -> Self:
        if sum(value is not None for _, value in self) != 1:
            raise ValueError('a step has exactly one field, such as {"saturation": 0.5}')
        return self
