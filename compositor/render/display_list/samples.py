"""Multisampling. The rasteriser says which samples each box covers, and the blend kernel runs once for each sample."""

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.devices.gates import BITS, Gates, Triangles
from compositor.render.display_list.levels import Levels, quads
from compositor.render.display_list.lists import DisplayList, Offscreen, Rastered
from compositor.util.rects import union

_KINDS_OF_EDGE = WGSL.BOUNDED | WGSL.HARD_EDGES | WGSL.TRIANGLE | WGSL.UNBOUNDED


def multisampled(made: DisplayList) -> DisplayList:
    """The nearest prims share the first gate, so the gates of hidden prims are never drawn."""
    prims, bounds, textures = made.prims, made.prims["bounds"], list(made.textures)
    soft = (prims["flags"] & _KINDS_OF_EDGE == WGSL.BOUNDED) & (prims["gate"] | prims["displacement"] == 0)
    chosen = np.flatnonzero(soft & (bounds[:, :2] < bounds[:, 2:]).all(1))[::-1]
    gates, bits = np.divmod(np.fromiter(map(Levels(made.rect).take, bounds[chosen].tolist()), int), BITS)
    prims["flags"][chosen] |= WGSL.SAMPLED_EDGES
    prims["gate"][chosen], prims["gate_bit"][chosen] = len(textures) + 1 + gates, bits
    for gate in np.unique(gates):
        own = prims[chosen[gates == gate]]
        triangles = Triangles(0, quads(np.dstack([own["corners_x"], own["corners_y"]]), own["gate_bit"]))
        rect = union(own["bounds"].tolist())
        textures.append(Offscreen(rect, 1, Rastered(Gates(rect, WGSL.SAMPLES, [triangles]), None)))
    return made._replace(textures=textures)
