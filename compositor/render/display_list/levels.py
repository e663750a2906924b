"""Gives each layer a bit of a gate. Layers that do not meet share one, and those that do keep their order."""

import numpy as np
from numpy.typing import NDArray

from compositor.devices.gates import BITS, VERTEX
from compositor.render.layout.geometry import Floats
from compositor.util.rects import Rect, in_blocks, size_of, window

_CELL = 16
_TWO_TRIANGLES = 0, 1, 2, 0, 2, 3


class Levels:
    def __init__(self, rect: Rect) -> None:
        self._cells = in_blocks(rect, _CELL, _CELL)
        self._next = np.zeros(size_of(self._cells)[::-1], int)

    def take(self, bounds: Rect) -> int:
        under = self._next[window(in_blocks(bounds, _CELL, _CELL), self._cells)]
        under[:] = (level := int(under.max())) + 1
        return level


def quads(corners: Floats, levels: NDArray[np.int_], shift: tuple[int, int] = (0, 0)) -> NDArray[np.void]:
    """`corners` is quad × corner × (x, y)."""
    vertices = np.zeros((len(corners), len(_TWO_TRIANGLES)), VERTEX)
    vertices["px"], vertices["shift"] = corners[:, _TWO_TRIANGLES], shift
    vertices["bit"] = 1 << levels[:, None] % BITS
    return vertices.ravel()
