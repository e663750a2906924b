"""What a layer that is neither a group nor an adjustment shows, with its mask."""

import numpy as np
from psd_tools.api.layers import SmartObjectLayer
from psd_tools.constants import Tag

from compositor.encode.png import encode_png
from compositor.layered.draft import Fields, given
from compositor.layered.psd.channels import Box, stored_box
from compositor.layered.psd.descriptors import Descriptor, block, plain
from compositor.layered.psd.document import Subject
from compositor.layered.psd.gradients import gradient_pixels
from compositor.layered.psd.images import image_of
from compositor.layered.psd.masks import has_soft_vector_mask, mask_of, vector_mask_of
from compositor.layered.psd.paths import path_bounds
from compositor.layered.psd.slots import slot_of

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
    fill = plain(block(layer, *_FILLS))
    if fill is not None and (drawn := _fill(subject, fill)) is not None:
        return drawn
    if not (box := stored_box(layer)).area:
        return {"image": encode_png(np.zeros((1, 1, 4), np.uint8))}
    # A shape's stored pixels are already cut to its path.
    mask = mask_of(subject, box, with_vector=fill is None)
    return {"image": image_of(subject, box), **given(x=box.left, y=box.top), **mask}


def _fill(subject: Subject, fill: Descriptor) -> Fields | None:
    """None where the stored pixels serve. A plain colour stays one, so that it can be changed."""
    document, layer = subject.document, subject.layer
    is_shape, is_stored = vector_mask_of(layer) is not None, stored_box(layer).area > 0
    if is_stored and (not has_soft_vector_mask(layer) if is_shape else "Clr" not in fill):
        return None
    style = plain(block(layer, Tag.VECTOR_STROKE_DATA)) or {}
    if is_shape and style.get("strokeEnabled"):
        subject.report("shape's stroke, where the shape is feathered, faded or stored without pixels")
        if is_stored:
            return None
    if not style.get("fillEnabled", True):
        return None
    if "Clr" in fill:
        content: Fields = {"fill": document.colors.css(fill["Clr"])}
    elif "Clrs" in fill.get("Grad", ()):
        document.draft.spend(document.canvas.area)
        pixels = gradient_pixels(fill, document.colors, document.canvas, _gradient_frame(subject, fill))
        content = {"image": encode_png(pixels)}
    else:
        subject.report("pattern or noise fill, where it is feathered, faded or stored without pixels")
        return None
    return content | mask_of(subject, document.canvas)


def _gradient_frame(subject: Subject, fill: Descriptor) -> Box:
    """A gradient that is aligned with its layer spans what the layer's mask shows."""
    canvas, mask = subject.document.canvas, subject.layer.mask
    if not fill.get("Algn", True):
        return canvas
    if (vector_mask := vector_mask_of(subject.layer)) is not None:
        return path_bounds(vector_mask, canvas)
    return Box(*mask.bbox) if mask and not mask.disabled and not mask.background_color else canvas
