"""Where a gradient lies in its box."""

from math import cos, radians, sin, sqrt
from typing import Protocol

import numpy as np
from numpy.typing import NDArray


class Placed(Protocol):
    @property
    def type(self) -> str: ...
    @property
    def angle(self) -> float: ...
    @property
    def center(self) -> tuple[float, float]: ...
    @property
    def radius(self) -> float | tuple[float, float] | None: ...


def gradient_plane(given: Placed, size: NDArray[np.float64]) -> NDArray[np.float64]:
    """Two rows that map the box's unit square to how far along the gradient a point is, and how far aside."""
    center, radius = np.array(given.center), given.radius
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
