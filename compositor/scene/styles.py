"""Layer styles, as in Photoshop: paint that follows a layer's shape, each with its own blend mode."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from compositor.scene.adjust import Curve
from compositor.scene.paint import Gradient, Paint
from compositor.scene.values import Color, Coordinate, Distance, Fraction, Length, Mode, Model


class Blended(Model):
    blend: Mode = "normal"
    opacity: Fraction = 1


class Interior(Blended):
    joined: bool = False
    """It becomes part of the layer, and so takes the layer's blend mode and fill opacity too."""


class Soft(Model):
    size: Distance = 5
    """How far its soft edge reaches each way, in pixels."""
    spread: Fraction = 0
    """The share of `size` that is solid."""
    contour: Curve | None = None
    """Reshapes the fade: [input, output] points, in levels of 255."""


class InnerShadow(Soft, Blended):
    color: Color = "black"
    x: Coordinate = 0
    y: Coordinate = 0


class DropShadow(InnerShadow):
    through: bool = False
    """It also lies behind the layer itself, and shows where that is faded."""


class OuterGlow(Soft, Blended):
    color: Color | Gradient = "white"
    """Of a gradient only the stops count. They run from the brightest part to the faintest."""
    range: Annotated[float, Field(ge=0.01, le=1)] = 0.5
    """How much of the blurred shape gives a full glow."""
    precise: bool = False
    """It fades by the distance from the edge, and so keeps corners and thin parts."""


class InnerGlow(OuterGlow, Interior):
    source: Literal["edge", "center"] = "edge"
    """Where it is brightest."""


class Overlay(Interior):
    color: Paint


class Satin(Interior):
    """Paints the difference between two blurred copies of the shape, moved by (x, y) and by (−x, −y)."""

    color: Color = "black"
    x: Coordinate = 10
    y: Coordinate = 4
    size: Distance = 14
    """How far the blur reaches, in pixels."""
    invert: bool = False
    contour: Curve | None = None
    """Reshapes the fade: [input, output] points, in levels of 255."""


class Stroke(Blended):
    width: Length
    color: Paint = "black"
    position: Literal["outside", "inside", "center"] = "outside"
    knockout: bool = False
    """It replaces the layer where it lies, and so blends with what is behind that."""


class Bevel(Model):
    style: Literal["inner", "outer", "emboss", "pillow"] = "inner"
    """Which side of the edge slopes. `emboss` is both, and `pillow` is both with the outside sunken."""
    size: Length = 5
    """How far the slope reaches from the edge, in pixels."""
    depth: Annotated[float, Field(ge=-10, le=10)] = 1
    """How steep it is. Below zero it is sunken."""
    chisel: bool = False
    """Flat slopes with sharp ridges, in place of a rounded edge."""
    soften: Distance = 0
    """A further blur, in pixels."""
    angle: Coordinate = 330
    """Where the light comes from, in degrees clockwise from up."""
    altitude: Annotated[float, Field(ge=0, le=90)] = 30
    """How high the light stands, in degrees."""
    highlight: Color = "#ffffffbf"
    highlight_blend: Mode = "screen"
    shadow: Color = "#000000bf"
    shadow_blend: Mode = "multiply"
    contour: Curve | None = None
    """Reshapes the slope."""
    gloss: Curve | None = None
    """Reshapes the light."""


Effect = DropShadow | InnerShadow | OuterGlow | InnerGlow | Overlay | Satin | Stroke | Bevel


class Style(Model):
    """One style, with exactly one of these fields."""

    drop_shadow: DropShadow | None = None
    """A shadow behind the layer."""
    inner_shadow: InnerShadow | None = None
    """A shadow inside its edge."""
    outer_glow: OuterGlow | None = None
    """Light around it."""
    inner_glow: InnerGlow | None = None
    """Light inside it."""
    overlay: Overlay | None = None
    """A colour, a gradient or a pattern over it."""
    satin: Satin | None = None
    """A sheen, as on cloth."""
    stroke: Stroke | None = None
    """A line along its edge."""
    bevel: Bevel | None = None
    """A raised or sunken edge."""

    @property
    def effect(self) -> Effect:
        effect: Effect = next(value for _, value in self if value is not None)
        return effect

    @model_validator(mode="after")
    def _is_one_style(self) -> Self:
        if sum(value is not None for _, value in self) != 1:
            raise ValueError('a style has exactly one field, such as {"outer_glow": {"size": 12}}')
        return self
