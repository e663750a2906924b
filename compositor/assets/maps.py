"""Masks, depth maps and displacement maps as texels. Each takes H×W×C samples (L, LA, RGB or RGBA)."""

from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from compositor.util.morphology import Mask
from compositor.util.pixels import Pixels, fractions

Samples = NDArray[Any]

# The greatest value is sky if it is at least this, and so many times the next.
_LEAST_SKY, _SKY_GAP = 1000, 50
_LARGEST_HALF, _SURELY_SKY = 65_504, 1e9
LUMINANCE = np.array([0.2126, 0.7152, 0.0722], np.float32)


def mask_texels(samples: Samples, channel: str | None, invert: bool) -> Pixels:
    """The mask is the alpha channel, so that it is reduced and classified like any image."""
    alpha = _fractions(samples[..., -1]) if samples.shape[2] in (2, 4) else None
    shown: Samples
    if channel == "alpha" or (channel is None and alpha is not None and alpha.min() < 0.5):
        shown = np.ones(samples.shape[:2], np.float32) if alpha is None else alpha
    else:
        shown = _grey(_fractions(samples)) * (1 if alpha is None else alpha)
    texels = np.zeros((*shown.shape, 4), np.uint8)
    texels[..., 3] = (1 - shown if invert else shown) * 255 + 0.5
    return texels


class Extent(NamedTuple):
    """Of a depth map's values: the ends of its type, or for floats those of all that is not sky."""

    least: float
    greatest: float
    is_float: bool
    has_sky: bool


def depth_extent(samples: Samples) -> Extent:
    if samples.dtype.kind != "f":
        return Extent(0, float(np.iinfo(samples.dtype).max), False, False)
    values = _grey(samples.astype(np.float64))
    known = _is_known(values, samples)
    least, greatest = values.min(initial=np.inf, where=known), values.max(initial=-np.inf, where=known)
    return Extent(float(least), float(greatest), True, not known.all())


def depth_texels(
    samples: Samples, near: float, far: float, picture: Pixels | None = None, doublings: int = 0
) -> Pixels:
    """Each texel is the bytes of one f32, from 0 at the value `near` to 1 at the value `far`.

    Where its `picture` is not opaque, sky takes the depth of what lies within 2^`doublings` - 1 texels. The soft
    edge of a thing reaches that far into a clear surround, and is no further away than the thing.
    """

    def farness_of(values: Samples) -> Samples:
        return np.asarray(((values - near) / (far - near)).clip(0, 1), "<f4", order="C")

    # Such a map has no sky, and few values.
    if samples.dtype in (np.uint8, np.uint16) and samples.shape[2] < 3:
        return np.ascontiguousarray(farness_of(np.arange(2**16))[samples[..., :1]]).view(np.uint8)
    farness = farness_of(values := _grey(samples.astype(np.float64)))
    sky = ~_is_known(values, samples)
    if picture is not None:
        _bleed(farness, sky, picture[..., 3] < 255, doublings)
    farness[sky] = 1
    return farness[..., None].view(np.uint8)


def _bleed(values: Samples, missing: Mask, may_change: Mask, doublings: int) -> None:
    """In place. Each step copies from no further in than the steps before it filled, so only edges spread."""
    for own, lacks, may in (values, missing, may_change), (values.T, missing.T, may_change.T):
        for step in (1 << n for n in range(doublings)):
            for to, source in permutations((np.s_[step:], np.s_[:-step])):
                taken = lacks[to] & may[to] & ~lacks[source]
                np.copyto(own[to], own[source], where=taken)
                lacks[to] ^= taken


def _is_known(values: Samples, samples: Samples) -> Mask:
    """A renderer writes infinity for the sky, or its far plane, or else the largest number that it has."""
    known: Mask = abs(values) < _SURELY_SKY
    if samples.dtype.kind == "f" and (top := values.max(initial=0, where=known)) >= _LEAST_SKY:
        below = values.max(initial=0, where=known & (values < top))
        known &= (values < top) | (top != _LARGEST_HALF and top < _SKY_GAP * below) | (below <= 0)
    return known


def displacement_texels(samples: Samples) -> Pixels:
    """Each texel is the bytes of two 16-bit fractions. A grey map pushes both ways alike."""
    still = 128 / 255
    push: Samples = _fractions(samples[..., [0, 1] if samples.shape[2] > 2 else [0, 0]], unknown=still)
    if samples.shape[2] in (2, 4):
        push = still + (push - still) * _fractions(samples[..., -1:])
    return np.ascontiguousarray(push * 65535 + 0.5, "<u2").view(np.uint8)


def _fractions(samples: Samples, unknown: float = 0) -> NDArray[np.float32]:
    values = fractions(samples)
    return np.nan_to_num(values, nan=unknown).clip(0, 1) if samples.dtype.kind == "f" else values


def _grey(values: Samples) -> Samples:
    if values.shape[2] < 3:
        return values[..., 0]
    # Measured from green, so that a grey stored as RGB keeps its value exactly.
    grey: Samples = values[..., 1] + (values[..., :3] - values[..., 1:2]) @ LUMINANCE
    return grey
