"""Fields that add to a layer's picture."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from compositor.scene.adjust import Level
from compositor.scene.units import Shift, Spread, Thickness
from compositor.scene.values import Color, Coordinate, Fraction, LayerId, Model


class Outline(Model):
    """A line that follows the layer's alpha shape."""

    width: Thickness
    color: Color = "black"
    position: Literal["outside", "inside", "center"] = "outside"


class Shadow(Model):
    """As CSS `drop-shadow`, except that the light does not turn with the layer."""

    x: Shift = 0
    """The offset to the right."""
    y: Shift = 0
    """The offset downwards."""
    blur: Spread = 0
    """Gaussian sigma."""
    color: Color = "black"
    skew: Annotated[float, Field(gt=-90, lt=90)] = 0
    """Leans it clockwise about the layer's foot, in degrees."""
    squash: Annotated[float, Field(ge=-100, le=100)] = 1
    """Its height as a share of the layer's. Below zero it falls towards the viewer."""
    soften: Fraction = 0
    """What its blur gains for each pixel of distance from the layer's foot."""
    contact: bool = False
    """It is the dark seam where the layer meets the ground. With `skew` or `squash`, it is a cast shadow too."""
    onto: LayerId | Annotated[list[LayerId], Field(min_length=1, max_length=64)] | None = None
    """The layers that receive it. By default it falls on all that is behind."""

    @property
    def receivers(self) -> list[str]:
        return [self.onto] if isinstance(self.onto, str) else list(dict.fromkeys(self.onto or ()))

    @property
    def leans(self) -> bool:
        return bool(self.skew or self.squash != 1)


class Reflection(Model):
    """The layer mirrored below itself, seen only in its floor."""

    onto: LayerId
    """The floor's id."""
    gap: Shift = 0
    """Pixels between the layer's foot and the reflection."""
    opacity: Fraction = 0.5
    """At its near end."""
    fade: Fraction = 1
    """How much of its opacity it has lost at its far end."""


class MotionBlur(Model):
    """As if the layer moved in a straight line during the exposure, and were halfway now."""

    length: Spread
    """How far it moves, in pixels."""
    angle: Coordinate = 0
    """Degrees clockwise from the horizontal. It does not turn with the layer."""


class Noise(Model):
    """Gaussian noise in each pixel of the output. It leaves alpha alone."""

    amount: Fraction
    """The standard deviation, where 1 is from black to white."""
    seed: Annotated[int, Field(ge=0, le=2**32 - 1)] = 0
    """The same seed gives the same noise."""


Channel = Literal["red", "green", "blue"]


def _in_order(levels: tuple[float, ...]) -> tuple[float, ...]:
    if list(levels) != sorted(levels):
        raise ValueError("the four levels must not decrease")
    return levels


LevelRange = Annotated[tuple[Level, Level, Level, Level], AfterValidator(_in_order)]


class BlendIf(Model):
    """A range is four levels: where the layer begins to show, shows in full, begins to fade, and last shows."""

    channel: Literal["gray"] | Channel = "gray"
    this: LevelRange = (0, 0, 255, 255)
    """The range of the layer's own levels."""
    behind: LevelRange = (0, 0, 255, 255)
    """The range of the levels behind it."""
