"""Text that came from another program: its stored picture while that holds, and else its words in the right font."""

from operator import is_
from typing import Any

import numpy as np

from compositor.errors import InvalidInput
from compositor.render.layout.flow.files import Files
from compositor.scene.document import DEFAULTS, Layer
from compositor.scene.raster import OF_THE_PICTURE, fingerprint

IMPORTED = frozenset({"raster", "font_name", "case"})
_CLEARED = {name: DEFAULTS[name] for name in (*OF_THE_PICTURE, "raster")}


def with_plain_text(layers: list[Layer], files: Files, shown: bool = True) -> list[Layer]:
    return [_plain(layer, files, shown and layer.visible) for layer in layers]


def _plain(layer: Layer, files: Files, shown: bool) -> Layer:
    if layer.layers:
        inner = with_plain_text(layer.layers, files, shown)
        return layer if all(map(is_, inner, layer.layers)) else layer.model_copy(update={"layers": inner})
    if IMPORTED.isdisjoint(layer.model_fields_set):
        return layer
    if (raster := layer.raster) and raster.of == fingerprint(layer):
        _, info = files.image(raster.image, layer, "raster.image")
        placed = {
            "anchor": (-raster.x / info.width, -raster.y / info.height),
            "rotation": layer.rotation - raster.rotation,
            "scale": tuple(np.broadcast_to(np.divide(layer.scale, raster.scale), 2).tolist()),
        }
        return layer.model_copy(update=_CLEARED | placed | {"image": raster.image})
    if layer.font_name and layer.font is None and shown and layer.characters.strip():
        cause = f"to change its text, give the font {layer.font_name!r}, or a like one, as a file"
        raise InvalidInput(cause, layer.id, "font")
    changes: dict[str, Any] = dict.fromkeys(IMPORTED)
    if layer.case:
        cased = str.upper if layer.case == "upper" else str.lower
        changes["text"] = [
            cased(span) if isinstance(span, str) else span.model_copy(update={"text": cased(span.text)})
            for span in layer.spans
        ]
    return layer.model_copy(update=changes)
