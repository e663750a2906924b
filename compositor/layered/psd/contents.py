"""What a layer that is neither a group nor an adjustment shows, with its mask."""

import numpy as np
from psd_tools.api.layers import SmartObjectLayer
from psd_tools.constants import Tag

from compositor.encode.png import encode_png
from compositor.layered.draft import Fields, given
from compositor.layered.psd.bounds import shape_bounds
from compositor.layered.psd.channels import stored_box
from compositor.layered.psd.descriptors import Descriptor, as_data, block
from compositor.layered.psd.document import Subject
from compositor.layered.psd.images import image_of
from compositor.layered.psd.masks import has_soft_vector_mask, mask_of, vector_mask_of
from compositor.layered.psd.paints import paint_of
from compositor.layered.psd.slots import slot_of
from compositor.layered.psd.text import live_text

_FILLS = (
    Tag.SOLID_COLOR_SHEET_SETTING, Tag.GRADIENT_FILL_SETTING, Tag.PATTERN_FILL_SETTING,
    Tag.VECTOR_STROKE_CONTENT_DATA,
)  # fmt: skip


def content_of(subject: Subject) -> Fields:
    document, layer = subject.document, subject.layer
    if isinstance(layer, SmartObjectLayer) and (slot := slot_of(subject)) is not None:
        # The mask and the blur lie on the canvas, and must not bend with the slot.
        around = mask_of(subject, document.canvas) | given(blur=slot.pop("blur"))
        return {"layers": [slot], **document.sized, **around} if around else slot
    fill = as_data(block(layer, *_FILLS))
    if fill is not None and (drawn := _fill(subject, fill)) is not None:
        return drawn
    if not (box := stored_box(layer)).area:
        return {"image": encode_png(np.zeros((1, 1, 4), np.uint8))}
    # A shape's stored pixels are already cut to its path.
    image = image_of(subject, box)
    if (text := live_text(subject, image, box)) is not None:
        mask = mask_of(subject, document.canvas)  # Other words have another box.
        return {"layers": [text], **document.sized, **mask} if mask else text
    return {"image": image, **given(x=box.left, y=box.top), **mask_of(subject, box, with_vector=fill is None)}


def _fill(subject: Subject, fill: Descriptor) -> Fields | None:
    """None where the stored pixels serve. A plain colour stays one, so that it can be changed."""
    document, layer = subject.document, subject.layer
    is_shape, is_stored = vector_mask_of(layer) is not None, stored_box(layer).area > 0
    if is_stored and (not has_soft_vector_mask(layer) if is_shape else "Clr" not in fill):
        return None
    style = as_data(block(layer, Tag.VECTOR_STROKE_DATA)) or {}
    if is_shape and style.get("strokeEnabled"):
        subject.report("shape's stroke, where the shape is feathered, faded or stored without pixels")
        if is_stored:
            return None
    if not style.get("fillEnabled", True):
        return None
    paint = paint_of(
        subject, fill, document.canvas, shape_bounds(subject) if "Grad" in fill else document.canvas
    )
    return None if paint is None else {"fill": paint} | mask_of(subject, document.canvas)
