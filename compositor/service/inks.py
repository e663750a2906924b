"""Finds the black text and QR codes of a picture, which a press prints sharply only in one ink.

The scene is drawn again with those in white. So whatever covers, masks or fades them counts too.
"""

from operator import is_
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from compositor.encode.profiles import on_white
from compositor.scene.adjust import Adjustment
from compositor.scene.content import Span
from compositor.scene.document import Layer, Scene
from compositor.scene.raster import shows_raster
from compositor.scene.values import parse_color
from compositor.util.pixels import Pixels, quantised

Parent = TypeVar("Parent", Scene, Layer)
Colored = TypeVar("Colored", Layer, Span)

_KEEPING_BLACK = ("normal", "multiply", "darken", "darker-color", "linear-burn")


def in_white(parent: Parent) -> Parent:
    """The same object, if nothing in it is black."""
    layers = [_layer_in_white(layer) for layer in parent.layers or ()]
    return (
        parent if all(map(is_, layers, parent.layers or ())) else parent.model_copy(update={"layers": layers})
    )


def black_share(picture: NDArray[Any], with_white: NDArray[Any]) -> Pixels:
    dark, light = (quantised(on_white(each), 8) for each in (picture, with_white))
    gain = np.maximum(light, dark) - dark
    share = np.minimum(np.minimum(gain[..., 0], gain[..., 1]), gain[..., 2])
    # Under a tint or a shade it gains less, and is as black as ever.
    share[(share > 0) & (dark[..., 0] | dark[..., 1] | dark[..., 2] == 0)] = 255
    return np.asarray(share)


def _layer_in_white(layer: Layer) -> Layer:
    if layer.layers and layer.blend in ("normal", "pass-through"):
        return in_white(layer)
    if layer.kind not in ("text", "qr") or layer.blend not in _KEEPING_BLACK:
        return layer
    white, spans = (
        _whitened(layer),
        [_whitened(span) if isinstance(span, Span) else span for span in layer.spans],
    )
    if not all(map(is_, spans, layer.spans)):
        white = white.model_copy(update={"text": spans})
    if white is layer:
        return layer
    if shows_raster(layer):  # Another colour would have it set afresh.
        white = layer.model_copy(update={"adjust": [Adjustment(invert=1), *(layer.adjust or ())]})
    return white.model_copy(update={"blend": "normal"})


def _whitened(text: Colored) -> Colored:
    if not isinstance(text.color, str) or any((color := parse_color(text.color))[:3]):
        return text
    return text.model_copy(update={"color": f"rgb(255 255 255 / {color[3]})"})
