"""Masks, depth maps and displacement maps as texels. Each takes H×W×C samples (L, LA, RGB or RGBA)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from compositor.util.pixels import Pixels

Samples = NDArray[Any]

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


def depth_texels(samples: Samples, white_is_near: bool) -> Pixels:
    """Each texel is the bytes of one f32, from 0 at the near end to 1 at the far end."""
    values = _grey(samples.astype(np.float64))
    known = np.isfinite(values)
    if samples.dtype.kind == "f":
        low, high = (values[known].min(), values[known].max()) if known.any() else (0, 1)
    else:
        low, high = 0, np.iinfo(samples.dtype).max
    farness = (high - values if white_is_near else values - low) / (high - low or 1)
    return np.where(known, farness.clip(0, 1), 1).astype("<f4", order="C")[..., None].view(np.uint8)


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
