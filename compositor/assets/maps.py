"""Masks, depth maps and displacement maps as texels. Each takes H×W×C samples (L, LA, RGB or RGBA)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from compositor.util.pixels import Pixels

Samples = NDArray[Any]

# The greatest value is sky if it is at least this, and so many times the next.
_LEAST_SKY, _SKY_GAP = 1000, 50
_LARGEST_HALF, _SURELY_SKY = 65_504, 1e9
_LUMINANCE = np.array([0.2126, 0.7152, 0.0722], np.float32)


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


def depth_texels(samples: Samples, near: float, far: float) -> Pixels:
    """Each texel is the bytes of one f32, from 0 at the value `near` to 1 at the value `far`."""
    values = _grey(samples.astype(np.float64))
    farness = ((values - near) / (far - near)).clip(0, 1)
    return np.where(_is_known(values, samples), farness, 1).astype("<f4", order="C")[..., None].view(np.uint8)


def depth_extent(samples: Samples) -> tuple[float, float]:
    """The least and the greatest value: of its type, or for floats of those that are not sky."""
    if samples.dtype.kind != "f":
        return 0, float(np.iinfo(samples.dtype).max)
    values = _grey(samples.astype(np.float64))
    known = values[_is_known(values, samples)]
    return (float(known.min()), float(known.max())) if known.size else (np.inf, -np.inf)


def _is_known(values: Samples, samples: Samples) -> NDArray[np.bool_]:
    """A renderer writes infinity for the sky, or its far plane, or else the largest number that it has."""
    known: NDArray[np.bool_] = abs(values) < _SURELY_SKY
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
    if samples.dtype.kind == "f":
        return np.nan_to_num(samples.astype(np.float32), nan=unknown).clip(0, 1)
    return np.divide(samples, np.iinfo(samples.dtype).max, dtype=np.float32)


def _grey(values: Samples) -> Samples:
    if values.shape[2] < 3:
        return values[..., 0]
    # Measured from green, so that a grey stored as RGB keeps its value exactly.
    grey: Samples = values[..., 1] + (values[..., :3] - values[..., 1:2]) @ _LUMINANCE
    return grey
