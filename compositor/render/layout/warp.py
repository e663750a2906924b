"""A Bézier warp as triangles, fine enough that no bend shows. Each has its own map back to the unit square."""

from itertools import pairwise
from math import ceil, comb, sqrt
from typing import NamedTuple

import numpy as np

from compositor.render.layout.geometry import Floats
from compositor.scene.paint import Warp
from compositor.scene.values import LEAST

_TOLERANCE_PX = 0.03
_MOST_CHORDS = 128
# The mesh goes on this far beyond the content, to hold its soft edge even where it is squeezed.
_RIM_PX = 2.5


class Mesh(NamedTuple):
    px: Floats
    """Triangle × corner × (x, y)."""
    unit: Floats
    to_unit: Floats
    """Triangle × 3 × 3."""

    @property
    def extents(self) -> Floats:
        """The size in pixels that the unit square has, going by each triangle."""
        extents: Floats = 1 / np.maximum(np.linalg.norm(self.to_unit[:, :2, :2], axis=2), LEAST)
        return extents


def mesh_of(warp: Warp, matrix: Floats, to_box: Floats) -> Mesh | None:
    """None if it is warped flat."""
    net = np.array(warp.points, float)
    net_px = _projected(matrix, net)
    (us, across), (vs, down) = (
        _samples(np.moveaxis(net_px, 1 - axis, 0), seams, to_box[axis], to_box[2 + axis])
        for axis, seams in enumerate((warp.columns, warp.rows))
    )
    px = _triangles(_projected(matrix, np.einsum("vr,uc,rcd->vud", down, across, net, optimize=True)))
    unit = _triangles(np.dstack(np.meshgrid(us, vs)))
    from_corners = np.stack([px[..., 0], px[..., 1], np.ones(px.shape[:2])], 1)
    whole = abs(np.linalg.det(from_corners)) > 1e-9
    if not whole.any():
        return None
    to_corners = np.stack([unit[..., 0], unit[..., 1], np.ones(px.shape[:2])], 1)
    return Mesh(px[whole], unit[whole], to_corners[whole] @ np.linalg.inv(from_corners[whole]))


def _projected(matrix: Floats, in_box: Floats) -> Floats:
    points = in_box @ matrix[:, :2].T + matrix[:, 2]
    px: Floats = points[..., :2] / np.maximum(points[..., 2:], 1e-3)
    return px


def _samples(net_px: Floats, seams: list[float] | None, scale: float, offset: float) -> tuple[Floats, Floats]:
    """Along the net's first axis: where to cut the unit square, and each control point's weight there."""
    patches = len(net_px) // 3
    ends = np.array([0, *seams, 1]) if seams else np.linspace(0, 1, patches + 1)
    # A cubic strays from its chords by 3/4 of its second differences over their count²; a twist adds its own.
    bend = abs(np.diff(net_px, 2, 0)).max() * 0.75 + abs(np.diff(np.diff(net_px, 1, 0), 1, 1)).max() * 2.25
    chords = max(2, min(ceil(sqrt(bend / _TOLERANCE_PX)), _MOST_CHORDS // patches))
    length_px = np.linalg.norm(np.diff(net_px, axis=0), axis=2).sum(0).min()
    rim = min(_RIM_PX / max(length_px, 1e-9), 0.1)
    low, high = sorted((offset, offset + scale))
    inner = np.concatenate([np.linspace(start, end, chords + 1) for start, end in pairwise(ends)])
    in_box = np.unique(
        [low - rim, low, *inner[(inner > low + 1e-9) & (inner < high - 1e-9)], high, high + rim]
    )

    patch = (np.searchsorted(ends, in_box) - 1).clip(0, patches - 1)
    along = (in_box - ends[patch]) / np.diff(ends)[patch]
    weights = np.zeros((len(in_box), len(net_px)))
    for power in range(4):
        weights[np.arange(len(in_box)), 3 * patch + power] = (
            comb(3, power) * along**power * (1 - along) ** (3 - power)
        )
    return (in_box - offset) / scale, weights


def _triangles(grid: Floats) -> Floats:
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, :-1], grid[1:, 1:]
    return np.stack([a, b, c, b, d, c], 2).reshape(-1, 3, 2)
