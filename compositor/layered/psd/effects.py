"""A layer's effects: as `shadow` and `outline` where those look the same, since they are quicker, else as styles."""

from typing import Any

from psd_tools.api.layers import ShapeLayer
from psd_tools.constants import Tag

from compositor.layered.draft import Fields
from compositor.layered.psd.channels import Box
from compositor.layered.psd.descriptors import as_data, block
from compositor.layered.psd.document import Subject
from compositor.layered.psd.styles import styles_of

_DESCRIBED = (
    Tag.OBJECT_BASED_EFFECTS_LAYER_INFO, Tag.OBJECT_BASED_EFFECTS_LAYER_INFO_V0,
    Tag.OBJECT_BASED_EFFECTS_LAYER_INFO_V1,
)  # fmt: skip
_NEED_STYLES = {"adjust", "blend", "fill_opacity", "blend_if", "channels", "edge_gamma"}
# Photoshop's soft edge is a tent that reaches `size` each way. This Gaussian has the same variance.
_SIGMA_PER_SIZE = 6**-0.5


def active_effects(subject: Subject) -> list[Any]:
    layer = subject.layer
    if block(layer, *_DESCRIBED) is None:
        old = block(layer, Tag.EFFECTS_LAYER, default={})
        if any(getattr(effect, "enabled", False) for effect in old.values()):
            subject.report("layer style from Photoshop 5")
    return list(layer.effects.active)


def effect_fields(subject: Subject, effects: list[Any], fields: Fields, box: Box, is_alone: bool) -> Fields:
    """`is_alone` says that nothing is clipped to the layer."""
    if not (styles := styles_of(subject, effects, box)):
        return {}
    _report_shape(subject, styles)
    is_plain = is_alone and _NEED_STYLES.isdisjoint(fields)
    return (is_plain and _as_plain_fields(styles)) or {"styles": styles}


def _report_shape(subject: Subject, styles: list[Fields]) -> None:
    """A shape's stored pixels are all that a scene has of it, where Photoshop still knows its path."""
    if not isinstance(subject.layer, ShapeLayer):
        return
    drawn = as_data(block(subject.layer, Tag.VECTOR_STROKE_DATA)) or {}
    if (
        drawn.get("strokeEnabled")
        and drawn.get("fillEnabled", True)
        and any("overlay" in style for style in styles)
    ):
        subject.report("overlay on a shape that has both a fill and a stroke")
    fill = as_data(block(subject.layer, Tag.GRADIENT_FILL_SETTING, Tag.VECTOR_STROKE_CONTENT_DATA)) or {}
    if drawn.get("fillEnabled", True) and any(
        stop["Opct"] < 100 for stop in fill.get("Grad", {}).get("Trns", ())
    ):
        subject.report("effects on a shape whose gradient is translucent")


def _as_plain_fields(styles: list[Fields]) -> Fields | None:
    fields: Fields = {}
    for ((name, style),) in map(dict.items, styles):
        color, blend, opacity = style.get("color"), style.get("blend", "normal"), style.get("opacity", 1)
        if not isinstance(color, str) or (blend != "normal" and (blend, color) != ("multiply", "#000000")):
            return None
        color += f"{round(opacity * 255):02x}" * (opacity < 1)
        if name == "drop_shadow" and not style.keys() & {"spread", "contour"}:
            shadow = {"x": style["x"], "y": style["y"], "blur": round(style["size"] * _SIGMA_PER_SIZE, 3)}
            fields.setdefault("shadow", []).insert(0, shadow | {"color": color})
        elif name == "overlay":
            fields.setdefault("adjust", []).append({"overlay": color})
        # An outline casts a shadow, and Photoshop's stroke casts none.
        elif (
            name == "stroke"
            and opacity == 1
            and "outline" not in fields
            and ("shadow" not in fields or style["position"] == "inside")
        ):
            fields["outline"] = {"width": style["width"], "color": color, "position": style["position"]}
        else:
            return None
    return fields
