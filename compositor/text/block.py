"""What the engine sees of a text or a QR code: shapes, each with one paint."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from numpy.typing import NDArray

from compositor.scene.flow import Padding
from compositor.scene.paint import Gradient
from compositor.scene.values import Rgba, parse_color
from compositor.text.glyphs import Bounds, GlyphRun, Scale


@dataclass(frozen=True)
class Ramp:
    """A gradient that can be part of a key."""

    key: str
    gradient: Gradient = field(compare=False)


Paint = Rgba | Ramp
Dimensions = tuple[float | None, float | None, float | None, Padding | None]
"""A box's width, height, least height and padding. Layout gives a least height only to text that fits in it."""


def paint_of(color: str | Gradient) -> Paint:
    if isinstance(color, str):
        return parse_color(color)
    return Ramp(color.model_dump_json(), color.model_copy(deep=True))


class Fill(NamedTuple):
    """One paint over the union of some rectangles and glyphs. Colour glyphs have a fill to themselves."""

    paint: Paint
    bars: Sequence[Bounds] | NDArray[Any]
    runs: Sequence[GlyphRun] = ()


class TextBlock(ABC):
    nbytes: int
    key: Hashable
    """Equal keys mean equal pictures."""
    width: float
    height: float
    """The box: the layer's where it has one, else the text's, in whole pixels and at least one."""
    ink: Bounds
    """Of all that it paints, which may overflow the box. All 0 for blank text."""

    @abstractmethod
    def fills(self, scale: Scale) -> list[Fill]:
        """From the back. The bars are in pixels of the box magnified by `scale`."""
