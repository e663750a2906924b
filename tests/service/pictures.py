"""Small files whose composites are known."""

import io

import numpy as np
from PIL import Image

RED, GREEN, BLUE = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255)


def solid(color, width=32, height=32):
    return np.full((height, width, 4), color, np.uint8)


def ring(color):
    """32 × 32, with a clear hole from 12 to 20."""
    pixels = solid(color)
    pixels[12:20, 12:20] = 0
    return pixels


def noise(seed, side=32):
    pixels = np.random.default_rng(seed).integers(0, 256, (side, side, 4), np.uint8)
    pixels[..., 3] = 255
    return pixels


def png(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return file.getvalue()


def decoded(data):
    return np.asarray(Image.open(io.BytesIO(data)).convert("RGBA"))


def at(pixels, x, y):
    return tuple(pixels[y, x].tolist())


def two_fills():
    """Red covers the canvas, under a blue left half."""
    layers = [{"id": "red", "fill": "red"}, {"id": "blue", "fill": "blue", "width": 16, "height": 32}]
    return {"width": 32, "height": 32, "layers": layers}
