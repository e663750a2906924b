"""Gradients as the kernels read them: where one lies in its box, and its stops."""

from itertools import pairwise
from math import cos, radians, sin, sqrt

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.render.display_list.draws import Draw, Entry, premultiplied
from compositor.render.layout.geometry import IDENTITY, Floats
from compositor.scene.paint import Gradient
from compositor.scene.values import LEAST

_KINDS = {
    "linear": WGSL.LINEAR_GRADIENT,
    "radial": WGSL.RADIAL_GRADIENT,
    "angular": WGSL.ANGULAR_GRADIENT,
    "reflected": WGSL.DIAMOND_GRADIENT,
    "diamond": WGSL.DIAMOND_GRADIENT,
}


def with_gradient(draw: Draw, given: Gradient, size: Floats, to_box: Floats = IDENTITY) -> Draw:
    """`to_box` leads from the draw's unit square to that of a box of this size."""
    to_s, to_t = _plane(given, size) @ to_box
    return draw.but(to_s=to_s, to_t=to_t, gradient=[Entry(_KINDS[given.type], ramps_of(given.placed_stops))])


def ramps_of(stops: list[tuple[float, str]]) -> list[tuple[float, ...]]:
    """The values of a gradient's entry."""
    return [
        (start, 1 / max(end - start, 1e-6), 0, 0, *premultiplied(css))
        for (start, _), (end, css) in pairwise([stops[0], *stops])
    ]


def _plane(given: Gradient, size: Floats) -> Floats:
    """Two rows that map the box's unit square to how far along the gradient a point is, and how far aside."""
    center, radius = np.array(given.center), None if given.radius is None else np.maximum(given.radius, LEAST)
    if given.type == "radial":
        radii = np.maximum(center, 1 - center) * sqrt(2) if radius is None else np.broadcast_to(radius, 2)
        axes = np.diag(1 / radii)
    else:
        across, up = sin(radians(given.angle)), cos(radians(given.angle))
        axes = np.array([[across, -up], [up, across]]) * size
        half = (abs(axes[0]) * (0.5 if radius is None else radius)).sum()
        axes /= 2 * half if given.type == "linear" else half
        axes[1] *= given.type != "reflected"
    return np.column_stack([axes, 0.5 * (given.type == "linear") - axes @ center])
