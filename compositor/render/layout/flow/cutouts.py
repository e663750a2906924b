"""An image's `key` becomes another image, its `trim` a crop, and its embedded depth a map."""

import math
from functools import partial

from compositor.assets.library import Library
from compositor.assets.source import Source
from compositor.errors import blaming
from compositor.render.layout.flow.files import Files
from compositor.scene.content import Key
from compositor.scene.depth import DepthMap
from compositor.scene.document import Layer
from compositor.scene.values import parse_color

Crop = tuple[float, float, float, float]


def cut_out(layer: Layer, files: Files) -> Layer:
    if layer.image is None or not (layer.key or layer.trim or layer.depth == "embedded"):
        return layer
    library, (source, info) = files.library, files.image(layer.image, layer, "image")
    changes: dict[str, object] = {"key": False, "trim": False}
    if layer.depth == "embedded":
        changes["depth"] = DepthMap.model_construct(map=layer.image)
        with blaming(layer.id, "depth"):
            if not library.has_depth(source):
                library.depth(source)  # It says which files have one.
    with blaming(layer.id, "image"):
        if layer.key:
            key = layer.key if isinstance(layer.key, Key) else Key()
            changes["image"] = source = library.keyed(source, _levels(key.color), key.tolerance, key.holes)
        if layer.trim and not (crop := layer.crop):
            left, top, right, bottom = library.content_box(source)
            changes["crop"] = left, top, right - left, bottom - top
        elif layer.trim and crop and crop[0] + crop[2] <= info.width and crop[1] + crop[3] <= info.height:
            changes["crop"] = library.cache.get(
                ("trimmed", source.id, crop), partial(_narrowed, library, source, crop)
            )
    return layer.model_copy(update=changes)


def _levels(color: str | None) -> tuple[int, int, int] | None:
    if color is None:
        return None
    red, green, blue, _ = (round(channel * 255) for channel in parse_color(color))
    return red, green, blue


def _narrowed(library: Library, source: Source, crop: Crop) -> Crop:
    from compositor.assets.cutouts.trim import content_box

    x, y, width, height = math.floor(crop[0]), math.floor(crop[1]), math.ceil(crop[2]), math.ceil(crop[3])
    box = content_box(library.picture(source, library.describe(source)[:2])[y : y + height, x : x + width])
    return crop if box is None else (x + box[0], y + box[1], box[2] - box[0], box[3] - box[1])
