"""What the engine asks of a device: hold textures, and run kernels on them."""

import struct
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from compositor.devices.adapter import Adapter
from compositor.devices.declarations import PRIM, WGSL, Config, Header
from compositor.devices.shaders import goes_by_columns
from compositor.errors import Unavailable
from compositor.util.rects import Rect, area_of, in_blocks, size_of

Words = NDArray[np.uint32]
Record = NDArray[np.void]

NO_TABLE = np.zeros((1, 4), np.float32)
NO_PRIMS = np.zeros(1, PRIM)
BAND_WORK = 100_000_000
"""In pixels of a bare image. Between bands of about this work, a render can be stopped and others get their turn."""
_FILTER_WORK = 4
_AFTER_OCCLUSION = {"blend": ("blend_plain", "blend"), "hits": ("hits",), "masks": (), "occlude": ()}
_NO_WORDS = np.zeros((1, 1, 2), np.uint32)


class OutOfRoom(Exception):
    """It needs more memory than the device has at one time. A smaller part of the picture may fit."""


class DeviceLost(Unavailable):
    """Its driver was reset, say. Its textures are gone, and it must be opened again."""


def record(dtype: np.dtype[np.void], **fields: Any) -> Record:
    made = np.zeros((), dtype)
    for name, value in fields.items():
        made[name] = value
    return made


def header_of(rect: Rect, shape: tuple[int, ...], flags: int = WGSL.LOADED, **fields: float) -> Header:
    """`shape` is planes × rows × the words of a row."""
    planes, height, stride = shape
    fields |= {"stride": stride, "plane": stride * height, "planes": planes}
    return Header(corner=rect[:2], size=size_of(rect), flags=flags, **fields)


class Texture(Protocol):
    """Texels where a device can read them."""

    header: Header


def binding_of(buffer: NDArray[Any]) -> bytes:
    """Where it lies in this process and how many words it has, as the CPU's kernels take them."""
    return struct.pack("2Q", buffer.ctypes.data, buffer.nbytes // 4)


_NO_CELLS = binding_of(_NO_WORDS)


class Texels:
    """A texture in this process's memory. `words` is contiguous: planes × rows × the words of a row."""

    __slots__ = "bindings", "cells", "header", "key", "nbytes", "rect", "words"

    def __init__(
        self, rect: Rect, words: Words, cells: Words = _NO_WORDS, key: Hashable = None, **fields: Any
    ) -> None:
        self.rect, self.words, self.cells = rect, words, cells
        self.key = key
        """Equal keys mean equal texels. None is for those that are used once."""
        self.header = header_of(rect, words.shape, **fields)
        self.nbytes = words.nbytes + cells.nbytes
        self.bindings = binding_of(words), _NO_CELLS if cells is _NO_WORDS else binding_of(cells)

    @classmethod
    def empty(cls, rect: Rect, planes: int = 1, pixel_words: int = 1, key: Hashable = None) -> Self:
        width, height = size_of(rect)
        return cls(rect, np.empty((planes, height, width * pixel_words), np.uint32), key=key)


def placeholder(flags: int) -> Texels:
    """Stands for a texture that is not loaded, with what is known of it."""
    return Texels((0, 0, 1, 1), _NO_WORDS, key=flags, flags=flags)


NOTHING = placeholder(0)
"""Texture 0, which stands for none."""


class Launch(NamedTuple):
    config: Config
    kernels: list[tuple[str, int]]
    """Each with its workgroups in a band."""
    bands: int
    scratch_words: int


class Dispatch(NamedTuple):
    """A filter, or else a display list through binning, occlusion and `kernel`."""

    kernel: str
    rect: Rect
    output: Texture
    textures: Sequence[Texture]
    fields: Mapping[str, Any]
    """Of the `Config`."""
    table: NDArray[np.float32] = NO_TABLE
    prims: Record = NO_PRIMS
    stack_planes: int = 0
    masks: Texture | None = None
    """If it is given, the same tile lists also add to this: see wgsl/tiles/masks.wgsl."""

    def work(self) -> float:
        if self.kernel not in _AFTER_OCCLUSION:
            return _FILTER_WORK * area_of(self.rect)
        bounds = self.prims["bounds"].astype(float)
        sides = np.minimum(bounds[:, 2:], self.rect[2:]) - np.maximum(bounds[:, :2], self.rect[:2])
        return area_of(self.rect) + float(np.maximum(sides, 0).prod(1).sum())

    def launch(self, at_once: bool) -> Launch:
        """`at_once` says that all tiles share the scratch. If not, each thread has its own, for a band at a time."""
        across, bands = size_of(in_blocks(self.rect, WGSL.TILE, WGSL.TILE))
        count = lists = stacks = 0
        if self.kernel not in _AFTER_OCCLUSION:
            across, bands = (1, across) if goes_by_columns(self.kernel) else (across, bands)
            kernels = [(self.kernel, across)]
        else:
            count, shares = len(self.prims), bands if at_once else 1
            words, bins = -(-count // 32), -(-across // WGSL.TILE)
            lists = shares * words * bins + 1
            kernels, flags = [("bin", words), ("occlude", bins)], self.fields["flags"]
            is_ordered = flags & (WGSL.HAS_DEPTHS | WGSL.BY_DEPTH)
            stacks = lists + shares * (count * (WGSL.ORDERED_WORDS if is_ordered else 1) + 1) * across
            if is_ordered:
                kernels.append(("order", bins))
            if flags & WGSL.HAS_DEPTHS and self.kernel == "blend":
                kernels.append(("blend_depths", across))
            kernels += ((name, across) for name in _AFTER_OCCLUSION[self.kernel])
            if self.masks:
                # Once the picture has brought the texels into the cache, and before `blend`, which may be left off.
                kernels.insert(len(kernels) - (self.kernel == "blend"), ("masks", across))
        stack_words = self.stack_planes * WGSL.TILE_PIXELS
        outputs = {"output": self.output.header, "masks": (self.masks or NOTHING).header.start}
        config = Config(rect=self.rect, **outputs, **self.fields)
        config.prims, config.lists, config.stacks, config.stack_words = count, lists, stacks, stack_words
        return Launch(
            config, kernels, bands, max(stacks + stack_words * (bands * across if at_once else 1), 2)
        )


class Cache(Protocol):
    """Textures by their keys, for as long as there is room."""

    def found(self, keys: Iterable[Hashable]) -> list[Texture | None]: ...

    def get(self, key: Hashable, make: Callable[[], Texture]) -> Texture: ...


class Device(Protocol):
    """Thread-safe. A texture's memory is free again once nothing refers to it."""

    adapter: Adapter
    largest_texture: float
    """In bytes."""

    @property
    def resident(self) -> Cache | None:
        """What it holds in a memory of its own, if it has one. To read from that, a thread has to wait."""

    @property
    def is_lost(self) -> bool: ...

    def upload(self, texels: Texels) -> Texture: ...

    def allocate(self, rect: Rect, planes: int, pixel_words: int) -> Texture: ...

    def writing(self, texels: Texels, rect: Rect, keep: bool = False) -> AbstractContextManager[Texture]:
        """An output for a part of `texels`, which have it afterwards. With `keep`, it begins with their values."""

    def run(self, dispatch: Dispatch) -> None:
        """Dispatches run in order, at the latest when `writing` ends."""

    def warm_up(self) -> None:
        """Compiles all the kernels."""
