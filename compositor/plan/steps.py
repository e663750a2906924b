"""The plan: surfaces, and the passes and copies that fill them. This is all that the device sees."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from compositor.assets.bitmap import Bitmap
from compositor.plan.geometry import Rect, area_of, size_of

# Twin: Quad in wgsl/lib/draw.wgsl, which says what the fields mean.
QUAD = np.dtype(
    [
        ("corners", np.float32, (4, 2)),
        ("to_unit", np.float32, (3, 4)),
        ("pivot", np.float32, 2),
        ("shift", np.float32, 2),
        ("to_texel", np.float32, 4),
        ("bitmap", np.float32, 4),
        ("bounds", np.float32, 4),
        ("color", np.float32, 4),
        ("tags", np.float32, 4),
    ]
)
Quads = NDArray[np.void]

# Twin: Stack in wgsl/laminate.wgsl.
PLIES = 4
STACK = np.dtype([("rect", np.float32, 4), ("plies", np.uint32, PLIES)])

# Twins: group 1 and Params in wgsl/lib/draw.wgsl.
FLOAT_INPUTS = ("paint", "mask", "depth_map", "displacement", "matte", "backdrop", "ground")
UINT_INPUTS = ("data", "wide_backdrop", "frontier")
INPUTS = FLOAT_INPUTS + UINT_INPUTS
PARAMS = (
    *(name for name in INPUTS if name != "wide_backdrop"),
    *("stops", "points", "steps"),
    *("to_box", "to_mask", "to_depth_map", "to_displacement", "to_paint_x", "to_paint_y"),
    *("gradient", "radius", "reach", "depths", "fade", "fill", "cutoffs"),
    *("color_func", "alpha_func", "blend_constant", "target_rect", "plies", "extra"),
)
# Up to four numbers; or rows of four, which go into the table and leave their place there instead.
Param = Sequence[float] | NDArray[np.floating]

Format = Literal[
    "rgba8unorm", "rgba16float", "rgba32uint", "rg32uint", "r32uint",
    "depth32float", "depth24plus-stencil8",
]  # fmt: skip
_PIXEL_BYTES: dict[Format, int] = {"rgba16float": 8, "rgba32uint": 16, "rg32uint": 8}


class Oversized(Exception):
    """The plan needs a larger texture than there is. A smaller part of the view may not."""


@dataclass(slots=True, eq=False)
class Surface:
    """A texture over a rectangle of output pixels. Its steps run when something first reads it, or never."""

    rect: Rect
    format: Format = "rgba16float"
    samples: int = 1
    steps: list["Pass | Copy"] = field(default_factory=list)

    @property
    def nbytes(self) -> int:
        return area_of(self.rect) * _PIXEL_BYTES.get(self.format, 4) * self.samples


class StencilFace(NamedTuple):
    compare: str = "always"
    fail_op: str = "keep"
    depth_fail_op: str = "keep"
    pass_op: str = "keep"


class Tests(NamedTuple):
    """Depth and stencil state, in WebGPU's names."""

    depth_compare: str = "always"
    depth_write: bool = False
    stencil: StencilFace = StencilFace()
    stencil_read_mask: int = 255
    stencil_write_mask: int = 0


class Program(NamedTuple):
    """A pipeline, but for the formats of the pass that it runs in."""

    shader: str
    entry: str = "main"
    """On an integer target, the entry point of this name with `_uint` after it."""
    switches: tuple[tuple[str, int], ...] = ()
    blend: tuple[str, str] | None = None
    """The factors of the source and of the target."""
    tests: Tests = Tests()
    color_write: bool = True


@dataclass(slots=True, eq=False)
class Draw:
    program: Program
    quads: Quads
    inputs: Mapping[str, Surface | Bitmap] = field(default_factory=dict)
    params: Mapping[str, Param] = field(default_factory=dict)
    bitmaps: Sequence[tuple[Bitmap, int]] = ()
    """What the quads are painted with: each bitmap, and for how many in a row."""
    scissor: Rect | None = None
    stencil_reference: int = 0

    @property
    def sources(self) -> list[Surface | Bitmap]:
        return [*self.inputs.values(), *(bitmap for bitmap, _ in self.bitmaps)]


@dataclass(slots=True, eq=False)
class PlyTable:
    rows: Quads
    sources: Sequence[Surface | Bitmap]
    source_of: NDArray[np.intp]
    """For each row, the index of what it reads, or -1."""


@dataclass(slots=True, eq=False)
class StackDraw:
    """Its stacks do not overlap, so they can be drawn in any order."""

    program: Program
    stacks: NDArray[np.void]
    table: PlyTable
    inputs: Mapping[str, Surface | Bitmap] = field(default_factory=dict)
    params: Mapping[str, Param] = field(default_factory=dict)
    scissor: None = None
    stencil_reference: int = 0

    @property
    def sources(self) -> list[Surface | Bitmap]:
        return [*self.inputs.values(), *self.table.sources]


@dataclass(slots=True, eq=False)
class Pass:
    """A clear value of None keeps what is there."""

    target: Surface
    draws: list[Draw | StackDraw] = field(default_factory=list)
    clear: Sequence[float] | None = None
    depth: Surface | None = None
    clear_depth: float | None = None
    clear_stencil: int | None = None


@dataclass(slots=True, eq=False)
class Copy:
    source: Surface | Bitmap
    source_rect: Rect
    """Where the source lies in output pixels."""
    target: Surface
    rect: Rect


def to_clip_space(px: NDArray[np.float64], target: Rect) -> NDArray[np.float64]:
    width, height = size_of(target)
    clip: NDArray[np.float64] = (px - target[:2]) * (2 / width, -2 / height) + (-1, 1)
    return clip


def clip_corners(rects: ArrayLike, target: Rect) -> NDArray[np.float64]:
    return to_clip_space(np.asarray(rects, np.float64)[:, [[0, 1], [2, 1], [0, 3], [2, 3]]], target)


def covering(rects: ArrayLike, target: Rect) -> Quads:
    """Bare quads over rectangles of output pixels, for shaders that need no more than their position."""
    corners = clip_corners(rects, target)
    quads = np.zeros(len(corners), QUAD)
    quads["corners"], quads["shift"] = corners, target[:2]
    return quads
