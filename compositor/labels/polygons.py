"""A mask as the one polygon that YOLO's segmentation labels have room for."""

import numpy as np
from numpy.typing import NDArray

from compositor.labels.objects import Footprint

Points = NDArray[np.float64]

_MOST_RINGS = 100  # The smaller ones are specks.
_TRIED_POINTS = 32


def polygon(footprint: Footprint) -> Points:
    """N×2, in pixels. The outlines of its parts and holes are joined by bridges of no width."""
    from contourpy import contour_generator

    lines = contour_generator(z=np.pad(footprint.pixels, 1), line_type="Separate").lines(0.5)
    rings = sorted((np.asarray(line)[:-1] for line in lines), key=len, reverse=True)[:_MOST_RINGS]
    joined = _corners(rings[0])
    for ring in map(_corners, rings[1:]):
        step = len(ring) // _TRIED_POINTS + 1
        distances = np.square(joined[:, None] - ring[::step]).sum(axis=2)
        here, there = np.unravel_index(distances.argmin(), distances.shape)
        ring = np.roll(ring, -there * step, axis=0)
        joined = np.concatenate([joined[: here + 1], ring, ring[:1], joined[here:]])
    joined += np.subtract(footprint.box[:2], 0.5)  # From the padded mask's pixel centres.
    return joined


def _corners(ring: Points) -> Points:
    (ax, ay), (bx, by) = (ring - np.roll(ring, 1, axis=0)).T, (np.roll(ring, -1, axis=0) - ring).T
    corners: Points = ring[ax * by != ay * bx]
    return corners
