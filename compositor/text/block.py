"""What the engine sees of a text or a QR code: shapes, each with one paint."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray

from compositor.scene.flow import Padding
from compositor.text.glyphs import Bounds, GlyphRun, Scale
from compositor.text.styles import Paint

Dimensions = tuple[float | None, float | None, float | None, Padding | None]
"""A box's width, height, least height and padding. Layout gives a least height only to text that fits in it."""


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
    baseline: float = 0
    """Of its first line."""
    ink: Bounds
    """Of all that it paints, which may overflow the box. All 0 for blank text."""
    letters: Bounds
    """The same without its background."""
    size: float = 0
    """The font size, after any shrinking."""
    lines: Sequence[str] = ()
    """A QR code has none. An ellipsis may take the place of the last few letters."""
    is_truncated = breaks_words = False

    @abstractmethod
    def fills(self, scale: Scale, view_scale: float = 1) -> list[Fill]:
        """From the back. The bars are in pixels of the box magnified by `scale`, which includes `view_scale`."""
