"""Photoshop's gradients as a scene's, which are straight lines in premultiplied sRGB."""

from typing import Any

import numpy as np

from compositor.layered.draft import Fields
from compositor.layered.psd.channels import Box
from compositor.layered.psd.colors import Colors
from compositor.layered.psd.descriptors import Descriptor
from compositor.layered.psd.tones import Values, hermite

_TYPES = {"Lnr": "linear", "Rdl": "radial", "Angl": "angular", "Rflc": "reflected", "Dmnd": "diamond"}
_SPACES = {"Lnr": "srgb-linear", "Perc": "oklab", "Smoo": "oklab"}
_ALONG = np.linspace(0, 1, 1025)
_WHOLE = 4096
"""Places and smoothness are fractions of this."""
_TOLERANCE = 0.6 / 255


def undrawn_gradient(fill: Descriptor) -> str | None:
    if "Clrs" not in fill["Grad"]:
        return "noise gradient"
    return None if fill.get("Type", "Lnr") in _TYPES else "shape burst gradient"


def gradient_of(fill: Descriptor, colors: Colors, box: Box, frame: Box) -> Fields:
    """For a layer with this box. Photoshop lays it out over `frame`."""
    size, offset = np.maximum(frame.size, 1), fill.get("Ofst", {})
    shift = np.array([offset.get("Hrzn", 0), offset.get("Vrtc", 0)]) / 100
    middle = np.floor(frame[:2] + size * (0.5 + shift) + 1e-3) + 0.5
    angle, kind = fill.get("Angl", 0), _TYPES[fill.get("Type", "Lnr")]
    way = np.abs([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
    reach = max(fill.get("Scl", 100) / 200 / (way / size).max(), 0.01)
    box_size = np.maximum(box.size, 1)
    return {
        "type": kind,
        "stops": stops_of(fill, colors),
        "angle": (90 - angle) % 360,
        "center": ((middle - box[:2]) / box_size).round(6).tolist(),
        "radius": (reach / (box_size if kind == "radial" else way @ box_size)).round(6).tolist(),
    }


def stops_of(fill: Descriptor, colors: Colors) -> list[Any]:
    gradient = fill["Grad"]
    smoothness = gradient.get("Intr", _WHOLE) / _WHOLE
    space = _SPACES.get(fill.get("gradientsInterpolationMethod") or fill.get("gs99", ""), "srgb")
    stops = _converted(np.array([colors.rgb(stop["Clr"]) / 255 for stop in gradient["Clrs"]]), "srgb", space)
    rgb = _converted(_ramp(gradient["Clrs"], stops, smoothness), space, "srgb")
    alpha = _ramp(gradient["Trns"], np.array([[stop["Opct"] / 100] for stop in gradient["Trns"]]), smoothness)
    table = np.hstack([rgb, alpha]).clip(0, 1)[:: -1 if fill.get("Rvrs") else 1]
    levels = (table * 255 + 0.5).astype(np.uint8)
    return [
        [round(float(_ALONG[at]), 5), f"#{levels[at].tobytes().hex().removesuffix('ff')}"]
        for at in _corners(table)
    ]


def _converted(colors: Values, source: str, target: str) -> Values:
    if source == target:
        return colors
    from coloraide import Color  # Slow to import.

    return np.array([Color(source, color).convert(target).coords() for color in colors])


def _corners(table: Values) -> list[int]:
    """Few lines of the table, such that straight lines between them keep close to all the rest."""
    values = np.hstack([table[:, :3] * table[:, 3:], table[:, 3:]])
    kept = [0, len(table) - 1]
    while len(kept) < 256:
        straight = np.column_stack([np.interp(_ALONG, _ALONG[kept], channel[kept]) for channel in values.T])
        if (errors := np.abs(straight - values).max(1)).max() <= _TOLERANCE:
            break
        kept = sorted([*kept, int(errors.argmax())])
    return kept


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
