"""Colour conversions. An RGBA array is premultiplied unless its name says straight."""

import numpy as np
from PIL import ImageColor

LUMINANCE = np.array([0.2126, 0.7152, 0.0722])


def parse(css):
    """Straight RGBA from 0 to 1."""
    return np.zeros(4) if css == "transparent" else np.array(ImageColor.getcolor(css, "RGBA")) / 255


def premultiply(straight):
    return join(straight[..., :3], straight[..., 3:])


def join(rgb, alpha):
    rgb = rgb * alpha
    return np.concatenate([rgb, np.broadcast_to(alpha, (*rgb.shape[:-1], 1))], axis=-1)


def split(rgba):
    """Straight colour, and alpha."""
    alpha = rgba[..., 3:]
    return np.clip(rgba[..., :3] / np.maximum(alpha, 1e-12), 0, 1), alpha


def over(source, backdrop):
    return source + backdrop * (1 - source[..., 3:])


def atop(source, backdrop):
    return source * backdrop[..., 3:] + backdrop * (1 - source[..., 3:])


def to_linear(srgb):
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def to_srgb(linear):
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


def recolor(rgba, change):
    rgb, alpha = split(rgba)
    return join(change(rgb), alpha)
