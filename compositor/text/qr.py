"""QR codes. They are drawn afresh at each scale as text is, so that a module is a whole number of pixels."""

from collections.abc import Hashable

import numpy as np
from numpy.typing import NDArray

from compositor.errors import InvalidInput
from compositor.scene.document import Layer
from compositor.scene.flow import sides_of
from compositor.text.block import DrawGradient, Scale, TextBlock
from compositor.text.paint import Coverage, over, paint_of, painted
from compositor.util.pixels import Pixels
from compositor.util.rects import Rect

_QUIET_MODULES = 4  # The clear margin that ISO 18004 asks for.
_MODULE_PIXELS = 4
_UTF_8 = 26  # Its number as an Extended Channel Interpretation.


def modules_of(text: str) -> NDArray[np.bool_]:
    """True is dark. Level M survives the loss of 15% of them."""
    import zxingcpp

    # Scanners guess at an encoding that is not marked. Some old ones stumble on the mark, so ASCII has none.
    marks = {} if text.isascii() else {"eci": _UTF_8}
    try:
        code = zxingcpp.create_barcode(text, zxingcpp.BarcodeFormat.QRCode, ec_level="M", **marks)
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

    def draw(self, scale: Scale, window: Rect, draw_gradient: DrawGradient) -> Pixels:
        box = self.width * scale[0], self.height * scale[1]
        rooms = [
            side - self._padding[axis] - self._padding[axis + 2]
            for axis, side in enumerate((self.width, self.height))
        ]
        levels, inside = self._modules.astype(np.float64) * 255, []
        for axis, by in enumerate(scale):
            module = max(min(rooms) * by / self._across, 1e-6)
            module = (module + 1e-6) // 1 or module
            start = (
                (self._padding[axis] + rooms[axis] / 2) * by - module * len(self._modules) / 2 + 0.5
            ) // 1
            edges = np.arange(window[axis], window[axis + 2] + 1, dtype=float)
            levels = _sums(levels.T, (edges - start) / module) * module
            inside.append((edges[:-1] >= 0) & (edges[:-1] + 0.5 <= box[axis]))
        coverage: Coverage = (levels.clip(0, 255) + 0.5).astype("<u4", "C")
        code = painted(coverage, self._color, window, box, draw_gradient)
        if not self._background:
            return code
        ground = np.outer(inside[1], inside[0]) * np.uint32(255)
        return over(code, painted(ground, self._background, window, box, draw_gradient))


def _sums(rows: NDArray[np.float64], edges: NDArray[np.float64]) -> NDArray[np.float64]:
    """Of the rows between each two edges, which may cut through them."""
    edges = edges.clip(0, len(rows))
    cut = np.minimum(edges.astype(int), len(rows) - 1)
    sums: NDArray[np.float64] = np.diff(rows.cumsum(0)[cut] - rows[cut] * (cut + 1 - edges)[:, None], axis=0)
    return sums
