"""The display list, and the textures that it reads. Each says how it is made, and none is made here."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from compositor.assets.color.planes import Working
from compositor.devices.atlas import Atlas
from compositor.devices.gates import Gates
from compositor.devices.protocol import NO_TABLE, Record, Texels
from compositor.util.rects import Rect

Size = tuple[int, int]


class Cropped(NamedTuple):
    """A part of an image, when that is read at `whole`."""

    whole: Size
    part: Rect


class Masked(NamedTuple):
    channel: str | None
    invert: bool


class Ranged(NamedTuple):
    """How a depth map is read: see `maps.depth_texels`."""

    near: float
    far: float
    by_brightness: bool
    image: str | None
    doublings: int


class Bitmap(NamedTuple):
    """Texels from a file. Equal ones have equal texels, so it is its own key in a cache."""

    kind: Literal["image", "photo", "mask", "depth", "displacement"]
    """A photo is an image that cannot have alpha."""
    source: Hashable
    size: Size
    options: Cropped | Masked | Ranged | None = None
    window: Rect | None = None
    """The part that is wanted, if not all."""
    floats: Working | None = None
    """With none, a texel is one word."""

    @property
    def texel_bytes(self) -> int:
        return 16 if self.floats else 4

    @property
    def nbytes(self) -> int:
        """Of all of it."""
        return self.texel_bytes * self.size[0] * self.size[1]


class DisplayList(NamedTuple):
    kernel: Literal["blend", "hits", "masks"]
    rect: Rect
    prims: Record
    table: NDArray[np.float32]
    textures: Sequence["TextureSource"]
    """Prims count them from 1."""
    config: Mapping[str, Any]
    stack_planes: int
    planes: int = 1
    pixel_words: int = 1
    masks: Texels | None = None
    """What its labelled prims add to: see wgsl/tiles/masks.wgsl."""


class Filter(NamedTuple):
    kernel: str
    rect: Rect
    planes: int
    params: tuple[float, float, float, float] = (0, 0, 0, 0)
    table: NDArray[np.float32] = NO_TABLE
    in_place: bool = False
    """It writes over its first input, which nothing else may read."""


class Chain(NamedTuple):
    """Each filter reads the result of the one before, beginning with the first input, and then the other inputs."""

    inputs: Sequence["Offscreen"]
    filters: Sequence[Filter]


class Shrunk(NamedTuple):
    """The means of blocks of pixels. A source that nothing else reads is drawn a part at a time."""

    source: "Offscreen"
    block: Size
    endless: bool = False
    """The source's edge pixels go on beyond it."""


class Rastered(NamedTuple):
    gates: Gates
    fragments: "Offscreen | None"


@dataclass(frozen=True, slots=True, eq=False)
class Offscreen:
    rect: Rect
    planes: int
    recipe: DisplayList | Chain | Shrunk | Rastered
    key: Hashable = None
    """If it has one, it is cached from one render to the next."""

    @property
    def inputs(self) -> Sequence["TextureSource"]:
        match self.recipe:
            case DisplayList(textures=inputs) | Chain(inputs=inputs):
                return inputs
            case Shrunk(source=source) | Rastered(fragments=source):
                return [source] if source else []


TextureSource = Bitmap | Offscreen | Atlas


def table_of(*values: ArrayLike) -> NDArray[np.float32]:
    """For a filter, which reads its values from the second on."""
    return np.vstack([NO_TABLE, *values], dtype=np.float32)


def filtered(inputs: Sequence[Offscreen], filters: Sequence[Filter]) -> Offscreen:
    return Offscreen(filters[-1].rect, filters[-1].planes, Chain(inputs, filters))
