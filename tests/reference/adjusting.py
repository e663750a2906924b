"""Colour steps on straight sRGB. The matrices are those of W3C Filter Effects Level 1."""

import colorsys

import numpy as np
from scipy.interpolate import CubicSpline

from tests.reference.blending import MODES
from tests.reference.color import parse, to_linear, to_srgb
from tests.reference.shapes import along_stops

GREY = np.array([[0.213, 0.715, 0.072]] * 3)
QUARTER_TURN = np.array([[-0.213, -0.715, 0.928], [0.143, 0.140, -0.283], [-0.787, 0.715, 0.072]])
TO_XYZ = np.array(
    [[0.43607, 0.38515, 0.14307], [0.22249, 0.71687, 0.06061], [0.01392, 0.09708, 0.71410]]
)  # At D50.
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


def _luminosity(rgb):
    return rgb @ [[0.3], [0.59], [0.11]]


def _gradient_map(rgb, stops):
    mapped = along_stops(stops, _luminosity(rgb)[..., 0])
    return mapped[..., :3] + rgb * (1 - mapped[..., 3:])


def _color_balance(rgb, given):
    """Levels for each channel: shadows move its black, highlights its white, and midtones its gamma."""
    dark, middle, light = (
        np.array(given.get(name, (0, 0, 0))) for name in ("shadows", "midtones", "highlights")
    )
    if given.get("keep_luminosity", True):
        dark, middle, light = (
            dark - dark.max(),
            middle - (middle.max() + middle.min()) / 2,
            light - light.min(),
        )
    else:
        dark, middle, light = dark.clip(max=0), middle + (dark + light) / 2, light.clip(min=0)
    black, white = -100 * dark, 255 - 100 * light
    return ((255 * rgb - black) / np.maximum(white - black, 1)).clip(0, 1) ** (0.5**middle)


def _vibrance(rgb, given):
    light, amount = to_linear(rgb), given.get("amount", 0)
    top = light.max(-1, keepdims=True)
    saturation = np.ptp(light, axis=-1, keepdims=True) / np.maximum(top, 1e-9)
    light = _towards(top, light, 1 + amount * (1 - saturation * (1 if amount > 0 else 0.75)))
    return to_srgb(
        _towards(light @ [[0.288], [0.712], [0]], light, 1 + given.get("saturation", 0)).clip(0, 1)
    )


def _hue_shares(rgb):
    """How much of each pure hue a colour holds, beyond its grey."""
    red, green, blue = np.moveaxis(rgb, -1, 0)
    shares = {
        "reds": red - np.maximum(green, blue), "yellows": np.minimum(red, green) - blue,
        "greens": green - np.maximum(red, blue), "cyans": np.minimum(green, blue) - red,
        "blues": blue - np.maximum(red, green), "magentas": np.minimum(red, blue) - green,
    }  # fmt: skip
    return {name: share.clip(0)[..., None] for name, share in shares.items()}


def _selective_color(rgb, given):
    """As Clément Bœsch worked it out, in "Understanding selective coloring in Adobe Photoshop"."""
    low, high = rgb.min(-1, keepdims=True), rgb.max(-1, keepdims=True)
    tones = {"whites": 2 * low - 1, "neutrals": 1 - abs(high - 0.5) - abs(low - 0.5), "blacks": 1 - 2 * high}
    result = rgb.copy()
    for name, share in (_hue_shares(rgb) | tones).items():
        *inks, black = given.get(name, (0, 0, 0, 0))
        change = ((-1 - np.array(inks)) * black - inks) * (1 if given.get("absolute") else 1 - rgb)
        result += change.clip(-rgb, 1 - rgb) * share.clip(0)
    return result


def _photo_filter(rgb, given):
    """Coloured glass, which multiplies in XYZ."""
    glass = TO_XYZ @ to_linear(parse(given.get("color", "#ec8a00"))[:3]) / TO_XYZ.sum(1)
    xyz = to_linear(rgb) @ TO_XYZ.T * _towards(1, glass, given.get("density", 0.25))
    filtered = to_srgb((xyz @ np.linalg.inv(TO_XYZ).T).clip(0, 1))
    return MODES["color"](rgb, filtered) if given.get("keep_luminosity", True) else filtered


def _black_and_white(rgb, given):
    greys = {"reds": 0.4, "yellows": 0.6, "greens": 0.4, "cyans": 0.6, "blues": 0.2, "magentas": 0.8} | given
    grey = rgb.min(-1, keepdims=True) + sum(greys[name] * share for name, share in _hue_shares(rgb).items())
    grey = grey.clip(0, 1).repeat(3, -1)
    return (
        MODES["color"](grey, np.broadcast_to(parse(given["tint"])[:3], grey.shape))
        if "tint" in given
        else grey
    )


def _lookup(rgb, cube):
    """Tetrahedral: from the cell's first corner along each axis in turn, the one that reaches furthest first."""
    table = np.loadtxt(cube.decode().splitlines(), comments=("#", "LUT", "TITLE"))
    side = round(len(table) ** (1 / 3))
    corner = np.minimum(rgb * (side - 1), side - 2).astype(int)
    into, strides = rgb * (side - 1) - corner, side ** np.arange(3)
    at = corner @ strides
    result = table[at]
    for axis in np.moveaxis(np.argsort(-into), -1, 0):
        result = result + (table[at + strides[axis]] - table[at]) * np.take_along_axis(
            into, axis[..., None], -1
        )
        at = at + strides[axis]
    return result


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
    "threshold": lambda rgb, level: (_luminosity(rgb) * 255 >= level - 0.5).repeat(3, -1) * 1.0,
    "gradient_map": _gradient_map,
    "color_balance": _color_balance,
    "vibrance": _vibrance,
    "selective_color": _selective_color,
    "photo_filter": _photo_filter,
    "black_and_white": _black_and_white,
    "lookup": _lookup,
}


def adjust(rgb, steps):
    for step in steps:
        ((name, value),) = step.items()
        rgb = np.clip(STEPS[name](rgb, value), 0, 1)
    return rgb
