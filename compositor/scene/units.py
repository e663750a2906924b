"""Lengths that need not be in pixels: percentages of a box, and shares of the canvas."""

from typing import TYPE_CHECKING, Annotated, Any

from pydantic import AfterValidator, Field

from compositor.scene.values import Coordinate, Distance, Length

SHARE_UNITS = "v(w|h|min|max)$"
_DIGITS = r"[0-9]{1,5}(\.[0-9]{1,16})?"


class Share(str):
    """Such as "5vw". Its type tells it from a text with the same letters."""

    __slots__ = ()

    @property
    def unit(self) -> str:
        return self[self.index("v") :]


SignedShare = Annotated[str, Field(pattern=f"^-?{_DIGITS}{SHARE_UNITS}"), AfterValidator(Share)]

if TYPE_CHECKING:
    # Each becomes a number before it is used, and the code that follows takes it as such.
    Offset = float | Any
    Extent = float | Any
    Limit = float | Any
    Shift = float
    Spread = float
    Thickness = float
    FontSize = float
    Spacing = float
else:
    _Share = Annotated[str, Field(pattern=f"^{_DIGITS}{SHARE_UNITS}"), AfterValidator(Share)]
    _Percentage = Annotated[str, Field(pattern=f"^{_DIGITS}%$")]
    _SignedPercentage = Annotated[str, Field(pattern=f"^-?{_DIGITS}%$")]
    _NUMBER_FIRST = Field(union_mode="left_to_right")
    Offset = Annotated[Coordinate | _SignedPercentage | SignedShare, _NUMBER_FIRST]
    Extent = Annotated[Length | _Percentage | _Share, _NUMBER_FIRST]
    Limit = Annotated[Distance | _Percentage | _Share, _NUMBER_FIRST]
    Shift = Annotated[Coordinate | SignedShare, _NUMBER_FIRST]
    Spread = Annotated[Distance | _Share, _NUMBER_FIRST]
    Thickness = Annotated[Length | _Share, _NUMBER_FIRST]
    FontSize = Annotated[Annotated[float, Field(gt=0, le=10_000)] | _Share, _NUMBER_FIRST]
    Spacing = Annotated[Annotated[float, Field(ge=-1000, le=1000)] | SignedShare, _NUMBER_FIRST]


def number_in(length: float | str) -> float:
    """Of pixels, or of percent."""
    return float(length.rstrip("%vwhminax")) if isinstance(length, str) else length
