"""The rectangle that Photoshop lays a layer's gradients out over."""

from PIL import Image, ImageChops
from psd_tools.api.layers import FillLayer, ShapeLayer

from compositor.layered.psd.channels import ALPHA, Box, has_channel, stored_box
from compositor.layered.psd.document import Subject
from compositor.layered.psd.masks import mask_plane, vector_mask_of
from compositor.layered.psd.paths import path_bounds


def shape_bounds(subject: Subject) -> Box:
    """It holds all that the layer shows."""
    document, layer = subject.document, subject.layer
    if isinstance(layer, ShapeLayer | FillLayer) and (vector_mask := vector_mask_of(layer)) is not None:
        return path_bounds(vector_mask, document.canvas)
    is_stored = stored_box(layer).area > 0
    box = stored_box(layer) if is_stored else Box(*layer.bbox) if layer.is_group() else document.canvas
    if not box.area:
        return box
    document.draft.spend(box.area)
    shown = Image.new("L", box.size, 255)
    if is_stored and has_channel(layer, ALPHA):
        shown = Image.fromarray(document.plane(layer, ALPHA, box))
    if mask := mask_plane(subject, box):
        shown = ImageChops.darker(shown, Image.fromarray(mask()))
    left, top, right, bottom = shown.getbbox() or (0, 0, *box.size)
    return Box(box.left + left, box.top + top, box.left + right, box.top + bottom)
