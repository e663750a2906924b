"""Colour steps on straight sRGB. The matrices are those of W3C Filter Effects Level 1."""

import colorsys

import numpy as np
from scipy.interpolate import CubicSpline

from tests.reference.color import parse, to_linear, to_srgb

GREY = np.array([[0.213, 0.715, 0.072]] * 3)
QUARTER_TURN = np.array([[-0.213, -0.715, 0.928], [0.143, 0.140, -0.283], [-0.787, 0.715, 0.072]])
CHANNELS = {"red": [0], "green": [1], "blue": [2], "rgb": [0, 1, 2]}


def _hue(rgb, degrees):
    angle = np.radians(degrees)
    return rgb @ (GREY + np.cos(angle) * (np.eye(3) - GREY) + np.sin(angle) * QUARTER_TURN).T


def _exposure(rgb, given):
    given = given if isinstance(given, dict) else {"stops": given}
    light = to_linear(rgb) * 2.0 ** given.get("stops", 0) + given.get("offset", 0)
    return to_srgb(np.clip(light, 0, 1) ** (1 / given.get("gamma", 1)))


def _levels(rgb, given):
    low, high = given.get("out_black", 0), given.get("out_white", 255)
    share = np.interp(rgb * 255, [given.get("black", 0), given.get("white", 255)], [0, 1])
    mapped = (low + (high - low) * share ** (1 / given.get("gamma", 1))) / 255
    return np.where(np.isin(range(3), CHANNELS[given.get("channel", "rgb")]), mapped, rgb)


def _curves(rgb, given):
    rgb = rgb.copy()
    for name, channels in CHANNELS.items():
        if name in given:
            inputs, outputs = np.array(given[name]).T / 255
            spline = CubicSpline(inputs, outputs, bc_type="natural")
            rgb[..., channels] = spline(rgb[..., channels].clip(inputs[0], inputs[-1])).clip(0, 1)
    return rgb


def _hue_saturation(rgb, given):
    """Pixel by pixel, in the standard library's HLS."""

    def gain(saturation):
        return 1 / (1 - saturation * 254 / 255) if saturation > 0 else 1 + saturation

    def change(color):
        lift = given.get("lightness", 0)
        hue = colorsys.rgb_to_hls(*color)[0] * 360
        turn, boost, shift = given.get("hue", 0), 1, 0
        for part in given.get("ranges", ()):
            start = part["hues"][0]
            share = np.interp((hue - start) % 360, (np.array(part["hues"]) - start) % 360, [0, 1, 1, 0])
            turn += share * part.get("hue", 0)
            boost += share * (gain(part.get("saturation", 0)) - 1)
            shift += share * part.get("lightness", 0)
        color = _towards(color, float(lift > 0), abs(lift))
        color = _towards(color, color.max() if shift > 0 else color.min(), min(abs(shift), 1))
        _, lightness, saturation = colorsys.rgb_to_hls(*color)
        if given.get("colorize"):
            return colorsys.hls_to_rgb(turn / 360, lightness, given.get("saturation", 0))
        saturation *= gain(given.get("saturation", 0)) * max(boost, 0)
        return colorsys.hls_to_rgb((hue + turn) / 360, lightness, min(saturation, 1))

    return np.apply_along_axis(change, -1, rgb)


def _towards(rgb, target, share):
    return rgb + (target - rgb) * share


STEPS = {
    "brightness": lambda rgb, amount: rgb * amount,
    "contrast": lambda rgb, amount: _towards(0.5, rgb, amount),
    "saturation": lambda rgb, amount: _towards(rgb @ GREY.T, rgb, amount),
    "hue": _hue,
    "invert": lambda rgb, amount: _towards(rgb, 1 - rgb, amount),
    "exposure": _exposure,
    "levels": _levels,
    "curves": _curves,
    "hue_saturation": _hue_saturation,
    "matrix": lambda rgb, rows: rgb @ np.array(rows)[:, :3].T + np.array(rows)[:, 3],
    "tint": lambda rgb, css: _towards(rgb, rgb * parse(css)[:3], parse(css)[3]),
    "overlay": lambda rgb, css: _towards(rgb, parse(css)[:3], parse(css)[3]),
}


def adjust(rgb, steps):
    for step in steps:
        ((name, value),) = step.items()
        rgb = np.clip(STEPS[name](rgb, value), 0, 1)
    return rgb
