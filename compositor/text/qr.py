"""QR codes. They are drawn afresh at each scale as text is, so that a module is a whole number of pixels."""

import math
from collections.abc import Hashable

import numpy as np
from numpy.typing import NDArray

from compositor.errors import InvalidInput
from compositor.scene.document import Layer
from compositor.scene.flow import sides_of
from compositor.text.block import Rect, Scale, TextBlock
from compositor.text.paint import Coverage, over, paint_of, painted
from compositor.util.pixels import Pixels

_QUIET_MODULES = 4  # The clear margin that ISO 18004 asks for.
_MODULE_PIXELS = 4


def modules_of(text: str) -> NDArray[np.bool_]:
    """True is dark. Level M survives the loss of 15% of them."""
    import zxingcpp

    try:
        code = zxingcpp.create_barcode(text, zxingcpp.BarcodeFormat.QRCode, ec_level="M")
    except ValueError:
        raise InvalidInput(
            "it is too long: a QR code holds 2,331 bytes, or 5,596 digits", field="qr"
        ) from None
    return ~np.asarray(code.to_image(add_quiet_zones=False)).astype(bool)


class QrCode(TextBlock):
    def __init__(self, key: Hashable, modules: NDArray[np.bool_], layer: Layer) -> None:
        self.key = key
        self._modules = modules
        self._padding = left, top, right, bottom = sides_of(layer.padding)
        self._across = len(modules) + (2 * _QUIET_MODULES if layer.padding is None else 0)
        self._color, self._background = paint_of(layer.color), layer.background and paint_of(layer.background)
        side: float = self._across * _MODULE_PIXELS
        if layer.width or layer.height:
            side = layer.width - left - right if layer.width else (layer.height or 0) - top - bottom
        self.width = layer.width or max(side, 1) + left + right
        self.height = layer.height or max(side, 1) + top + bottom
        self.ink = 0, 0, self.width, self.height

    def draw(self, scale: Scale, window: Rect) -> Pixels:
        box = self.width * scale[0], self.height * scale[1]
        rooms = [
            side - self._padding[axis] - self._padding[axis + 2]
            for axis, side in enumerate((self.width, self.height))
        ]
        weights, inside = [], []
        for axis, by in enumerate(scale):
            module = max(min(rooms), 1e-6) * by / self._across
            module = math.floor(module + 1e-6) or module
            middle = (self._padding[axis] + rooms[axis] / 2) * by
            pixels = np.arange(window[axis], window[axis + 2])
            start = math.floor(middle - module * len(self._modules) / 2 + 0.5)
            edges = start + module * np.arange(len(self._modules) + 1)
            weights.append(np.diff((edges - pixels[:, None]).clip(0, 1)).astype(np.float32))
            inside.append((pixels >= 0) & (pixels + 0.5 <= box[axis]))
        coverage: Coverage = (weights[1] @ (self._modules * np.float32(255)) @ weights[0].T + 0.5).astype(
            "<u4"
        )
        code = painted(coverage, self._color, window, box)
        if not self._background:
            return code
        ground = painted(np.outer(inside[1], inside[0]) * np.uint32(255), self._background, window, box)
        return over(code, ground)
