"""Bicubic resampling that neither aliases nor lets hidden colour bleed.

It is done in float: in eight bits a faint pixel would lose its hue, and the filter's overshoot would be clipped between
its two passes. Each pass is a product with a band matrix, which BLAS makes about twice as fast as Pillow's
float filter.
"""

from collections.abc import Iterator
from itertools import product
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from compositor.bands import bands, in_parallel
from compositor.pixels import Pixels, is_opaque

Floats = NDArray[np.float32]

# A part of the source, for one thread at a time.
_PART_ROWS, _PART_COLUMNS = 256, 8192
_BLOCK_OUTPUTS = 8
# For a larger product OpenBLAS wakes threads of its own, which then spin while the picture is drawn.
_MOST_MULTIPLICATIONS = 1 << 18
# A greater reduction is begun with a smaller one, so that no matrix is large.
_MOST_REDUCTION, _FIRST_REDUCTION = 256, 32


class _Block(NamedTuple):
    """A piece of the band: `weights` takes these inputs to these outputs. Both count from the start of a part."""

    inputs: slice
    outputs: slice
    weights: Floats

    def runs(self, length: int) -> Iterator[slice]:
        """Along the other axis."""
        run = _MOST_MULTIPLICATIONS // self.weights.size
        return (slice(start, start + run) for start in range(0, length, run))


def resize(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    """Straight RGBA8 at `size` (width, height), by a bicubic filter on premultiplied values."""
    pixels = np.ascontiguousarray(pixels)
    source_height, source_width, _ = pixels.shape
    width, height = size
    if size == (source_width, source_height):
        return pixels
    if (first := (_first_side(source_width, width), _first_side(source_height, height))) != size:
        return resize(resize(pixels, first), size)
    opaque, result = is_opaque(pixels), np.empty((height, width, 4), np.uint8)

    def fill(part: tuple[slice, slice]) -> None:
        (rows, down), (columns, across) = map(_band, pixels.shape, (height, width), part)
        _store(_filtered(pixels[rows, columns], down, across, opaque), result[part])

    parts = bands(height, ceil(source_height / _PART_ROWS)), bands(width, ceil(source_width / _PART_COLUMNS))
    in_parallel(fill, list(product(*parts)))
    return result


def _first_side(source: int, target: int) -> int:
    return source // _FIRST_REDUCTION if source > _MOST_REDUCTION * target else target


def _band(source: int, target: int, outputs: slice) -> tuple[slice, list[_Block]]:
    """The inputs that these outputs read along one axis, and Catmull-Rom's weights for them."""
    step, count = source / target, outputs.stop - outputs.start
    stretch = max(step, 1)
    places = np.arange(ceil(count / _BLOCK_OUTPUTS) * _BLOCK_OUTPUTS).clip(max=count - 1)
    centres = (outputs.start + places.reshape(-1, _BLOCK_OUTPUTS, 1) + 0.5) * step - 0.5
    taps = min(source, ceil((min(count, _BLOCK_OUTPUTS) - 1) * step + 4 * stretch))
    starts = np.ceil(centres[:, :1] - 2 * stretch).clip(0, source - taps).astype(int)
    apart = np.minimum(abs(starts + np.arange(taps) - centres) / stretch, 2)
    near, far = (1.5 * apart - 2.5) * apart**2 + 1, ((2.5 - 0.5 * apart) * apart - 4) * apart + 2
    weights = np.where(apart < 1, near, far)
    weights = (weights / weights.sum(2, keepdims=True)).astype(np.float32)

    first, blocks = starts.item(0), []
    for at, start, own in zip(range(0, count, _BLOCK_OUTPUTS), (starts - first).flat, weights, strict=True):
        end = min(at + _BLOCK_OUTPUTS, count)
        blocks.append(_Block(slice(start, start + taps), slice(at, end), own[: end - at]))
    return slice(first, starts.item(-1) + taps), blocks


def _filtered(pixels: Pixels, down: list[_Block], across: list[_Block], opaque: bool) -> Floats:
    """Premultiplied planes, with none for an opaque alpha."""
    planes = pixels.transpose(2, 0, 1)[: 3 if opaque else 4]
    height, width = down[-1].outputs.stop, across[-1].outputs.stop
    lower = np.empty((len(planes), height, planes.shape[2]), np.float32)
    for block in down:
        for run in block.runs(planes.shape[2]):
            piece = planes[:, block.inputs, run].astype(np.float32, order="C")
            if not opaque:
                piece[:3] *= piece[3]
            np.matmul(block.weights, piece, out=lower[:, block.outputs, run])
    result = np.empty((len(planes), height, width), np.float32)
    for block in across:
        for run in block.runs(height):
            np.matmul(lower[:, run, block.inputs], block.weights.T, out=result[:, run, block.outputs])
    return result


def _store(planes: Floats, out: Pixels) -> None:
    if len(planes) == 3:
        out[..., 3] = 255
    else:
        planes[:3] *= np.divide(1, planes[3], out=np.zeros_like(planes[3]), where=planes[3] >= 0.5)
    planes += 0.5
    for channel, plane in enumerate(planes.clip(0, 255, out=planes)):
        out[..., channel] = plane
