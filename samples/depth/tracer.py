"""A small ray tracer, which writes OpenEXR passes with a Z channel as a 3D program does."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import OpenEXR
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Vector = tuple[float, float, float]

EYE = np.array([0, 1.25, 0])
SUN = np.array([-0.55, 0.7, -0.45]) / np.linalg.norm([-0.55, 0.7, -0.45])


class Ball(NamedTuple):
    center: Vector
    radius: float
    color: Vector
    """In linear light."""

    def distance(self, origins: Floats, rays: Floats) -> Floats:
        along = ((self.center - origins) * rays).sum(-1)
        room = self.radius**2 + along**2 - ((self.center - origins) ** 2).sum(-1)
        return np.where((room > 0) & (along > 0), along - np.sqrt(abs(room)), np.inf)

    def light(self, points: Floats, rays: Floats) -> Floats:
        normals = (points - self.center) / self.radius
        mirrored = rays - 2 * (rays * normals).sum(-1, keepdims=True) * normals
        diffuse = 0.22 + 0.12 * normals[:, 1] + 0.7 * (normals @ SUN).clip(0)
        return np.asarray(diffuse[:, None] * self.color + (mirrored @ SUN).clip(0)[:, None] ** 60)


class Floor(NamedTuple):
    """Tiles, which always bear the shadows of these balls."""

    length: float
    balls: Sequence[Ball]

    def distance(self, origins: Floats, rays: Floats) -> Floats:
        distance = origins[..., 1] / np.maximum(-rays[..., 1], 1e-9)
        return np.where(distance * rays[..., 2] < self.length, distance, np.inf)

    def light(self, points: Floats, rays: Floats) -> Floats:
        is_dark = np.floor(points[:, ::2] * 1.25).sum(1, keepdims=True) % 2
        light = np.where(is_dark, (0.42, 0.47, 0.55), (0.85, 0.82, 0.76))
        for ball in self.balls:
            light[np.isfinite(ball.distance(points, SUN))] *= 0.45
        return light


BALLS = [
    Ball((-1.7, 0.4, 4.8), 0.4, (0.02, 0.5, 0.4)),
    Ball((0.1, 0.9, 6.2), 0.9, (0.95, 0.1, 0.03)),
    Ball((1.15, 0.5, 6.0), 0.5, (0.95, 0.6, 0.02)),
    Ball((-2.7, 0.7, 10.0), 0.7, (0.03, 0.2, 0.8)),
    Ball((4.6, 0.8, 12.0), 0.8, (0.4, 0.08, 0.7)),
]
FLOOR = Floor(15, BALLS)


def trace(things: Sequence[Ball | Floor], size: tuple[int, int]) -> tuple[Floats, Floats]:
    """Linear RGBA, and the distance along the view's axis, which is infinite where there is nothing."""
    width, height = size
    y, x = np.mgrid[:height, :width] + 0.5
    rays = np.dstack([x - width / 2, 0.42 * height - y, np.full_like(x, 0.78 * width)])
    rays /= np.linalg.norm(rays, axis=2, keepdims=True)
    light, nearest = np.zeros((height, width, 4)), np.full((height, width), np.inf)
    for thing in things:
        seen = (distance := thing.distance(EYE, rays)) < nearest
        nearest[seen], light[seen, 3] = distance[seen], 1
        light[seen, :3] = thing.light(EYE + rays[seen] * distance[seen, None], rays[seen])
    return light, nearest * rays[..., 2]


def save(path: Path, light: Floats, z: Floats) -> None:
    channels = {"RGBA": light.astype(np.float16), "Z": z.astype(np.float32)}
    OpenEXR.File({"compression": OpenEXR.ZIP_COMPRESSION}, channels).write(str(path))
