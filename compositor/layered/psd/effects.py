"""Layer styles. Drop shadow, stroke and colour overlay are drawn, and the others are reported."""

import math
from typing import Any, NamedTuple

from psd_tools.api.effects import ColorOverlay, DropShadow, Stroke
from psd_tools.constants import Tag

from compositor.layered.draft import Fields, given
from compositor.layered.psd.blending import blend_name
from compositor.layered.psd.descriptors import block, plain
from compositor.layered.psd.document import Subject

_NAMES = {
    "BevelEmboss": "bevel and emboss", "GradientOverlay": "gradient overlay", "InnerGlow": "inner glow",
    "InnerShadow": "inner shadow", "OuterGlow": "outer glow", "PatternOverlay": "pattern overlay",
}  # fmt: skip
_POSITIONS = {"OutF": "outside", "InsF": "inside", "CtrF": "center"}
_DESCRIBED = (
    Tag.OBJECT_BASED_EFFECTS_LAYER_INFO, Tag.OBJECT_BASED_EFFECTS_LAYER_INFO_V0,
    Tag.OBJECT_BASED_EFFECTS_LAYER_INFO_V1,
)  # fmt: skip
# Modes that all paint this colour as it is.
_ALIKE = {"#000000": {"normal", "multiply", "darken"}, "#ffffff": {"normal", "screen", "lighten"}}
# Photoshop's soft edge is a tent that reaches `size` each way. This Gaussian has the same variance.
_SIGMA_PER_SIZE = 6**-0.5


class Apart(NamedTuple):
    """Effects that have to be layers of their own, for the sake of their blend modes."""

    shadows: list[Fields]
    overlays: list[Fields]
    """To be clipped to the layer."""


def active_effects(subject: Subject) -> list[Any]:
    layer = subject.layer
    if block(layer, *_DESCRIBED) is None:
        old = block(layer, Tag.EFFECTS_LAYER, default={})
        if any(getattr(effect, "enabled", False) for effect in old.values()):
            subject.report("layer style from Photoshop 5")
    return [effect for effect in layer.effects.active if effect.opacity]


def add_effects(subject: Subject, effects: list[Any], fields: Fields, has_clipped: bool) -> Apart:
    """Changes `fields`."""
    overlays: list[ColorOverlay] = []
    for effect in effects:
        if isinstance(effect, ColorOverlay):
            overlays.insert(0, effect)  # Photoshop lists the top one first.
        elif not isinstance(effect, DropShadow | Stroke):
            subject.report(_NAMES.get(effect.name, effect.name.lower()))
    apart = Apart([], _add_overlays(subject, overlays, fields, has_clipped) if overlays else [])
    for effect in effects:
        if isinstance(effect, DropShadow):
            apart.shadows[:0] = _add_shadow(subject, effect, fields)
        elif isinstance(effect, Stroke):
            fields.update(_outline(subject, effect, fields))
    layer = subject.layer
    hidden_by = (block(layer, Tag.LAYER_MASK_AS_GLOBAL_MASK), block(layer, Tag.VECTOR_MASK_AS_GLOBAL_MASK))
    if "mask" in fields and any(hidden_by) and {"shadow", "outline"} & set(fields):
        subject.report("mask that hides effects")
    return apart


def _color(subject: Subject, effect: Any, opacity: float | None = None) -> str:
    return subject.document.colors.css(
        plain(effect.color), effect.opacity / 100 if opacity is None else opacity
    )


def _blends_as_its_layer(subject: Subject, effect: Any, fields: Fields) -> bool:
    """In a scene, an effect is blended along with its layer."""
    modes = {blend_name(effect.blend_mode), fields.get("blend", "normal")}
    return len(modes) == 1 or modes <= _ALIKE.get(_color(subject, effect, 1), set())


def _add_shadow(subject: Subject, effect: DropShadow, fields: Fields) -> list[Fields]:
    shadow = _shadow(subject, effect, fields)
    if not _blends_as_its_layer(subject, effect, fields):
        if not (subject.layer.low_level.clipping or {"layers", "corners"} & set(fields)):
            copy = {name: value for name, value in fields.items() if name not in ("outline", "adjust")}
            copy |= {"id": subject.document.draft.new_id(f"{subject.id} shadow"), "shadow": shadow}
            return [copy | {"blend": blend_name(effect.blend_mode), "fill_opacity": 0}]
        subject.report("drop shadow with a blend mode of its own on a group, smart object or clipped layer")
    fields.setdefault("shadow", []).append(shadow)
    return []


def _shadow(subject: Subject, effect: DropShadow, fields: Fields) -> Fields:
    contour = plain(effect.contour) or {}
    for feature, used in (
        ("spread", effect.size * effect.choke >= 50),
        ("noise", effect.noise),
        ("a contour", any(point["Hrzn"] != point["Vrtc"] for point in contour.get("Crv", ()))),
        ("no knockout", not effect.layer_knocks_out and "fill_opacity" in fields),
    ):
        if used:
            subject.report(f"drop shadow with {feature}")
    towards_light = math.radians(effect.angle)
    return {
        "x": round(-effect.distance * math.cos(towards_light)),
        "y": round(effect.distance * math.sin(towards_light)),
        "blur": round(effect.size * _SIGMA_PER_SIZE, 3),
        "color": _color(subject, effect),
    }


def _outline(subject: Subject, effect: Stroke, fields: Fields) -> Fields:
    settings = plain(effect.low_level)
    if settings.get("PntT", "SClr") != "SClr":
        subject.report("stroke with a gradient or pattern")
    elif "outline" in fields:
        subject.report("several strokes")
    elif effect.size > 0:
        if not _blends_as_its_layer(subject, effect, fields):
            subject.report("stroke with a blend mode of its own")
        position = _POSITIONS[settings.get("Styl", "OutF")]
        return {"outline": {"width": effect.size, "color": _color(subject, effect), "position": position}}
    return {}


def _add_overlays(subject: Subject, overlays: list[Any], fields: Fields, has_clipped: bool) -> list[Fields]:
    modes = [blend_name(overlay.blend_mode) for overlay in overlays]
    # Unless told to join the layer, overlays go on after its fill opacity and its blend mode.
    joined = block(subject.layer, Tag.BLEND_INTERIOR_ELEMENTS)
    if not joined and modes[-1] == "normal" and overlays[-1].opacity == 100:
        fields.pop("blend", None)
        fields.pop("fill_opacity", None)
    if not joined and "blend" in fields:
        subject.report("colour overlay on a layer with a blend mode")
    if set(modes) == {"normal"} and not has_clipped:
        for overlay in overlays:
            strength, fill = overlay.opacity / 100, 1 if joined else fields.pop("fill_opacity", 1)
            together = strength + fill * (1 - strength)
            fields.setdefault("adjust", []).append({"overlay": _color(subject, overlay, strength / together)})
            fields.update(given(fill_opacity=round(together, 5)))
        return []
    if subject.layer.low_level.clipping or (not joined and "fill_opacity" in fields):
        subject.report("blended colour overlay on a layer that is clipped or has a fill opacity")
    return [
        {"id": subject.document.draft.new_id(f"{subject.id} overlay"), "fill": _color(subject, overlay)}
        | given(blend=mode, pickable=False)
        for overlay, mode in zip(overlays, modes, strict=True)
    ]
