"""Files with more than eight bits of sRGB, and plain arithmetic to hold them against."""

import io

import imagecodecs
import numpy as np
import OpenEXR
from PIL import Image

P3 = bytes(
    imagecodecs.cms_profile(
        "rgb", whitepoint=(0.3127, 0.329), primaries=(0.68, 0.32, 0.265, 0.69, 0.15, 0.06), gamma=2.2
    )
)
# Display P3's red in linear sRGB, from CSS Color 4.
P3_RED = 1.22494, -0.042057, -0.019638


def encoded(light):
    size = np.abs(light)
    return np.sign(light) * np.where(size <= 0.0031308, 12.92 * size, 1.055 * size ** (1 / 2.4) - 0.055)


def linear(srgb):
    size = np.abs(srgb)
    return np.sign(srgb) * np.where(size <= 0.04045, size / 12.92, ((size + 0.055) / 1.055) ** 2.4)


def exr(pixels=None, dtype="f4", header=None, **channels):
    """A colour alone makes a flat picture."""
    if pixels is not None:
        pixels = np.broadcast_to(pixels, (8, 8, len(pixels))) if np.ndim(pixels) == 1 else pixels
        channels |= {name: pixels[..., at].astype(dtype) for at, name in enumerate("RGBA"[: pixels.shape[2]])}
    planes = {name: np.ascontiguousarray(plane) for name, plane in channels.items()}
    OpenEXR.File({"type": OpenEXR.scanlineimage, **(header or {})}, planes).write(file := io.BytesIO())
    return file.getvalue()


def read_exr(data):
    channels = OpenEXR.File(io.BytesIO(data), separate_channels=True).channels()
    return {name: each.pixels for name, each in channels.items()}


def rgba_of(data):
    return np.dstack([read_exr(data)[name] for name in "RGBA"])


def in_p3(color, format="png", size=(16, 16)):
    Image.new("RGB", size, color).save(file := io.BytesIO(), format, icc_profile=P3, quality=100)
    return file.getvalue()


def png16(samples):
    return bytes(imagecodecs.png_encode(np.ascontiguousarray(samples, np.uint16)))
