"""A layer's pixel mask and vector mask, with their density and feather, as the scene's one mask."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import imagecodecs
import numpy as np
from PIL import Image, ImageFilter
from psd_tools.api.layers import Layer
from psd_tools.constants import Tag
from psd_tools.psd.layer_and_mask import MaskParameters

from compositor.assets.formats import check_pixels
from compositor.layered.draft import Fields
from compositor.layered.psd.channels import MASK, PIXEL_MASK, Box, has_channel
from compositor.layered.psd.descriptors import block
from compositor.layered.psd.document import Document, Subject
from compositor.layered.psd.images import later
from compositor.layered.psd.paths import path_coverage
from compositor.util.pixels import Pixels

# A feather is a Gaussian's sigma, except that Photoshop's blur has this much less variance.
_FEATHER_SHORTFALL = 1 / 3


def vector_mask_of(layer: Layer) -> Any:
    mask = block(layer, Tag.VECTOR_MASK_SETTING2, Tag.VECTOR_MASK_SETTING1)
    return None if mask is None or mask.disable else mask


def has_soft_vector_mask(layer: Layer) -> bool:
    given = _parameters(layer)
    return bool(given.vector_mask_feather) or given.vector_mask_density not in (None, 255)


def mask_of(subject: Subject, box: Box, with_vector: bool = True) -> Fields:
    """The `mask` field for a scene layer with this box, if the layer has one."""
    plane = mask_plane(subject, box, with_vector)
    return {} if plane is None else mask_field(subject, plane)


def mask_plane(subject: Subject, box: Box, with_vector: bool = True) -> Callable[[], Pixels] | None:
    """The limits are checked now, and the work is left for later."""
    document, layer, given = subject.document, subject.layer, _parameters(subject.layer)
    parts: list[Callable[[], Pixels]] = []

    def add(draw: Callable[[Box], Image.Image], feather: float | None, density: int | None) -> None:
        area = _working_area(document, box, feather)
        parts.append(lambda: _softened(draw(area), area, box, feather, density))

    if (pixel_mask := _pixel_mask(layer)) is not None:
        add(partial(_pasted, document, layer, *pixel_mask), given.user_mask_feather, given.user_mask_density)
    if with_vector and (vector_mask := vector_mask_of(layer)) is not None:
        rendered = partial(_pasted, document, layer, *_main_mask(layer)) if _is_rendered_path(layer) else None
        draw = rendered or (lambda area: Image.fromarray(path_coverage(document, vector_mask, area)))
        add(draw, given.vector_mask_feather, given.vector_mask_density)
    if len(parts) < 2:
        return next(iter(parts), None)
    return lambda: ((parts[0]() * parts[1]().astype(np.uint16) + 127) // 255).astype(np.uint8)


def mask_field(subject: Subject, plane: Callable[[], Pixels]) -> Fields:
    image = later(subject, lambda: bytes(imagecodecs.png_encode(np.ascontiguousarray(plane()), level=1)))
    return {"mask": {"image": image}}


def _parameters(layer: Layer) -> MaskParameters:
    data = layer.low_level.mask_data
    return (data and data.parameters) or MaskParameters()


def _main_mask(layer: Layer) -> tuple[int, Box, int]:
    data: Any = layer.low_level.mask_data
    return MASK, Box(data.left, data.top, data.right, data.bottom), data.background_color


def _is_rendered_path(layer: Layer) -> bool:
    """Whether the main mask is Photoshop's own rendering of the vector mask, and of nothing else."""
    data = layer.low_level.mask_data
    return bool(data and data.flags.user_mask_from_render and not has_channel(layer, PIXEL_MASK))


def _pixel_mask(layer: Layer) -> tuple[int, Box, int] | None:
    """Its channel, its box and its value beyond that. Beside a rendered path it has a channel apart."""
    data: Any = layer.low_level.mask_data
    if data is None:
        return None
    if data.real_flags is not None:
        box = Box(data.real_left, data.real_top, data.real_right, data.real_bottom)
        flags, mask = data.real_flags, (PIXEL_MASK, box, data.real_background_color)
    elif data.flags.user_mask_from_render and block(
        layer, Tag.VECTOR_MASK_SETTING2, Tag.VECTOR_MASK_SETTING1
    ):
        return None
    else:
        flags, mask = data.flags, _main_mask(layer)
    return None if flags.mask_disabled or (not mask[1].area and mask[2] == 255) else mask


def _working_area(document: Document, box: Box, feather: float | None) -> Box:
    """A feather reaches in from around the box, but not from beyond the canvas."""
    wide, canvas = box.grown(math.ceil(3 * max(feather or 0, 0))), document.canvas
    low = np.minimum(box[:2], np.maximum(wide[:2], canvas[:2])).tolist()
    high = np.maximum(box[2:], np.minimum(wide[2:], canvas[2:])).tolist()
    area = Box(*low, *high)
    check_pixels(area.size, document.draft.settings)
    document.draft.spend(area.area)
    return area


def _pasted(document: Document, layer: Layer, channel: int, box: Box, beyond: int, area: Box) -> Image.Image:
    image = Image.new("L", area.size, beyond)
    if box.area:
        stored = Image.fromarray(document.plane(layer, channel, box))
        image.paste(stored, (box.left - area.left, box.top - area.top))
    return image


def _softened(image: Image.Image, area: Box, box: Box, feather: float | None, density: int | None) -> Pixels:
    if feather:
        variance = min(abs(feather), 1000) ** 2 - _FEATHER_SHORTFALL
        image = image.filter(ImageFilter.GaussianBlur(math.sqrt(max(variance, 0))))
    if density is not None:
        image = image.point([round(255 - (255 - value) * density / 255) for value in range(256)])
    left, top = box.left - area.left, box.top - area.top
    return np.asarray(image)[top : top + box.size[1], left : left + box.size[0]]
