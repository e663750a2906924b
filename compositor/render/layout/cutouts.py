"""An image's colour space, pass, `key` or `cutout` becomes another image.

Its `trim` becomes a crop, and a word for its depth a map.
"""

import math
from functools import partial, reduce
from typing import cast

import numpy as np

from compositor.assets.derived import Derived, Size
from compositor.assets.library import Library
from compositor.assets.source import Reading, Source
from compositor.errors import blaming
from compositor.render.layout.files import SceneFiles
from compositor.render.layout.masks import mask_pixels
from compositor.render.layout.photos import Photo
from compositor.scene.content import Key
from compositor.scene.document import DEFAULTS, Layer
from compositor.scene.values import parse_color
from compositor.util.pixels import Pixels
from compositor.util.rects import Rect, size_of, window

Crop = tuple[float, float, float, float]


def cut_out(layer: Layer, files: SceneFiles) -> Layer:
    if layer.image is not None and (layer.color_space or layer.render_pass):
        layer = _as_it_is_read(layer, files.image(layer.image, layer, "image").source, files)
    if layer.image is None or not (layer.key or layer.trim or layer.reads_photo):
        return layer
    library, (source, info) = files.library, files.image(layer.image, layer, "image")
    changes: dict[str, object] = {"key": False, "trim": False}
    with blaming(layer.id, "image"):
        if layer.key:
            key = layer.key if isinstance(layer.key, Key) else Key()
            changes["image"] = source = library.keyed(source, _levels(key.color), key.tolerance, key.holes)
    if layer.reads_photo:
        changes |= _from_photo(layer, source, files)
        source = cast(Source, changes.get("image", source))
    x, y, width, height = crop = layer.crop or (0, 0, info.width, info.height)
    is_inside = x + width <= info.width and y + height <= info.height
    if layer.trim and is_inside and layer.id not in files.untrimmed:
        changes["crop"] = _trimmed(layer, source, crop, files)
    return layer.model_copy(update=changes)


def _as_it_is_read(layer: Layer, source: Source, files: SceneFiles) -> Layer:
    """Estimates that it keeps go on being its own."""
    is_added = bool(layer.render_pass) and layer.blend == "linear-dodge"
    image = source.read_as(Reading(layer.color_space, layer.render_pass, is_added))
    files.image(image, layer, "render_pass" if layer.render_pass else "image")
    kept = [
        each.model_copy(update={"of": image})
        for each in layer.kept_estimates or ()
        if files.image(each.of, layer, "kept_estimates").source.id == source.id
    ]
    return layer.model_copy(
        update={"image": image, "color_space": None, "render_pass": None, "kept_estimates": kept}
    )


def _from_photo(layer: Layer, image: Source, files: SceneFiles) -> dict[str, object]:
    """No model runs for a layer that is not seen."""
    photo, is_seen = Photo(layer, files), layer.id not in files.unseen
    changes: dict[str, object] = {"cutout": False, "kept_estimates": None}
    if layer.cutout and (is_seen or (layer.trim and layer.id not in files.untrimmed)):
        changes["image"] = photo.cut_out(image, "cutout")
    if layer.focus == "auto":
        changes["focus"] = (is_seen and layer.follows_subject and photo.subject(image)) or DEFAULTS["focus"]
    if isinstance(layer.depth, str):
        changes["depth"] = photo.depth(image) if is_seen or layer.depth == "embedded" else DEFAULTS["depth"]
    return changes


def _levels(color: str | None) -> tuple[int, int, int] | None:
    if color is None:
        return None
    red, green, blue, _ = (round(channel * 255) for channel in parse_color(color))
    return red, green, blue


def _trimmed(layer: Layer, source: Source, crop: Crop, files: SceneFiles) -> Crop:
    library, (x, y, width, height) = files.library, crop
    # A mask over the box follows the trimmed image, so it has no say in the trimming.
    if (mask := layer.mask) and mask.over == "source":
        stencil, _ = files.image(mask.image, layer, "mask.image")
        source = _masked(library, source, stencil, mask.channel, mask.invert)
    part = math.floor(x), math.floor(y), math.ceil(x + width), math.ceil(y + height)
    with blaming(layer.id, "image"):
        box = library.content_box(_cropped(library, source, part) if layer.crop else source)
    left, top = max(part[0] + box[0], x), max(part[1] + box[1], y)
    return left, top, min(part[0] + box[2], x + width) - left, min(part[1] + box[3], y + height) - top


def _masked(library: Library, source: Source, mask: Source, channel: str | None, invert: bool) -> Source:
    """By what any frame of the mask leaves."""
    label = f"mask={mask.id},{channel},{invert}"

    def shown(size: Size) -> Pixels:
        frames = library.frames(mask)
        return reduce(
            np.maximum, (mask_pixels(library, each, size, channel, invert)[..., 3].copy() for each in frames)
        )

    def paint(origin: Source, size: Size) -> Pixels:
        pixels = library.pixels(origin, size).copy()
        alpha = library.cache_for(mask).get((label, size), partial(shown, size))
        pixels[..., 3] = pixels[..., 3].astype(np.uint16) * alpha // 255
        return pixels

    return Derived(source, label, library.describe(source)[:2], paint).source


def _cropped(library: Library, source: Source, part: Rect) -> Source:
    def paint(origin: Source, _: Size) -> Pixels:
        return library.pixels(origin, library.describe(origin)[:2])[window(part, (0, 0, 0, 0))].copy()

    return Derived(source, f"crop={part}", size_of(part), paint).source
