"""Multisampling. The rasteriser says which samples each box covers, and the blend kernel runs once for each sample."""

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.devices.gates import BITS, Gates, Triangles
from compositor.render.display_list.lists import DisplayList, Offscreen, Rastered
from compositor.render.raster.levels import Levels, quads
from compositor.util.rects import union

_KINDS_OF_EDGE = WGSL.BOUNDED | WGSL.HARD_EDGES | WGSL.TRIANGLE | WGSL.UNBOUNDED


def multisampled(made: DisplayList) -> DisplayList:
    rows, bounds = made.rows, made.rows["bounds"]
    soft = (
        (rows["flags"] & _KINDS_OF_EDGE == WGSL.BOUNDED) & (rows["gate"] == 0) & (rows["displacement"] == 0)
    )
    if not len(chosen := np.flatnonzero(soft & (bounds[:, :2] < bounds[:, 2:]).all(1))):
        return made
    rect = union(rects := bounds[chosen].tolist())
    levels = np.array(list(map(Levels(rect).take, rects)))
    corners = np.dstack([rows["corners_x"][chosen], rows["corners_y"][chosen]])
    planes = (levels // BITS == plane for plane in range(levels.max() // BITS + 1))
    gates = Gates(
        rect,
        WGSL.SAMPLES,
        [Triangles(plane, quads(corners[own], levels[own])) for plane, own in enumerate(planes)],
    )
    rows["flags"][chosen] |= WGSL.SAMPLED_EDGES
    rows["gate"][chosen], rows["gate_bit"][chosen] = len(made.textures) + 1, levels
    return made._replace(textures=[*made.textures, Offscreen(rect, gates.planes, Rastered(gates, None))])
