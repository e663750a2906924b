"""Fields by which a box gets its size and place from the boxes around it. They follow CSS."""

from typing import Literal, Self

from pydantic import model_validator

from compositor.scene.units import Offset, Spread
from compositor.scene.values import Model

Padding = Spread | tuple[Spread, Spread] | tuple[Spread, Spread, Spread, Spread]
Alignment = Literal["stretch", "start", "center", "end", "baseline"]
Justification = Literal["start", "center", "end", "space-between", "space-around", "space-evenly"]


class Flex(Model):
    """Children follow each other in list order, as in CSS flexbox."""

    direction: Literal["row", "column"] = "row"
    gap: Spread | tuple[Spread, Spread] = 0
    """Pixels between children, or [between rows, between columns]."""
    align: Alignment = "stretch"
    """Across the direction."""
    justify: Justification = "start"
    """Along the direction."""
    wrap: bool = False
    """Starts a new line where the next child does not fit."""


class Pin(Model):
    """Distances from the parent's edges. Two opposite ones stretch the layer."""

    left: Offset | None = None
    top: Offset | None = None
    right: Offset | None = None
    bottom: Offset | None = None

    @model_validator(mode="after")
    def _names_an_edge(self) -> Self:
        if self.along(0) == self.along(1) == (None, None):
            raise ValueError("give at least one of left, top, right and bottom")
        return self

    def along(self, axis: int) -> tuple[Offset | None, Offset | None]:
        return (self.top, self.bottom) if axis else (self.left, self.right)


def sides_of(padding: Padding | None) -> tuple[float, float, float, float]:
    """Left, top, right and bottom, from the order of CSS."""
    if not isinstance(padding, tuple):
        return (padding or 0,) * 4
    top, right, bottom, left = (padding * 2)[:4]
    return left, top, right, bottom
