"""A JPEG XL codestream's header, by ISO/IEC 18181-1."""

import numpy as np

from compositor.assets.color.spaces import PRIMARIES, ColorSpace, space_of, with_transfer
from compositor.assets.color.transfer import power
from compositor.assets.formats.jxl.bits import Bits, Choice
from compositor.assets.formats.jxl.profile import read_profile
from compositor.errors import UnsupportedFile

ALPHA, _SPOT, BLACK, _MOSAIC = 0, 2, 4, 5
_RATIOS = (1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1)
_GREY, _XYB = 1, 2
_CUSTOM, _DCI_TRANSFER = 2, 17
_WHITES = {1: PRIMARIES[1][6:], 10: PRIMARIES[10][6:], 11: PRIMARIES[11][6:]}
_HALF_FLOAT = 16


class Header:
    orientation, bits, colors = 1, 8, 3
    bits_position = 0
    """Where in the codestream, counted in bits, the choice of `bits` lies."""
    is_xyb, is_premultiplied, has_profile, has_floats = True, False, False, False
    space: ColorSpace | None = None

    def __init__(self, codestream: bytes) -> None:
        self._fields = fields = Bits(codestream)
        fields.take(16)
        self.size, self.extras = self._size(), list[int]()
        if fields.take(1):
            return
        if has_more := fields.take(1):
            self._read_presentation()
        self.bits_position = fields.position + 1
        (self.bits, self.has_floats), _ = self._bit_depth(), fields.take(1)
        self.extras = [self._extra_channel() for _ in range(fields.one_of(0, 1, (2, 4), (1, 12)))]
        self.is_xyb = bool(fields.take(1))
        self._has_tone_mapping = bool(has_more)
        if not fields.take(1):
            self._read_color()

    def profile(self) -> bytes:
        """It follows the header. Only for a file that has one, and whose colours are not XYB."""
        fields = self._fields
        extensions = fields.long()
        fields.take(sum(fields.long() for _ in range(extensions.bit_count())))
        if not fields.take(1):  # Weights of its own for upsampling.
            chosen = fields.take(3)
            fields.take(
                _HALF_FLOAT * sum(count for bit, count in enumerate((15, 55, 210)) if chosen >> bit & 1)
            )
        try:
            return read_profile(fields)
        except NotImplementedError:
            raise UnsupportedFile(
                "this JPEG XL file's ICC profile cannot be read; save it as sRGB or as PNG"
            ) from None

    def _size(self) -> tuple[int, int]:
        fields = self._fields
        small = fields.take(1)

        def side() -> int:
            return 8 * (1 + fields.take(5)) if small else fields.one_of((1, 9), (1, 13), (1, 18), (1, 30))

        height, ratio = side(), fields.take(3)
        return height * _RATIOS[ratio - 1][0] // _RATIOS[ratio - 1][1] if ratio else side(), height

    def _read_presentation(self) -> None:
        """The orientation, and then three that are skipped: a size to show it at, a preview's size, and timing."""
        fields = self._fields
        self.orientation = 1 + fields.take(3)
        if fields.take(1):
            self._size()
        if fields.take(1):
            in_eighths: tuple[Choice, ...] = 16, 32, (1, 5), (33, 9)
            sides = in_eighths if fields.take(1) else ((1, 6), (65, 8), (321, 10), (1345, 12))
            fields.one_of(*sides)
            if not fields.take(3):
                fields.one_of(*sides)
        if fields.take(1):
            fields.one_of(100, 1001, (1, 10), (1, 30))
            fields.one_of(1, 1001, (1, 8), (1, 10))
            fields.one_of(0, (0, 3), (0, 16), (0, 32))
            fields.take(1)

    def _bit_depth(self) -> tuple[int, bool]:
        """With whether the samples are floats."""
        fields = self._fields
        if not fields.take(1):
            return fields.one_of(8, 10, 12, (1, 6)), False
        bits, _ = fields.one_of(32, 16, 24, (1, 6)), fields.take(4)
        return bits, True

    def _extra_channel(self) -> int:
        """Its kind."""
        fields = self._fields
        if fields.take(1):
            return ALPHA
        kind, _, _ = fields.enum(), self._bit_depth(), fields.one_of(0, 3, 4, (1, 3))
        fields.take(8 * fields.one_of(0, (0, 4), (16, 5), (48, 10)))
        if kind == ALPHA:
            self.is_premultiplied = bool(fields.take(1))
        elif kind == _SPOT:
            fields.take(4 * _HALF_FLOAT)
        elif kind == _MOSAIC:
            fields.one_of(1, (0, 2), (3, 4), (19, 8))
        return kind

    def _read_color(self) -> None:
        fields = self._fields
        self.has_profile, model = bool(fields.take(1)), fields.enum()
        self.colors = 1 if model == _GREY else 3
        if self.has_profile:
            self._peak_nits()
            return
        if model == _XYB:
            raise UnsupportedFile("this JPEG XL file names XYB as its colour space; save it as sRGB")
        white = self._points(1) if (kind := fields.enum()) == _CUSTOM else _WHITES[kind]
        kind = 1 if model == _GREY else fields.enum()
        chromaticities = *(self._points(3) if kind == _CUSTOM else PRIMARIES[kind][:6]), *white
        if fields.take(1):
            self.space = space_of(power(1e7 / fields.take(24)), chromaticities)
        elif (transfer := fields.enum()) == _DCI_TRANSFER:
            self.space = space_of(power(2.6), chromaticities)
        else:
            fields.enum()
            self.space = with_transfer(chromaticities, transfer, self._peak_nits())

    def _points(self, count: int) -> tuple[float, ...]:
        codes = (
            self._fields.one_of((0, 19), (1 << 19, 19), (1 << 20, 20), (1 << 21, 21))
            for _ in range(2 * count)
        )
        return tuple((code >> 1 ^ -(code & 1)) / 1e6 for code in codes)

    def _peak_nits(self) -> float:
        """0 if it is not known, which encoders also say by stating PQ's own ceiling."""
        fields = self._fields
        if not self._has_tone_mapping or fields.take(1):
            return 0
        peak, _ = (
            float(np.uint16(fields.take(_HALF_FLOAT)).view(np.float16)),
            fields.take(2 * _HALF_FLOAT + 1),
        )
        return peak if 0 < peak < 10_000 else 0
