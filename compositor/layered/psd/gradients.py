"""The pixels of a gradient fill, for files that store only its settings."""

import numpy as np

from compositor.layered.psd.channels import Box
from compositor.layered.psd.colors import Colors
from compositor.layered.psd.descriptors import Descriptor
from compositor.layered.psd.tones import Values, hermite
from compositor.util.pixels import Pixels

_SPACES = {"Lnr": "srgb-linear", "Perc": "oklab", "Smoo": "oklab"}
_ALONG = np.linspace(0, 1, 1024)
_WHOLE = 4096
"""Places and smoothness are fractions of this."""


def gradient_pixels(fill: Descriptor, colors: Colors, box: Box, frame: Box) -> Pixels:
    """The part in `box` of a gradient that is laid out over `frame`."""
    from coloraide import Color  # Slow to import.

    gradient = fill["Grad"]
    smoothness = gradient.get("Intr", _WHOLE) / _WHOLE
    space = _SPACES.get(fill.get("gradientsInterpolationMethod", ""), "srgb")
    stops = [
        Color("srgb", list(colors.rgb(stop["Clr"]) / 255)).convert(space).coords()
        for stop in gradient["Clrs"]
    ]
    mixed = _ramp(gradient["Clrs"], np.array(stops), smoothness)
    rgb = [Color(space, color).convert("srgb").coords() for color in mixed]
    alpha = _ramp(gradient["Trns"], np.array([[stop["Opct"] / 100] for stop in gradient["Trns"]]), smoothness)
    table = (np.hstack([rgb, alpha]).clip(0, 1) * 255 + 0.5).astype(np.uint8)
    places = (_places(fill, box, frame).clip(0, 1) * (len(table) - 1) + 0.5).astype(np.uint16)
    return np.asarray((table[::-1] if fill.get("Rvrs") else table)[places])


def _ramp(stops: list[Descriptor], values: Values, smoothness: float) -> Values:
    """Between straight lines and a Catmull-Rom spline. A stop's midpoint lies on the way to it."""
    order = np.argsort([stop["Lctn"] for stop in stops], kind="stable")
    places, midpoints = np.array([(stops[at]["Lctn"] / _WHOLE, stops[at]["Mdpn"] / 100) for at in order]).T
    halfway = places - np.diff(places, prepend=places[0]) * (1 - midpoints)
    count = np.interp(
        _ALONG, np.column_stack([halfway, places]).ravel()[1:], np.arange(2 * len(stops) - 1) / 2
    )
    index, along = count.astype(int), count[:, None] % 1
    before, start, end, after = (
        values[order][(index + step).clip(0, len(stops) - 1)] for step in range(-1, 3)
    )
    straight = start + (end - start) * along
    curved = hermite(along, start, end, (end - before) / 2, (after - start) / 2)
    return np.asarray(straight + (curved - straight) * smoothness)


def _places(fill: Descriptor, box: Box, frame: Box) -> Values:
    """How far along the gradient each pixel is."""
    size, offset = np.maximum(frame.size, 1), fill.get("Ofst", {})
    shift = np.array([offset.get("Hrzn", 0), offset.get("Vrtc", 0)]) / 100
    middle = np.floor(frame[:2] + size * (0.5 + shift) + 1e-3)
    angle = np.radians(fill.get("Angl", 0))
    way = np.array([np.cos(angle), -np.sin(angle)])
    reach = fill.get("Scl", 100) / 200 / (np.abs(way) / size).max()
    across, down = (way / max(reach, 1e-3)).tolist()
    x = np.arange(box.left, box.right, dtype=np.float32) - float(middle[0])
    y = np.arange(box.top, box.bottom, dtype=np.float32)[:, None] - float(middle[1])
    along, aside = x * across + y * down, y * across - x * down
    match fill.get("Type"):
        case "Rdl":
            return np.asarray(np.hypot(along, aside))
        case "Angl":
            return np.asarray(np.arctan2(aside, along) / (2 * np.pi) % 1)
        case "Rflc":
            return np.asarray(np.abs(along))
        case "Dmnd":
            return np.asarray(np.abs(along) + np.abs(aside))
    return np.asarray((along + 1) / 2)
