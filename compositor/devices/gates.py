"""What the engine asks of the rasteriser: which samples of which layers pass. See wgsl/raster/gates.wgsl."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from compositor.util.rects import Rect

BITS = 32
"""Layers to a plane."""
VERTEX = np.dtype([("px", "2f4"), ("bit", "<u4"), ("shift", "2i4"), ("depth", "f4")])


class Tests(NamedTuple):
    """Under WebGPU's names."""

    depth_compare: str
    depth_write: bool
    stencil: tuple[str, str, str, str]
    """The comparison; and the operations for a failure, a failure of the depth test, and a pass."""
    read_mask: int
    write_mask: int


class Triangles(NamedTuple):
    plane: int
    vertices: NDArray[np.void]
    tests: Tests | None = None
    """With none, every sample that they cover passes."""
    stencil_reference: int = 0
    scissor: Rect | None = None


class Clear(NamedTuple):
    plane: int
    depth: float | None
    stencil: int | None


class Gates(NamedTuple):
    rect: Rect
    samples: int
    commands: Sequence[Triangles | Clear]
    """By ascending plane."""

    @property
    def planes(self) -> int:
        return self.commands[-1].plane + 1
