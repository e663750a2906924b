"""Photoshop's layer effects as a scene's styles."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from psd_tools.constants import Resource, Tag

from compositor.layered.draft import Fields
from compositor.layered.psd.blending import blend_name
from compositor.layered.psd.bounds import shape_bounds
from compositor.layered.psd.channels import Box
from compositor.layered.psd.descriptors import Descriptor, as_data, block
from compositor.layered.psd.document import Subject
from compositor.layered.psd.gradients import stops_of, undrawn_gradient
from compositor.layered.psd.paints import paint_of
from compositor.util.spline import spline

_POSITIONS = {"OutF": "outside", "InsF": "inside", "CtrF": "center"}
_BEVELS = {"InrB": "inner", "OtrB": "outer", "Embs": "emboss", "PlEb": "pillow"}
_JOINABLE = ("overlay", "satin", "inner_glow")


def styles_of(subject: Subject, effects: list[Any], box: Box) -> list[Fields]:
    """From the back to the front, for a layer with this box."""
    is_joined, styles = bool(block(subject.layer, Tag.BLEND_INTERIOR_ELEMENTS)), []
    for name, (field, convert) in _STYLES.items():
        # The top one is listed first.
        for effect in reversed([each for each in effects if each.name == name]):
            given = as_data(effect.low_level)
            if given.get("Nose") or given.get("ShdN"):
                subject.report(f"{field.replace('_', ' ')} with noise")
            if (fields := convert(subject, effect, given, box)) is not None:
                if field != "bevel":
                    fields |= {"blend": blend_name(effect.blend_mode), "opacity": effect.opacity / 100}
                fields["joined"] = is_joined and field in _JOINABLE
                styles.append(
                    {field: {key: value for key, value in fields.items() if _says_something(key, value)}}
                )
    return styles


def _says_something(key: str, value: Any) -> bool:
    return (
        value is not None
        and value is not False
        and (key, value) not in (("blend", "normal"), ("opacity", 1), ("spread", 0))
    )


def offset_of(effect: Any) -> Fields:
    """Away from the light, in whole pixels."""
    angle = math.radians(effect.angle)
    return {"x": round(-effect.distance * math.cos(angle)), "y": round(effect.distance * math.sin(angle))}


def _size(size: float) -> float:
    return max(round(size), 2) if size else 0


def _soft(given: Descriptor) -> Fields:
    size = _size(given.get("blur", 0))
    spread = math.floor(size * given.get("Ckmt", 0) / 100 + 0.5) / size if size else 0
    return {"size": size, "spread": round(spread, 5), "contour": contour_of(given.get("TrnS"))}


def contour_of(contour: Descriptor | None) -> list[list[float]] | None:
    """A scene's curve has no corners, so one with corners is given level by level."""

    points = (contour or {}).get("Crv", [])
    knots = sorted(
        {point["Hrzn"]: (point["Hrzn"], point["Vrtc"], point.get("Cnty", True)) for point in points}.values()
    )
    if len(knots) < 2 or [knot[:2] for knot in knots] == [(0, 0), (255, 255)]:
        return None
    ends = [0, *(at for at in range(1, len(knots) - 1) if not knots[at][2]), len(knots) - 1]
    if len(ends) == 2:
        return [[x, y] for x, y, _ in knots]
    levels, outputs = np.arange(256.0), np.full(256, knots[0][1], float)
    for start, end in pairwise(ends):
        run = spline([knot[:2] for knot in knots[start : end + 1]], levels).clip(0, 255)
        outputs = np.where(levels >= knots[start][0], run, outputs)
    return [[level, output] for level, output in enumerate(outputs.round(2).tolist())]


def _shadow(subject: Subject, effect: Any, given: Descriptor, _: Box) -> Fields:
    color = subject.document.colors.css(given["Clr"])
    return {
        "color": color,
        **offset_of(effect),
        **_soft(given),
        "through": not given.get("layerConceals", True),
    }


def _glow(subject: Subject, _: Any, given: Descriptor, __: Box) -> Fields | None:
    colors = subject.document.colors
    if "Grad" in given and (feature := undrawn_gradient(given)):
        subject.report(feature)
        return None
    return _soft(given) | {
        "color": {"stops": stops_of(given, colors)} if "Grad" in given else colors.css(given["Clr"]),
        "range": max(given.get("Inpr", 100), 1) / 100,
        "precise": given.get("GlwT") == "PrBL",
        "source": "center" if given.get("glwS") == "SrcC" else None,
    }


def _overlay(subject: Subject, _: Any, given: Descriptor, box: Box) -> Fields | None:
    paint = paint_of(subject, given, box, shape_bounds(subject) if "Grad" in given else box)
    return None if paint is None else {"color": paint}


def _satin(subject: Subject, effect: Any, given: Descriptor, _: Box) -> Fields:
    return offset_of(effect) | {
        "color": subject.document.colors.css(given["Clr"]),
        "size": _size(given.get("blur", 0)),
        "invert": given.get("Invr", False),
        "contour": contour_of(given.get("MpgS")),
    }


def _stroke(subject: Subject, effect: Any, given: Descriptor, box: Box) -> Fields | None:
    position = _POSITIONS[given.get("Styl", "OutF")]
    reach = round(effect.size * {"outside": 1, "center": 0.5, "inside": 0}[position])
    paint = paint_of(
        subject, given, box, shape_bounds(subject).grown(max(reach - 1, 0)) if "Grad" in given else box
    )
    if paint is None or effect.size <= 0:
        return None
    return {
        "width": effect.size,
        "position": position,
        "color": paint,
        "knockout": not given.get("overprint"),
    }


def _bevel(subject: Subject, effect: Any, given: Descriptor, _: Box) -> Fields | None:
    colors, resources = subject.document.colors, subject.document.psd.image_resources
    if given.get("useTexture"):
        subject.report("bevel with a texture")
    if (style := _BEVELS.get(given.get("bvlS", "InrB"))) is None:
        subject.report("stroke emboss")
        return None
    angle, altitude = given.get("lagl", 120), given.get("Lald", 30)
    if given.get("uglg"):
        angle, altitude = (
            resources.get_data(Resource.GLOBAL_ANGLE, 30),
            resources.get_data(Resource.GLOBAL_ALTITUDE, 30),
        )
    depth = given.get("srgR", 100) / 100 * (-1 if given.get("bvlD") == "Out" else 1)
    contour = contour_of(given.get("MpgS")) if given.get("useShape") else None
    if given.get("useShape"):
        depth *= 100 / max(given.get("Inpr", 100), 1)
    size = given.get("blur", 5)
    return {
        "style": style,
        # An emboss reaches half of its size each way.
        "size": max(2, math.floor(size / 2 + 0.5) if style in ("emboss", "pillow") else round(size)),
        "depth": min(max(depth, -10), 10),
        "chisel": given.get("bvlT", "SfBL") != "SfBL",
        "soften": _size(given.get("Sftn", 0)) or None,
        "angle": (90 - angle) % 360,
        "altitude": altitude,
        "highlight": colors.css(given["hglC"], given.get("hglO", 75) / 100),
        "highlight_blend": blend_name(effect.highlight_mode),
        "shadow": colors.css(given["sdwC"], given.get("sdwO", 75) / 100),
        "shadow_blend": blend_name(effect.shadow_mode),
        "contour": contour,
        "gloss": contour_of(given.get("TrnS")),
    }


# In Photoshop's order, from the back to the front.
_STYLES: dict[str, tuple[str, Callable[[Subject, Any, Descriptor, Box], Fields | None]]] = {
    "DropShadow": ("drop_shadow", _shadow),
    "OuterGlow": ("outer_glow", _glow),
    "PatternOverlay": ("overlay", _overlay),
    "GradientOverlay": ("overlay", _overlay),
    "ColorOverlay": ("overlay", _overlay),
    "Satin": ("satin", _satin),
    "InnerGlow": ("inner_glow", _glow),
    "InnerShadow": ("inner_shadow", _shadow),
    "Stroke": ("stroke", _stroke),
    "BevelEmboss": ("bevel", _bevel),
}
