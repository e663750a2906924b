"""Bicubic resampling that neither aliases nor lets hidden colour bleed.

It is done in float: in eight bits a faint pixel would lose its hue, and the filter's overshoot would be clipped between
its two passes. Each pass is a product with a band matrix, which takes about half the time of Pillow's float filter.
"""

from functools import lru_cache
from itertools import product
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from compositor.util.bands import bands, in_parallel
from compositor.util.pixels import Pixels, is_opaque

Floats = NDArray[np.float32]

# A thread takes a part of about so many source pixels a side, unless that would give too few of the result's.
_PART_SIDE, _LEAST_OUTPUTS = 384, 16
_BLOCK_OUTPUTS = 8
# For a larger product OpenBLAS wakes threads of its own, which then spin while the picture is drawn.
_MOST_MULTIPLICATIONS = 1 << 18
# A greater reduction is begun with a smaller one, so that no part is large.
_MOST_REDUCTION, _FIRST_REDUCTION = 64, 8


class _Band(NamedTuple):
    """The matrix for a run of outputs along one axis, in blocks that leave out most of its zeros."""

    outputs: int
    reach: slice
    inputs: NDArray[np.intp]
    """Block × tap, counted from the start of `reach`."""
    weights: Floats
    """Block × output × tap."""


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
        down = _band(source_height, height, part[0].start, part[0].stop)
        across = _band(source_width, width, part[1].start, part[1].stop)
        planes = _planes(pixels[down.reach, across.reach], opaque)
        _store(_filtered(_filtered(planes, down), across), result[part])

    in_parallel(fill, list(product(_parts(source_height, height), _parts(source_width, width))))
    return result


def _first_side(source: int, target: int) -> int:
    return source // _FIRST_REDUCTION if source > _MOST_REDUCTION * target else target


def _parts(source: int, target: int) -> list[slice]:
    return bands(target, min(round(source / _PART_SIDE), target // _LEAST_OUTPUTS))


@lru_cache(256)
def _band(source: int, target: int, start: int, stop: int) -> _Band:
    """Catmull-Rom's weights. The last output is repeated to fill its block."""
    step = source / target
    stretch = max(step, 1)
    outputs = np.minimum(np.arange(start, stop + (start - stop) % _BLOCK_OUTPUTS), stop - 1)
    centres = (outputs.reshape(-1, _BLOCK_OUTPUTS, 1) + 0.5) * step - 0.5
    taps = min(source, ceil((_BLOCK_OUTPUTS - 1) * step + 4 * stretch))
    inputs = np.ceil(centres[:, 0] - 2 * stretch).clip(0, source - taps).astype(np.intp) + np.arange(taps)
    apart = np.minimum(abs(inputs[:, None] - centres) / stretch, 2)
    near, far = (1.5 * apart - 2.5) * apart**2 + 1, ((2.5 - 0.5 * apart) * apart - 4) * apart + 2
    weights = np.where(apart < 1, near, far)
    weights /= weights.sum(2, keepdims=True)
    reach = slice(inputs.item(0), inputs.item(-1) + 1)
    return _Band(stop - start, reach, inputs - reach.start, weights.astype(np.float32))


def _planes(pixels: Pixels, opaque: bool) -> Floats:
    """Premultiplied, with none for an opaque alpha."""
    planes = pixels.transpose(2, 0, 1)[: 3 if opaque else 4].astype(np.float32, order="C")
    if not opaque:
        planes[:3] *= planes[3]
    return planes


def _filtered(planes: Floats, band: _Band) -> Floats:
    """Down their columns, which come out as rows."""
    count, _, columns = planes.shape
    read = planes.take(band.inputs, 1)
    result = np.empty((count, columns, *band.weights.shape[:2]), np.float32)
    run = _MOST_MULTIPLICATIONS // band.weights[0].size
    for at in range(0, columns, run):
        np.matmul(band.weights, read[..., at : at + run], out=np.moveaxis(result[:, at : at + run], 1, -1))
    return result.reshape(count, columns, -1)[..., : band.outputs]


def _store(planes: Floats, out: Pixels) -> None:
    if len(planes) == 3:
        out[..., 3] = 255
    else:
        planes[:3] *= np.divide(1, planes[3], out=np.zeros_like(planes[3]), where=planes[3] >= 0.5)
    planes += 0.5
    for channel, plane in enumerate(planes.clip(0, 255, out=planes)):
        out[..., channel] = plane
