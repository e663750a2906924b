"""A label on a cylinder, as Bézier patches."""

import math

import numpy as np

from compositor.scene.paint import Cylinder, Warp

# A cubic that spans this much of a circle strays from it by less than 1/10,000 of the radius.
_PATCH_ANGLE = math.pi / 8


def wrapped(cylinder: Cylinder, width: float, height: float) -> Warp:
    """Seen from afar. The box's width is the length of the arc, so the middle keeps its proportions."""
    angle, tilt = math.radians(cylinder.angle), math.radians(cylinder.tilt)
    seen = min(angle, math.pi)
    knots = np.linspace(-seen / 2, seen / 2, math.ceil(seen / _PATCH_ANGLE) + 1)
    on_circle = np.stack([np.sin(knots), np.cos(knots) - 1], 1)
    handles = np.stack([np.cos(knots), -np.sin(knots)], 1) * (knots[1] - knots[0]) / 3
    curve = np.stack([on_circle - handles, on_circle, on_circle + handles], 1).reshape(-1, 2)[1:-1]
    seams = knots[1:-1]
    if angle > seen:  # What lies behind is squeezed into the two edges.
        curve, seams = np.pad(curve, ((3, 3), (0, 0)), "edge"), knots
    across, sag = (curve * (1 / angle, width / angle * math.sin(tilt) / height)).T
    curves = [0.5 + (level - 0.5) * math.cos(tilt) + sag for level in np.linspace(0, 1, 4)]
    points = [list(zip((0.5 + across).tolist(), ys.tolist(), strict=True)) for ys in curves]
    return Warp.model_construct(points=points, columns=(0.5 + seams / angle).tolist() or None)
