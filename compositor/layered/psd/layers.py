"""Photoshop's layers as a scene's: groups, clipping and knockout, around each layer's content and effects."""

from dataclasses import dataclass, replace

import numpy as np
from psd_tools.api.layers import Artboard, Layer
from psd_tools.constants import Knockout, Tag

from compositor.errors import blaming
from compositor.layered.draft import Fields, given
from compositor.layered.psd.adjustments import adjustment_steps
from compositor.layered.psd.blending import blend_name, fraction, is_self_contained, report_options
from compositor.layered.psd.contents import content_of
from compositor.layered.psd.descriptors import block, plain
from compositor.layered.psd.document import Document, Subject, children_of
from compositor.layered.psd.effects import Apart, active_effects, add_effects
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
    """A layer, its effects and the layers that are clipped to it."""
    subject = _subject(document, base, place)
    has_clipped = any(layer.visible and not _is_empty(layer) for layer in clipped)
    fields, (shadows, overlays) = _layer(subject, place, has_clipped, keeps_adjustments=bool(clipped))
    place = replace(place, shown=subject.shown)
    above = [_layer(_subject(document, layer, place), place, is_clipped=True)[0] for layer in clipped]
    if fields.get("blend") == "pass-through":  # A visible layer on it, even an empty one, would isolate it.
        above = [
            each | {"visible": False} if _is_empty(layer) else each
            for each, layer in zip(above, clipped, strict=True)
        ]
    if has_clipped and not block(base, Tag.BLEND_CLIPPING_ELEMENTS, default=1):
        if {"blend", "fill_opacity"} & set(fields):
            subject.report("clipped layers that do not blend as a group")
        above, overlays = overlays, above
    if not above or {"image", "fill", "layers"} & set(fields):
        return [*shadows, fields, *({**layer, "clip": fields["id"]} for layer in (*above, *overlays))]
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


def _layer(
    subject: Subject,
    place: Place,
    has_clipped: bool = False,
    is_clipped: bool = False,
    keeps_adjustments: bool = False,
) -> tuple[Fields, Apart]:
    document, layer = subject.document, subject.layer
    with blaming(subject.id):
        report_options(subject)
        report_soft_inks(subject)
        effects, knockout = active_effects(subject), block(layer, Tag.KNOCKOUT_SETTING)
        blend, opacity, fill = blend_name(layer.blend_mode), layer.opacity, layer.fill_opacity
        fields: Fields = {"id": subject.id}
        has_picture = True
        if layer.is_group():
            needs_picture = effects or knockout or has_clipped or is_clipped or isinstance(layer, Artboard)
            # With clipped layers, even empty ones, or a fill, a group keeps its adjustments to itself.
            keeps_adjustments |= fill < 255
            if (
                blend == "pass-through"
                and (needs_picture or keeps_adjustments)
                and is_self_contained(layer, keeps_adjustments)
            ):
                blend = "normal"
            has_picture = blend != "pass-through"
            floor = subject.id if has_picture else place.floor
            fields |= _group(subject, Place(floor, subject.shown, place.depth + 1))
        elif (steps := adjustment_steps(subject)) is not None:
            fields |= {"adjust": steps, **mask_of(subject, document.canvas)}
            has_picture = False
        else:
            fields |= content_of(subject)
            if "layers" in fields:  # The slot keeps the name, so that it is the one to override.
                fields["layers"] = [{"id": subject.id, **fields["layers"][0]}]
                fields["id"] = document.draft.new_id(f"{subject.id} mask")
        if blend == "pass-through" and not layer.is_group():
            blend = "normal"
        if blend == "pass-through" and fill < 255:
            subject.report("fill opacity on a pass-through group that blends or adjusts")
        if not has_picture:
            opacity, fill = round(opacity * fill / 255), 255
        fields |= given(
            visible=layer.visible, blend=blend, opacity=fraction(opacity), fill_opacity=fraction(fill)
        )

        if not has_picture and (effects or knockout or (has_clipped and layer.is_group())):
            what = "effects" if effects else "knockout" if knockout else "clipped layers"
            subject.report(f"{what} on an adjustment, or on a pass-through group that blends or adjusts")
        apart = add_effects(subject, effects, fields, has_clipped) if has_picture else Apart([], [])
        if knockout and has_picture and {"blend", "fill_opacity"} & set(fields):
            if is_clipped:
                subject.report("knockout on a clipped layer")
            else:
                fields["knockout"] = (knockout == Knockout.DEEP and place.floor) or True
        if (effects or "knockout" in fields) and not block(layer, Tag.TRANSPARENCY_SHAPES_LAYER, default=1):
            subject.report("transparency that does not shape the layer")
    return fields, apart


def _group(subject: Subject, inside: Place) -> Fields:
    document, group = subject.document, subject.layer
    children = convert_layers(document, children_of(group), inside)
    mask = mask_of(subject, document.canvas)
    if isinstance(group, Artboard):
        board = plain(block(group, *_ARTBOARD))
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
