"""Fields that belong to one kind of content."""

import math
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from compositor.scene.paint import Gradient
from compositor.scene.units import FontSize
from compositor.scene.values import Color, Coordinate, Factor, FileRef, Fraction, Model

MAX_CHARACTERS, MAX_CURVED_CHARACTERS = 20_000, 1000


def _spelt(value: object) -> object:
    return str(value) if type(value) is int or (type(value) is float and math.isfinite(value)) else value


_Text = Annotated[str, Field(max_length=MAX_CHARACTERS)]
Characters = Annotated[_Text, BeforeValidator(_spelt, _Text | float)]
FontName = Annotated[str, Field(max_length=256)]
FontWeight = Annotated[float, Field(ge=1, le=1000)]
LanguageTag = Annotated[str, Field(max_length=64, pattern=r"^[A-Za-z]{2,8}(-[A-Za-z0-9]{1,8})*$")]
Feature = Annotated[
    str, Field(pattern=r"^(-[A-Za-z0-9]{4}|[A-Za-z0-9]{4}(=[0-9]{1,3})?)$", examples=["tnum"])
]
ColorSpaceName = Literal["srgb", "srgb-linear", "display-p3", "rec2020", "acescg"]
Axis = Annotated[str, Field(pattern=r"^[A-Za-z0-9]{4}$")]


class Family(Model):
    """An installed font, or one in the setting `font_dirs`."""

    family: Annotated[FontName, Field(examples=["Inter"])]
    """Its name, such as Playfair Display, or the PostScript name of one of its faces."""


Fonts = FileRef | Family | Annotated[list[FileRef | Family], Field(min_length=1, max_length=16)]


class KeptFont(Model):
    """The face that a family's name, or a character that the other fonts lack, led to in one style."""

    file: FileRef
    face: Annotated[int, Field(ge=0, le=255)] = 0
    """Its place in a collection."""
    family: FontName | None = None
    """The name that was asked for. With none, it draws what the other fonts lack."""
    weight: FontWeight | None = None
    italic: bool = False
    lang: LanguageTag | None = None


class Span(Model):
    """A part of a text. What it leaves out is as on the layer."""

    text: Characters
    font: Fonts | None = None
    """Tried before the layer's."""
    font_name: FontName | None = None
    """The font that it was designed in, if that is not the layer's `font_name`."""
    size: FontSize | None = None
    weight: FontWeight | None = None
    italic: bool | None = None
    color: Color | Gradient | None = None
    underline: bool | None = None
    strike: bool | None = None
    background: Color | Gradient | None = None
    """Behind these letters only."""
    lang: LanguageTag | None = None


class Key(Model):
    """Clears an image's plain background."""

    color: Color | None = None
    """By default that of the image's border."""
    tolerance: Fraction | None = None
    """How far from `color` a pixel may be and still be removed. By default, as much as the border varies."""
    holes: bool = False
    """Also clears what does not connect to the border."""


class Cutout(Model):
    """Cuts an image out along a matte of your own, with no model."""

    matte: FileRef
    """Read as a mask is, and of any size."""


EstimateKind = Literal["matte", "depth"]


class KeptEstimate(Model):
    """What a model made of a photo."""

    kind: EstimateKind
    of: FileRef
    """The photo. For any other, the model runs again."""
    file: FileRef
    """A grey image. White is the subject, or far away."""


class Raster(Model):
    """A text as another program drew it."""

    image: FileRef
    of: Annotated[str, Field(max_length=64)]
    """The fingerprint of the text and settings that it shows. Once they differ, the text is set afresh."""
    x: Coordinate = 0
    """From the layer's position to the image's left edge."""
    y: Coordinate = 0
    """From the layer's position to the image's top edge."""
    rotation: Coordinate = 0
    """The layer's rotation when the image was drawn."""
    scale: Factor | tuple[Factor, Factor] = 1
    """The layer's scale when the image was drawn."""
