"""Photoshop's layers as a scene's: groups, clipping and knockout, around each layer's content and effects."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from psd_tools.api.layers import AdjustmentLayer, Artboard, Layer, ShapeLayer
from psd_tools.constants import Knockout, Tag

from compositor.errors import blaming
from compositor.layered.draft import Fields, given
from compositor.layered.psd.adjustments import adjustment_steps
from compositor.layered.psd.blending import blend_name, blending_options, fraction, is_self_contained
from compositor.layered.psd.channels import Box, stored_box
from compositor.layered.psd.contents import content_of
from compositor.layered.psd.descriptors import as_data, block
from compositor.layered.psd.document import Document, Subject, children_of
from compositor.layered.psd.effects import active_effects, effect_fields
from compositor.layered.psd.inks import report_soft_inks
from compositor.layered.psd.masks import mask_field, mask_of

_ARTBOARD = (Tag.ARTBOARD_DATA3, Tag.ARTBOARD_DATA2, Tag.ARTBOARD_DATA1)


@dataclass(frozen=True)
class Place:
    """Where a list of layers stands."""

    floor: str | None
    """The group that a deep knockout cuts down to."""
    shown: bool = True
    depth: int = 0


def convert_layers(document: Document, layers: list[Layer], place: Place) -> list[Fields]:
    document.draft.check_depth(place.depth)
    families: list[list[Layer]] = []
    for layer in layers:
        if layer.low_level.clipping and families:
            families[-1].append(layer)
        else:
            families.append([layer])
    return [fields for base, *clipped in families for fields in _family(document, base, clipped, place)]


def _family(document: Document, base: Layer, clipped: list[Layer], place: Place) -> list[Fields]:
    """A layer and those that are clipped to it."""
    subject = _subject(document, base, place)
    has_clipped = any(layer.visible and not _is_empty(layer) for layer in clipped)
    fields = _layer(subject, place, is_base=bool(clipped))
    place = replace(place, shown=subject.shown)
    above = [_clipped(_subject(document, layer, place), place) for layer in clipped]
    if not above or not _is_adjustment(fields):
        if above and (
            fields.get("blend") == "pass-through" or not block(base, Tag.BLEND_CLIPPING_ELEMENTS, default=1)
        ):
            fields["clip_apart"] = True
        return _hidden_by_mask(subject, [fields, *({**layer, "clip": fields["id"]} for layer in above)])
    # An adjustment has no shape to clip to. What is clipped to it shares its mask and opacity.
    if has_clipped and "blend" in fields:
        subject.report("layers clipped to an adjustment with a blend mode")
    shared: Fields = {name: fields.pop(name) for name in ("mask", "opacity", "visible") if name in fields}
    group = {"id": document.draft.new_id(f"{subject.id} group"), "blend": "pass-through", **document.sized}
    return [{**group, **shared, "layers": [fields, *above]}]


def _is_empty(layer: Layer) -> bool:
    return layer.kind == "pixel" and not layer.has_pixels()


def _subject(document: Document, layer: Layer, place: Place) -> Subject:
    shown = place.shown and layer.visible and layer.opacity > 0
    return Subject(document, layer, document.draft.new_id(layer.name.rstrip("\0")), shown)


def _layer(subject: Subject, place: Place, is_base: bool = False) -> Fields:
    layer = subject.layer
    with blaming(subject.id):
        report_soft_inks(subject)
        effects, options = active_effects(subject), blending_options(subject)
        blend = blend_name(layer.blend_mode)
        if blend == "pass-through" and (
            "blend_if" in options or not _passes_through(subject, effects, is_base)
        ):
            blend = "normal"
        floor = place.floor if blend == "pass-through" else subject.id
        fields = _content(subject, Place(floor, subject.shown, place.depth + 1)) | options
        has_picture = blend != "pass-through" and not _is_adjustment(fields)
        opacity, fill = layer.opacity, layer.fill_opacity
        if not has_picture:
            opacity, fill = round(opacity * fill / 255), 255
        fields |= given(
            visible=layer.visible, blend=blend, opacity=fraction(opacity), fill_opacity=fraction(fill)
        )
        fields |= _knockout(subject, fields, place, has_picture)
        if effects and _is_adjustment(fields):
            subject.report("effects on an adjustment")
        elif effects:
            fields |= subject.document.sized if "layers" in fields else {}
            fields |= effect_fields(subject, effects, fields, _box_of(subject, fields), is_alone=not is_base)
        if (effects or "knockout" in fields) and not block(layer, Tag.TRANSPARENCY_SHAPES_LAYER, default=1):
            subject.report("transparency that does not shape the layer")
    return fields


def _is_adjustment(fields: Fields) -> bool:
    return not fields.keys() & {"image", "fill", "text", "layers"}


def _passes_through(subject: Subject, effects: list[Any], is_base: bool) -> bool:
    """A group that needs a picture of its own is isolated, where that looks the same."""
    group = subject.layer
    # With clipped layers, even empty ones, or a fill, a group keeps its adjustments to itself.
    keeps_adjustments = is_base or group.fill_opacity < 255
    needs_picture = (
        effects
        or block(group, Tag.KNOCKOUT_SETTING)
        or group.low_level.clipping
        or isinstance(group, Artboard)
    )
    if not group.is_group() or (
        (needs_picture or keeps_adjustments) and is_self_contained(group, keeps_adjustments)
    ):
        return False
    if keeps_adjustments and any(
        isinstance(each, AdjustmentLayer) and each.visible for each in children_of(group)
    ):
        subject.report("fill opacity or clipped layers on a pass-through group that both blends and adjusts")
    return True


def _content(subject: Subject, inside: Place) -> Fields:
    document, fields = subject.document, {"id": subject.id}
    if subject.layer.is_group():
        return fields | _group(subject, inside)
    if (steps := adjustment_steps(subject)) is not None:
        return {**fields, "adjust": steps, **mask_of(subject, document.canvas)}
    content = content_of(subject) | (
        given(edge_gamma=document.text_gamma) if subject.layer.kind == "type" else {}
    )
    if "layers" not in content:
        return fields | content
    # The slot or text keeps the name, so that it is the one to override.
    return {
        "id": document.draft.new_id(f"{subject.id} mask"),
        **content,
        "layers": [fields | content["layers"][0]],
    }


def _knockout(subject: Subject, fields: Fields, place: Place, has_picture: bool) -> Fields:
    depth = block(subject.layer, Tag.KNOCKOUT_SETTING)
    if depth and not has_picture:
        subject.report("knockout on an adjustment, or on a pass-through group that blends or adjusts")
    elif depth and fields.keys() & {"blend", "fill_opacity"}:
        if not subject.layer.low_level.clipping:
            return {"knockout": (depth == Knockout.DEEP and place.floor) or True}
        subject.report("knockout on a clipped layer")
    return {}


def _box_of(subject: Subject, fields: Fields) -> Box:
    """The upright rectangle that the scene lays a style's paint over."""
    if "corners" in fields:
        corners = np.round(fields["corners"]).astype(int)
        return Box(*corners.min(0).tolist(), *corners.max(0).tolist())
    return subject.document.canvas if fields.keys() & {"layers", "fill"} else stored_box(subject.layer)


def _clipped(subject: Subject, place: Place) -> Fields:
    fields = _layer(subject, place)
    if _mask_hides_effects(subject, fields):
        subject.report("mask that hides the effects of a clipped layer")
    return fields


def _mask_hides_effects(subject: Subject, fields: Fields) -> bool:
    hides = any(
        block(subject.layer, tag) for tag in (Tag.LAYER_MASK_AS_GLOBAL_MASK, Tag.VECTOR_MASK_AS_GLOBAL_MASK)
    )
    return hides and "mask" in fields and bool(fields.keys() & {"shadow", "outline", "styles"})


def _hidden_by_mask(subject: Subject, family: list[Fields]) -> list[Fields]:
    """Where the mask is to hide the effects instead of shaping them, it moves to a group around the layer."""
    base, *clipped = family
    if not _mask_hides_effects(subject, base):
        return family
    if "fill" in base or base.get("knockout"):
        subject.report("mask that hides the effects of a fill or a knockout")
        return family
    document = subject.document
    mask = mask_of(subject, document.canvas, with_vector=not isinstance(subject.layer, ShapeLayer))
    group = {
        "id": document.draft.new_id(f"{subject.id} group"),
        "blend": "pass-through",
        **document.sized,
        **mask,
    }
    return [group | {"layers": [{name: value for name, value in base.items() if name != "mask"}, *clipped]}]


def _group(subject: Subject, inside: Place) -> Fields:
    document, group = subject.document, subject.layer
    children = convert_layers(document, children_of(group), inside)
    mask = mask_of(subject, document.canvas)
    if isinstance(group, Artboard):
        board = as_data(block(group, *_ARTBOARD))
        left, top, right, bottom = (
            max(0, round(board["artboardRect"][side])) for side in ["Left", "Top", "Rght", "Btom"]
        )
        document.draft.spend(document.canvas.area)
        shown = np.zeros(document.canvas.size[::-1], np.uint8)
        shown[top:bottom, left:right] = 255
        mask = mask_field(subject, lambda: shown)
        kind = board.get("artboardBackgroundType")
        if color := document.colors.css(board["Clr"]) if kind == 4 else {1: "white", 2: "black"}.get(kind):
            children.insert(0, {"id": document.draft.new_id(f"{subject.id} background"), "fill": color})
    return {"layers": children, **(document.sized | mask if mask else {})}
