"""Layer styles. Drop shadow, stroke and colour overlay are drawn, and the others are reported."""

import math
from typing import Any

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


def active_effects(subject: Subject) -> list[Any]:
    layer = subject.layer
    if block(layer, *_DESCRIBED) is None:
        old = block(layer, Tag.EFFECTS_LAYER, default={})
        if any(getattr(effect, "enabled", False) for effect in old.values()):
            subject.report("layer style from Photoshop 5")
    return [effect for effect in layer.effects.active if effect.opacity]


def add_effects(subject: Subject, effects: list[Any], fields: Fields, has_clipped: bool) -> list[Fields]:
    """Changes `fields`, and returns overlays that have to be layers of their own, clipped to this one."""
    overlays: list[ColorOverlay] = []
    for effect in effects:
        if isinstance(effect, ColorOverlay):
            overlays.insert(0, effect)  # Photoshop lists the top one first.
        elif not isinstance(effect, DropShadow | Stroke):
            subject.report(_NAMES.get(effect.name, effect.name.lower()))
    clipped = _add_overlays(subject, overlays, fields, has_clipped) if overlays else []
    for effect in effects:
        if isinstance(effect, DropShadow):
            fields.setdefault("shadow", []).append(_shadow(subject, effect, fields))
        elif isinstance(effect, Stroke):
            fields.update(_outline(subject, effect, fields))
    layer = subject.layer
    hidden_by = (block(layer, Tag.LAYER_MASK_AS_GLOBAL_MASK), block(layer, Tag.VECTOR_MASK_AS_GLOBAL_MASK))
    if "mask" in fields and any(hidden_by) and {"shadow", "outline"} & set(fields):
        subject.report("mask that hides effects")
    return clipped


def _color(subject: Subject, effect: Any, opacity: float | None = None) -> str:
    return subject.document.colors.css(
        plain(effect.color), effect.opacity / 100 if opacity is None else opacity
    )


def _check_mode(subject: Subject, effect: Any, name: str, fields: Fields) -> None:
    """In a scene, an effect is blended along with its layer."""
    modes = {blend_name(effect.blend_mode), fields.get("blend", "normal")}
    if len(modes) > 1 and not modes <= _ALIKE.get(_color(subject, effect, 1), set()):
        subject.report(f"{name} in another blend mode than its layer")


def _shadow(subject: Subject, effect: DropShadow, fields: Fields) -> Fields:
    _check_mode(subject, effect, "drop shadow", fields)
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
        _check_mode(subject, effect, "stroke", fields)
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
