"""Text that came from another program: its stored picture while that holds, and else its words in the right font."""

from operator import is_

import numpy as np

from compositor.render.layout.flow.files import Files
from compositor.scene.document import DEFAULTS, Layer
from compositor.scene.raster import OF_THE_PICTURE, shows_raster, with_named_fonts

IMPORTED = frozenset({"raster", "font_name"})
_CLEARED = {name: DEFAULTS[name] for name in (*OF_THE_PICTURE, "raster")}


def with_plain_text(layers: list[Layer], files: Files, shown: bool = True) -> list[Layer]:
    return [_plain(layer, files, shown and layer.visible) for layer in layers]


def _plain(layer: Layer, files: Files, shown: bool) -> Layer:
    if layer.layers:
        inner = with_plain_text(layer.layers, files, shown)
        return layer if all(map(is_, inner, layer.layers)) else layer.model_copy(update={"layers": inner})
    if IMPORTED.isdisjoint(layer.model_fields_set):
        return layer
    if (raster := layer.raster) and shows_raster(layer):
        _, info = files.image(raster.image, layer, "raster.image")
        placed = {
            "anchor": (-raster.x / info.width, -raster.y / info.height),
            "rotation": layer.rotation - raster.rotation,
            "scale": tuple(np.broadcast_to(np.divide(layer.scale, raster.scale), 2).tolist()),
        }
        return layer.model_copy(update=_CLEARED | placed | {"image": raster.image})
    if shown and layer.characters.strip():
        layer = with_named_fonts(layer)
    return layer.model_copy(update=dict.fromkeys(IMPORTED))
