"""Where each layer's content lands in the output, and how large it is there."""

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.render.layout.cylinder import wrapped
from compositor.render.layout.formulas import Math, Number, applied
from compositor.render.layout.geometry import (
    HAIR,
    IDENTITY,
    UNIT_SQUARE,
    Flags,
    Floats,
    extent_of,
    pixels_under,
)
from compositor.render.layout.placement import Placement
from compositor.render.layout.warp import Mesh, mesh_of
from compositor.util.rects import FAR, NOWHERE
from compositor.util.watch import checkpoint

# Less than this many pixels across, a layer could not change one by a level.
_LEAST_EXTENT = 1e-4
# Where the magnification varies by no more, one reduced size serves the whole layer with a single read.
_EVEN = 1.5
_MIDDLE_AND_CORNERS = np.c_[(0.5, 0.5, 1), UNIT_SQUARE]


class Footprints:
    def __init__(self, placed: Placement) -> None:
        quad, tree = placed.quad, placed.tree
        table = applied(_footprint, quad, placed.on_pixels)
        self.to_unit, self.bounds = table[:, :9].reshape(-1, 3, 3), table[:, 9:13].astype(np.int32)
        self.length, shows = table[:, 13:15], table[:, 15] > 0
        """The size in pixels that its bitmaps should have."""
        self.uneven, self.projective = np.zeros((2, len(tree)), bool)
        """Whether some pixels span several texels of a bitmap of that size, and whether it is in perspective."""
        self.meshes: dict[int, Mesh] = {}
        if "corners" in tree.given:
            np.logical_or(quad[:, 2, 0], quad[:, 2, 1], out=self.projective)
            shows[self.projective] = self._in_perspective(quad[self.projective])
        for at in tree.having("warp"):
            checkpoint()
            shows[at] = self._warp(at, placed)
        if np.count_nonzero(shows) < len(tree):
            self.to_unit[~shows], self.bounds[~shows], self.length[~shows] = IDENTITY, NOWHERE, 1

    def _in_perspective(self, quad: Floats) -> Flags:
        points = quad @ _MIDDLE_AND_CORNERS
        weight = points[:, 2:, None]
        (a, b), (d, e) = np.moveaxis(
            (quad[:, :2, :2, None] - points[:, :2, None] / weight * quad[:, 2:, :2, None]) / weight, 0, -1
        )
        lengths = np.array([np.hypot(a, d), np.hypot(b, e)])
        extents = (abs(a * e - b * d) / lengths[::-1])[:, 1:]
        return self._vary(self.projective, extents.min(1).T, lengths[:, 0].T, extents.max(1).T)

    def _warp(self, at: int, placed: Placement) -> bool:
        if (warp := placed.tree.layers[at].warp) and warp.cylinder:
            warp = wrapped(warp.cylinder, *placed.boxes.box[at, :2].tolist())
        if not (warp and (mesh := mesh_of(warp, placed.matrix[at], placed.to_box[at]))):
            return False
        self.meshes[at], placed.on_pixels[at] = mesh, False
        self.bounds[at] = pixels_under(extent_of(mesh.px.reshape(-1, 2).T), 1)
        # Folds and creases are left out: at their extremes they have no area.
        return bool(self._vary([at], *np.percentile(mesh.extents, (2, 50, 98), axis=0)[:, None])[0])

    def _vary(self, chosen: Flags | list[int], least: Floats, middle: Floats, most: Floats) -> Flags:
        """The near end picks the size, as far as the far end's taps allow. It says which of them can be seen."""
        uneven = np.any(most > _EVEN * least, 1, keepdims=True)
        nearest = np.minimum(most, np.maximum(least * WGSL.MOST_TAPS, middle))
        self.uneven[chosen], self.length[chosen] = uneven[:, 0], np.where(uneven, nearest, middle)
        return np.asarray(most.min(1) >= _LEAST_EXTENT)


def _footprint(m: Math, quad: Number, on_pixels: Number) -> list[Number]:
    """Its inverse, its bounds, the lengths of its sides, and whether it shows."""
    (a, b, c), (d, e, f), (g, h, i) = quad
    to_u = e * i - f * h, c * h - b * i, b * f - c * e
    to_v = f * g - d * i, a * i - c * g, c * d - a * f
    to_w = d * h - e * g, b * g - a * h, (area := a * e - b * d)
    determinant = a * to_u[0] + b * to_v[0] + c * to_w[0]
    determinant += determinant == 0
    margin, starts, ends = m.where(on_pixels, -HAIR, 0.5), [], []
    for across, down, start in quad[:2]:
        p, q = start / i, (across + start) / (g + i)
        r, s = (down + start) / (h + i), (across + down + start) / (g + h + i)
        low, high = m.minimum(m.minimum(p, q), m.minimum(r, s)), m.maximum(m.maximum(p, q), m.maximum(r, s))
        starts.append(m.floor(m.minimum(m.maximum(low - margin, -FAR), FAR)))
        ends.append(m.ceil(m.minimum(m.maximum(high + margin, -FAR), FAR)))
    width, height = m.sqrt(a * a + d * d), m.sqrt(b * b + e * e)
    shows = abs(area) > _LEAST_EXTENT * m.maximum(width, height)
    return [*[each / determinant for each in to_u + to_v + to_w], *starts, *ends, width, height, shows]
