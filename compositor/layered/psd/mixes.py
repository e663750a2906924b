"""Adjustment layers that mix a pixel's channels."""

import struct
from typing import Any

import numpy as np

from compositor.layered.psd.descriptors import Descriptor, as_data
from compositor.layered.psd.document import Subject
from compositor.layered.psd.gradients import stops_of
from compositor.layered.psd.tones import Step

_HUES = ("reds", "yellows", "greens", "cyans", "blues", "magentas")


def black_and_white(subject: Subject, data: Any) -> list[Step]:
    given = as_data(data)
    step: Step = {
        name: given[key] / 100
        for name, key in zip(_HUES, ("Rd", "Yllw", "Grn", "Cyn", "Bl", "Mgnt"), strict=True)
    }
    tint = {"tint": subject.document.colors.css(given["tintColor"])} if given.get("useTint") else {}
    return [{"black_and_white": step | tint}]


def channel_mixer(_: Subject, data: Any) -> list[Step]:
    rows = np.reshape([*data.data, *np.frombuffer(data.unknown[:20].ljust(20, b"\0"), ">i2")], (3, 5))
    return [{"matrix": (rows[[0] * 3 if data.monochrome else slice(None)][:, [0, 1, 2, 4]] / 100).tolist()}]


def color_balance(_: Subject, data: Any) -> list[Step]:
    tones = {
        name: [each / 100 for each in getattr(data, name)] for name in ("shadows", "midtones", "highlights")
    }
    return [{"color_balance": tones | {"keep_luminosity": bool(data.luminosity)}}]


def gradient_map(subject: Subject, data: Any) -> list[Step]:
    if data.mode or not data.color_stops:
        subject.report("noise gradient")
        return []
    stops = [
        {"Lctn": each.location, "Mdpn": each.midpoint, "Clr": _color(each.mode, each.color)}
        for each in data.color_stops
    ]
    gradient = {"Clrs": stops, "Trns": [{"Lctn": 0, "Mdpn": 50, "Opct": 100}], "Intr": data.interpolation}
    method = getattr(data.method, "value", data.method).decode().strip()
    fill = {"Grad": gradient, "Rvrs": data.is_reversed, "gradientsInterpolationMethod": method}
    return [{"gradient_map": stops_of(fill, subject.document.colors)}]


def photo_filter(subject: Subject, data: Any) -> list[Step]:
    if data.xyz:  # In spite of its name, it is Lab too.
        lightness, a, b = np.array(data.xyz, np.uint32).view(np.int32) / 100
        color: Descriptor = {"Lmnc": lightness, "A": a, "B": b}
    else:
        color = _color(data.color_space, data.color_components)
    step = {"color": subject.document.colors.css(color), "density": min(data.density / 100, 1)}
    return [{"photo_filter": step | {"keep_luminosity": bool(data.luminosity)}}]


def selective_color(_: Subject, data: Any) -> list[Step]:
    named = zip((*_HUES, "whites", "neutrals", "blacks"), data.data[1:], strict=True)
    ranges = {name: [each / 100 for each in inks] for name, inks in named if any(inks)}
    return [{"selective_color": ranges | {"absolute": bool(data.method)}}] if ranges else []


def threshold(_: Subject, level: int) -> list[Step]:
    return [{"threshold": level}]


def vibrance(_: Subject, data: Any) -> list[Step]:
    given = as_data(data)
    return [
        {"vibrance": {"amount": given.get("vibrance", 0) / 100, "saturation": given.get("Strt", 0) / 100}}
    ]


def color_lookup(subject: Subject, data: Any) -> list[Step]:
    """Photoshop turns any table that it loads into an ICC device link, and draws by that alone."""
    given = as_data(data)
    if not (profile := given.get("profile")):
        return []
    start = profile.find(b"mAB ", 128)
    if given.get("lookupType") != "3DLUT" or start < 0:
        subject.report("colour lookup by an abstract or device link profile")
        return []
    grid = start + int.from_bytes(profile[start + 24 : start + 28])
    points, precision = struct.unpack_from(">B15xB", profile, grid)
    subject.document.draft.spend(points**3 * 8)
    table = np.frombuffer(profile, f">u{precision}", 3 * points**3, grid + 20).reshape(
        points, points, points, 3
    )
    rows = table.transpose(2, 1, 0, 3).reshape(-1, 3) / (256**precision - 1)
    lines = ("%.5f %.5f %.5f\n" * len(rows)) % tuple(rows.ravel())
    return [{"lookup": f"LUT_3D_SIZE {points}\n{lines}".encode()}]


def _color(space: int, parts: tuple[int, ...]) -> Descriptor:
    """From the older form of a colour: a space's number, and four numbers of sixteen bits."""
    if space == 7:
        lightness, a, b = np.array(parts[:3], np.uint16).view(np.int16) / 100
        return {"Lmnc": lightness, "A": a, "B": b}
    if space == 8:
        return {"Gry": parts[0] / 100}
    shares = [part / 65535 for part in parts]
    if space == 2:
        return {
            ink: 100 - 100 * share for ink, share in zip(("Cyn", "Mgnt", "Ylw", "Blck"), shares, strict=True)
        }
    names, scales = (
        (("H", "Strt", "Brgh"), (360, 100, 100)) if space == 1 else (("Rd", "Grn", "Bl"), (255,) * 3)
    )
    return {name: share * scale for name, share, scale in zip(names, shares, scales, strict=False)}
