"""Enlarges a small depth map along its photo's edges.

The map is doubled until it has the photo's size. After each doubling, a pixel near a step in depth takes the median of
its neighbours, weighted towards those of its own colour. A median keeps steps sharp and slopes straight.
"""

from math import ceil, log2
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from compositor.util.bands import bands, in_parallel
from compositor.util.morphology import grown
from compositor.util.pixels import Pixels, as_image
from compositor.util.watch import checkpoint

Floats = NDArray[np.float32]

_STEP = 12  # In 255ths of the whole range, across three pixels. Less is a slope.
_REACH = 4
_WINDOW = np.mgrid[-_REACH : _REACH + 1, -_REACH : _REACH + 1].reshape(2, -1)
_CLOSENESS = np.exp(-(_WINDOW**2).sum(0) / 18).astype(np.float32)
_LIKENESS = np.exp(-np.arange(3 * 255 + 1) / 21).astype(np.float32)
# A neighbour that lies on the step itself has a depth that was only interpolated.
_TRUST = (1 / (1 + (np.arange(256) / _STEP) ** 2)).astype(np.float32)
_MOST_SNAPPED = 1 << 19  # A map of noise is all steps.
_BAND_PIXELS = 2048


def enlarged(values: NDArray[Any], photo: Pixels) -> NDArray[np.uint16]:
    """H×W×1 unsigned samples, at the photo's size unless they have that many already."""
    depth: Floats = np.divide(values[..., 0], np.iinfo(values.dtype).max, dtype=np.float32)
    for halvings in reversed(range(ceil(log2(photo.shape[1] / depth.shape[1])))):
        checkpoint()
        guide = as_image(photo, "RGBX").reduce(1 << halvings)
        depth = np.array(Image.fromarray(depth).resize(guide.size, Image.Resampling.BILINEAR))
        _snap(depth, np.asarray(guide))
    return np.asarray(depth * 65535 + 0.5, np.uint16)[..., None]


def _snap(depth: Floats, guide: Pixels) -> None:
    levels = (depth * 255).astype(np.uint8)
    steps = grown(levels, 1) - ~grown(~levels, 1)
    nearby_steps, least = grown(steps, 2), _STEP
    while np.count_nonzero(snapped := nearby_steps > least) > _MOST_SNAPPED:
        least *= 2
    rows, columns = np.nonzero(snapped)
    depths, steps, *planes = (
        np.pad(plane, _REACH, "edge") for plane in (depth, steps, *np.moveaxis(guide, 2, 0)[:3])
    )
    offsets = _WINDOW[0] * depths.shape[1] + _WINDOW[1]

    def take_medians(part: slice) -> None:
        own = ((rows[part] + _REACH) * depths.shape[1] + columns[part] + _REACH)[:, None]
        nearby = own + offsets
        apart = sum(np.abs(plane.take(nearby).astype(np.int16) - plane.take(own)) for plane in planes)
        weights, values = (
            _LIKENESS.take(apart) * _CLOSENESS * _TRUST.take(steps.take(nearby)),
            depths.take(nearby),
        )
        order, each = values.argsort(1), np.arange(len(own))
        running = np.take_along_axis(weights, order, 1).cumsum(1)
        depth[rows[part], columns[part]] = values[each, order[each, (running < running[:, -1:] / 2).sum(1)]]

    in_parallel(take_medians, bands(len(rows), len(rows) // _BAND_PIXELS))
