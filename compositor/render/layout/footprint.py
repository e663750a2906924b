"""Where each layer's content lands in the output, and how large it is there."""

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.render.layout.cylinder import wrapped
from compositor.render.layout.geometry import (
    HAIR,
    IDENTITY,
    UNIT_SQUARE,
    Flags,
    Floats,
    extent_of,
    is_projective,
    moved,
    pixels_under,
)
from compositor.render.layout.placement import Placement
from compositor.render.layout.warp import Mesh, mesh_of
from compositor.util.rects import NOWHERE
from compositor.util.watch import checkpoint

# Less than this many pixels across, a layer could not change one by a level.
_LEAST_EXTENT = 1e-4
# Where the magnification varies by no more, one reduced size serves the whole layer with a single read.
_EVEN = 1.5
_MIDDLE_AND_CORNERS = np.c_[(0.5, 0.5, 1), UNIT_SQUARE]


class Footprints:
    def __init__(self, placed: Placement) -> None:
        quad, tree = placed.quad, placed.tree
        self.length = np.hypot(quad[:, 0, :2], quad[:, 1, :2])
        """The size in pixels that its bitmaps should have."""
        self.corners = moved(quad)
        self.bounds = pixels_under(extent_of(self.corners), np.where(placed.on_pixels, -HAIR, 0.5)[:, None])
        self.uneven = np.zeros(len(tree), bool)
        """Whether some pixels span several texels of a bitmap of that size."""
        self.projective = is_projective(quad) if "corners" in tree.given else self.uneven.copy()
        self.meshes: dict[int, Mesh] = {}
        area = abs(quad[:, 0, 0] * quad[:, 1, 1] - quad[:, 0, 1] * quad[:, 1, 0])
        shows = area > _LEAST_EXTENT * np.maximum(self.length[:, 0], self.length[:, 1])
        if self.projective.any():
            shows[self.projective] = self._in_perspective(quad[self.projective])
        for at in tree.having("warp"):
            checkpoint()
            shows[at] = self._warp(at, placed)
        if not shows.all():
            quad = np.where(shows[:, None, None], quad, IDENTITY)
            self.bounds[~shows], self.length[~shows] = NOWHERE, 1
        self.to_unit = np.linalg.inv(quad)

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
