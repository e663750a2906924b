"""Shapes and gradients. A shape is a signed distance in output pixels, negative inside."""

import numpy as np

from tests.reference.color import parse, premultiply
from tests.reference.sampling import as_rgba, bilinear


def in_output_pixels(distance_at, points):
    """Divide a function that is zero on the edge by its slope."""
    value = distance_at(points)
    slopes = [(distance_at(points + step) - value) / 1e-4 for step in np.eye(2) * 1e-4]
    return value / np.maximum(np.hypot(*slopes), 1e-9)


def rounded_box(box_px, size, radius):
    radius = min(radius, *size / 2)
    beyond = abs(box_px - size / 2) - size / 2 + radius
    return np.linalg.norm(np.maximum(beyond, 0), axis=-1) + np.minimum(beyond.max(-1), 0) - radius


def ellipse(box_px, size):
    return np.linalg.norm(2 * box_px / size - 1, axis=-1) - 1


def polygon(points, vertices):
    """By the nonzero rule."""
    distance = np.full(points.shape[:-1], np.inf)
    angle = np.zeros_like(distance)
    for start, end in zip(vertices, np.roll(vertices, -1, 0), strict=True):
        a, b, side = points - start, points - end, end - start
        along = np.clip(a @ side / (side @ side), 0, 1)[..., None]
        distance = np.minimum(distance, np.linalg.norm(a - along * side, axis=-1))
        angle += np.arctan2(a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0], (a * b).sum(-1))
    return np.where(abs(angle) > np.pi, -distance, distance)


def paint(given, box_px, size):
    """A colour, a gradient or a pattern, premultiplied."""
    if isinstance(given, str):
        return premultiply(parse(given))
    return pattern(given, box_px) if "pattern" in given else gradient(given, box_px, size)


def pattern(given, box_px):
    place = (box_px - (given.get("x", 0), given.get("y", 0))) @ [1, 1j]
    place = place / given.get("scale", 1) / np.exp(1j * np.radians(given.get("rotation", 0)))
    tile = premultiply(as_rgba(given["pattern"]))
    return bilinear(tile, np.dstack([place.real, place.imag]), "grid-wrap")


def gradient(given, box_px, size):
    center, radius = np.array(given.get("center", (0.5, 0.5))), given.get("radius")
    offset = box_px - center * size
    if given.get("type") == "radial":
        radii = np.maximum(center, 1 - center) * np.sqrt(2) if radius is None else radius
        position = np.linalg.norm(offset / (size * radii), axis=-1)
    else:
        angle = np.radians(given.get("angle", 180))
        direction = np.array([np.sin(angle), -np.cos(angle)])
        half = abs(direction) @ (size * (0.5 if radius is None else np.array(radius)))
        along, aside = offset @ direction / half, offset @ [-direction[1], direction[0]] / half
        position = {
            "linear": (along + 1) / 2,
            "angular": np.arctan2(aside, along) / (2 * np.pi) % 1,
            "reflected": abs(along),
            "diamond": abs(along) + abs(aside),
        }[given.get("type", "linear")]
    return along_stops(given["stops"], position)


def along_stops(stops, position):
    even = np.linspace(0, 1, len(stops))
    stops = [(at, stop) if isinstance(stop, str) else stop for at, stop in zip(even, stops, strict=True)]
    colors = np.array([premultiply(parse(color)) for _, color in stops])
    return np.stack([np.interp(position, [at for at, _ in stops], channel) for channel in colors.T], axis=-1)
