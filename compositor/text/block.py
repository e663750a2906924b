"""What the engine sees of a text or a QR code."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable

import numpy as np
from numpy.typing import NDArray

from compositor.scene.paint import Gradient
from compositor.util.pixels import Pixels
from compositor.util.rects import Rect

Bounds = tuple[float, float, float, float]
"""Like a `Rect`, it is left, top, right and bottom."""
Scale = tuple[float, float]
DrawGradient = Callable[[Gradient, Scale, Rect], NDArray[np.uint32]]
"""The engine draws gradients: for a box of some size, a word of straight RGBA8 for each pixel of a window."""


class TextBlock(ABC):
    """It can be drawn at any scale and in any number of tiles."""

    key: Hashable
    """Equal keys mean equal pictures."""
    width: float
    height: float
    """The box: the layer's where it has one, else the text's, in whole pixels and at least one."""
    ink: Bounds
    """Of all that it paints, which may overflow the box. All 0 for blank text."""

    @abstractmethod
    def draw(self, scale: Scale, window: Rect, draw_gradient: DrawGradient) -> Pixels:
        """Straight RGBA8 of the box magnified by `scale`, cut to a window in magnified pixels."""
