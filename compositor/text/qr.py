"""QR codes. A module is a whole number of the canvas's pixels, and each picture has its edges on its own."""

from collections.abc import Hashable

import numpy as np
from numpy.typing import NDArray

from compositor.errors import InvalidInput
from compositor.scene.document import Layer
from compositor.scene.flow import sides_of
from compositor.text.block import Dimensions, Fill, TextBlock
from compositor.text.glyphs import Scale
from compositor.text.styles import paint_of

_QUIET_MODULES = 4  # The clear margin that ISO 18004 asks for.
_MODULE_PIXELS = 4
_HAIR = 1e-6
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
    def __init__(self, key: Hashable, modules: NDArray[np.bool_], layer: Layer, box: Dimensions) -> None:
        width, height, _, padding = box
        self.key, self.nbytes = key, modules.nbytes
        self._modules = modules
        self._padding = left, top, right, bottom = sides_of(padding)
        self._across = len(modules) + (2 * _QUIET_MODULES if padding is None else 0)
        self._color, self._background = paint_of(layer.color), layer.background and paint_of(layer.background)
        side: float = self._across * _MODULE_PIXELS
        if width or height:
            side = width - left - right if width else (height or 0) - top - bottom
        self.width = width or max(side, 1) + left + right
        self.height = height or max(side, 1) + top + bottom
        self.ink = self.letters = 0, 0, self.width, self.height

    def fills(self, scale: Scale, view_scale: float = 1) -> list[Fill]:
        """A bar for each run of dark modules."""
        (left, top, right, bottom), count = self._padding, len(self._modules)
        room, edges = (self.width - left - right, self.height - top - bottom), []
        lines, columns = np.diff(self._modules, prepend=False, append=False).nonzero()
        for axis, places in (0, columns[::2]), (1, lines[::2]), (0, columns[1::2]), (1, lines[::2] + 1):
            to_canvas = scale[axis] / view_scale
            module = max(min(room) * to_canvas / self._across, _HAIR)
            module = (module + _HAIR) // 1 or module
            middle = (self._padding[axis] + room[axis] / 2) * to_canvas
            start = (middle - module * count / 2 + 0.5 + _HAIR) // 1
            steps = places * module * view_scale
            is_crisp = module * view_scale >= 1
            edges.append(((steps + 0.5) // 1 if is_crisp else steps) + (start * view_scale + 0.5) // 1)
        box = 0, 0, (self.width * scale[0] + 0.5) // 1, (self.height * scale[1] + 0.5) // 1
        bars = Fill(self._color, np.array(edges).T)
        return [Fill(self._background, [box]), bars] if self._background else [bars]
