"""Depth that varies over a layer, and what a scene or a group does with its layers' depths."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from compositor.scene.paint import Stretched
from compositor.scene.units import Shift, Spread
from compositor.scene.values import Color, FileRef, Fraction, LayerId, Model, Point

DepthWord = Literal["embedded", "auto", "subject"]
SUBJECT_DEPTHS = 0.25, 0.75
"""Of a photo's subject, and of the rest."""


class DepthMap(Stretched):
    map: FileRef
    """A grey image, a float array, or a file that holds its own depth."""
    white: Literal["near", "far"] | None = None
    """What the highest values mean. It is needed unless the file has its own depth, or `range` says."""
    near: Fraction = 0
    """The least depth that the map reaches."""
    far: Fraction = 1
    """The greatest."""
    range: tuple[float, float] | None = None
    """The two values, in the map's own units, that lie at `near` and `far`."""
    channel: Literal["luminance"] | None = None
    """Reads a colour image by its brightness. Otherwise one that is not grey or in a known palette is refused."""

    @property
    def has_own_scale(self) -> bool:
        """If not, it shares one with the scene's other float maps."""
        return self.range is not None or not self.model_fields_set.isdisjoint(("near", "far"))

    @model_validator(mode="after")
    def _near_is_nearer(self) -> Self:
        if self.near > self.far:
            raise ValueError("near must not be greater than far: smaller is nearer")
        if self.range and self.range[0] == self.range[1]:
            raise ValueError("the two values of range must differ")
        if self.range and self.white and (self.range[0] < self.range[1]) != (self.white == "far"):
            raise ValueError(
                f"range is the value at near and then that at far, which contradicts white: {self.white}"
            )
        return self


class Fog(Model):
    """Each layer fades to the colour by its depth at each pixel."""

    color: Color
    start: Fraction = 0
    """The depth at which it begins."""
    end: Fraction = 1
    """The depth at which it is full."""

    @model_validator(mode="after")
    def _thickens(self) -> Self:
        if self.start >= self.end:
            raise ValueError("start must be less than end")
        return self


class Lens(Model):
    """Blurs each pixel by its distance from the focus."""

    focus: Fraction | LayerId | Point = 0.5
    """What is sharp: a depth, a layer's id, or a point [x, y]."""
    blur: Spread = 8
    """The blur's radius in pixels is this × the difference in depth from the focus."""


class Camera(Model):
    """A pixel moves by (x, y) × (pivot − its depth)."""

    x: Shift = 0
    y: Shift = 0
    zoom: Annotated[float, Field(gt=0, le=16)] = 1
    """Near things grow with it."""
    pivot: Fraction = 0.5
    """The depth that stays still."""
