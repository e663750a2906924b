"""Fields that belong to one kind of content."""

from typing import Annotated

from pydantic import Field

from compositor.scene.paint import Gradient
from compositor.scene.values import Color, Coordinate, Factor, FileRef, Fraction, Model

MAX_CHARACTERS = 20_000

Characters = Annotated[str, Field(max_length=MAX_CHARACTERS)]
Fonts = FileRef | Annotated[list[FileRef], Field(min_length=1, max_length=16)]
FontSize = Annotated[float, Field(gt=0, le=10_000)]
FontWeight = Annotated[float, Field(ge=1, le=1000)]
LanguageTag = Annotated[str, Field(max_length=64, pattern=r"^[A-Za-z]{2,8}(-[A-Za-z0-9]{1,8})*$")]


class Span(Model):
    """A part of a text. What it leaves out is as on the layer."""

    text: Characters
    font: Fonts | None = None
    """Tried before the layer's."""
    size: FontSize | None = None
    weight: FontWeight | None = None
    italic: bool | None = None
    color: Color | Gradient | None = None
    underline: bool | None = None
    strike: bool | None = None
    background: Color | Gradient | None = None
    """Behind these letters only."""


class Key(Model):
    """Clears an image's plain background."""

    color: Color | None = None
    """By default that of the image's border."""
    tolerance: Fraction | None = None
    """How far from `color` a pixel may be and still be removed. By default, as much as the border varies."""
    holes: bool = False
    """Also clears what does not connect to the border."""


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
