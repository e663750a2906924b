"""Small seeded images, and short ways to write scenes."""

import numpy as np


def scene(*layers, size=(64, 48), **fields):
    return {"width": size[0], "height": size[1], "layers": list(layers), **fields}


def rect(fill, x, y, width, height, **fields):
    return {"fill": fill, "x": x, "y": y, "width": width, "height": height, **fields}


def solid(rgba, width, height):
    return np.full((height, width, 4), rgba, np.uint8)


def noise(seed, width, height, opaque=True):
    pixels = np.random.default_rng(seed).integers(0, 256, (height, width, 4), np.uint8)
    if opaque:
        pixels[..., 3] = 255
    return pixels


def waves(seed, width, height, channels=4, turns=1.0):
    """Slow waves from 0 to 1, each channel's its own."""
    rng = np.random.default_rng(seed)
    y, x = np.mgrid[0 : 1 : height * 1j, 0 : 1 : width * 1j][..., None]
    angle, phase = rng.uniform(0, 2 * np.pi, (2, channels))
    return 0.5 + 0.5 * np.sin(2 * np.pi * turns * (x * np.cos(angle) + y * np.sin(angle)) + phase)


def smooth(seed, width, height, opaque=True, turns=0.5):
    pixels = (waves(seed, width, height, turns=turns) * 255).round().astype(np.uint8)
    if opaque:
        pixels[..., 3] = 255
    return pixels


def grey(seed, width, height, dtype=np.uint8):
    values = waves(seed, width, height, 1, turns=0.7)[..., 0]
    return (values * np.iinfo(dtype).max).round().astype(dtype)


def from_middle(width, height):
    """Each pixel's distance from the middle."""
    y, x = np.mgrid[:height, :width] + 0.5
    return np.hypot(x - width / 2, y - height / 2)


def cut_out(pixels, hole=0.0, softness=1.0):
    """A disc or a ring of these pixels. The colour outside it stays, hidden."""
    height, width = pixels.shape[:2]
    distance, radius = from_middle(width, height), 0.45 * min(width, height)
    inside = np.minimum(radius - distance, distance - hole * radius if hole else np.inf)
    return np.dstack([pixels[..., :3], (np.clip(0.5 + inside / softness, 0, 1) * 255).round()]).astype(
        np.uint8
    )


def patchwork(seed, width, height, patch=40):
    """Noise whose patches are clear, half clear or opaque, so that it has cells of each kind."""
    pixels = noise(seed, width, height)
    alphas = np.random.default_rng(seed).choice([0, 128, 255, 255], (height // patch + 1, width // patch + 1))
    pixels[..., 3] = alphas.repeat(patch, 0).repeat(patch, 1)[:height, :width]
    return pixels
