"""JPEG XL by libjxl. Its binding gives only samples, so the header is read here, by ISO/IEC 18181-1."""

from typing import Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray

from compositor.assets.color import Profile, straight
from compositor.assets.color.spaces import PRIMARIES, space_of, with_transfer
from compositor.assets.color.transfer import power
from compositor.assets.formats import open_image
from compositor.assets.formats.reader import Reader, check_samples, widened
from compositor.errors import UnsupportedFile
from compositor.settings import Settings
from compositor.util.heif import boxes

Choice = int | tuple[int, int]
"""A constant, or an offset and the number of bits to add to it."""

_HEADER_BYTES = 1 << 16
_RATIOS = (1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1)
_ALPHA, _SPOT, _BLACK, _MOSAIC = 0, 2, 4, 5
_GREY, _XYB = 1, 2
_CUSTOM, _DCI_TRANSFER = 2, 17
_WHITES = {1: PRIMARIES[1][6:], 10: PRIMARIES[10][6:], 11: PRIMARIES[11][6:]}


class _Bits:
    def __init__(self, data: bytes) -> None:
        self._value, self._left = int.from_bytes(data, "little"), 8 * len(data)

    def take(self, count: int) -> int:
        if count > self._left:
            raise EOFError("its header stops early")
        taken = self._value & (1 << count) - 1
        self._value, self._left = self._value >> count, self._left - count
        return taken

    def one_of(self, *choices: Choice) -> int:
        choice = choices[self.take(2)]
        return choice if isinstance(choice, int) else choice[0] + self.take(choice[1])

    def enum(self) -> int:
        return self.one_of(0, 1, (2, 4), (18, 6))

    def size(self) -> tuple[int, int]:
        small = self.take(1)

        def side() -> int:
            return 8 * (1 + self.take(5)) if small else self.one_of((1, 9), (1, 13), (1, 18), (1, 30))

        height, ratio = side(), self.take(3)
        return height * _RATIOS[ratio - 1][0] // _RATIOS[ratio - 1][1] if ratio else side(), height

    def bit_depth(self) -> int:
        if not self.take(1):
            return self.one_of(8, 10, 12, (1, 6))
        bits, _ = self.one_of(32, 16, 24, (1, 6)), self.take(4)
        return bits

    def point(self) -> tuple[float, float]:
        x, y = (self.one_of((0, 19), (1 << 19, 19), (1 << 20, 20), (1 << 21, 21)) for _ in "xy")
        return (x >> 1 ^ -(x & 1)) / 1e6, (y >> 1 ^ -(y & 1)) / 1e6


class JpegXl(Reader):
    name, media_type = "JPEG XL", "image/jxl"

    def __init__(self, data: bytes, settings: Settings) -> None:
        self._data, self._bits, self._extras, self._premultiplied = data, 8, list[int](), False
        self._colors, self._has_profile = 3, False
        parts = {} if data.startswith(b"\xff\x0a") else dict(reversed(list(boxes(data))))
        stream = parts[b"jxlc"] if b"jxlc" in parts else parts[b"jxlp"][4:] if parts else memoryview(data)
        header = _Bits(bytes(stream[2:_HEADER_BYTES]))
        self.size = header.size()
        if not header.take(1):
            self._read_metadata(header)
        check_samples(self.size[0] * self.size[1] * (self._colors + len(self._extras)), settings)
        if _BLACK in self._extras:
            raise UnsupportedFile("this JPEG XL file is CMYK; save it as RGB")
        self._was_jpeg, self._settings = b"jbrd" in parts, settings
        if self._has_profile and not self._was_jpeg:
            raise UnsupportedFile(
                "this JPEG XL file has an ICC profile, which cannot be read; save it as sRGB or PNG"
            )

    def samples(self) -> NDArray[Any]:
        if self._has_profile:  # The JPEG that it was made from can be had back, with the profile in it.
            original = open_image(
                bytes(imagecodecs.jpegxl_decode_jpeg(self._data, numthreads=0)), self._settings
            )
            self.profile = original.profile
            return original.samples()
        decoded = np.asarray(imagecodecs.jpegxl_decode(self._data, 0, keeporientation=True, numthreads=0))
        if (
            decoded.ndim == 3 and decoded.shape[:2] != self.size[::-1]
        ):  # More channels than alpha come as planes.
            decoded = np.moveaxis(decoded, 0, 2)
        alpha = [self._colors + self._extras.index(_ALPHA)] if _ALPHA in self._extras else []
        samples = np.atleast_3d(decoded)
        if samples.shape[2] > self._colors + len(alpha):
            samples = samples[..., [*range(self._colors), *alpha]]
        samples = samples.astype(np.float32) if samples.dtype.kind == "f" else widened(samples, self._bits)
        return straight(samples) if self._premultiplied else samples

    def _read_metadata(self, header: _Bits) -> None:
        if has_more := header.take(1):
            self.orientation = 1 + header.take(3)
            if header.take(1):
                header.size()
            if header.take(1):
                _skip_preview(header)
            if header.take(1):
                header.one_of(100, 1001, (1, 10), (1, 30))
                header.one_of(1, 1001, (1, 8), (1, 10))
                header.one_of(0, (0, 3), (0, 16), (0, 32))
                header.take(1)
        self._bits, _ = header.bit_depth(), header.take(1)
        self._extras = [self._read_extra(header) for _ in range(header.one_of(0, 1, (2, 4), (1, 12)))]
        header.take(1)
        if not header.take(1):
            self.profile = self._read_color(header, bool(has_more))

    def _read_extra(self, header: _Bits) -> int:
        """Its kind."""
        if header.take(1):
            return _ALPHA
        kind, _, _ = header.enum(), header.bit_depth(), header.one_of(0, 3, 4, (1, 3))
        header.take(8 * header.one_of(0, (0, 4), (16, 5), (48, 10)))
        if kind == _ALPHA:
            self._premultiplied = bool(header.take(1))
        elif kind == _SPOT:
            header.take(64)
        elif kind == _MOSAIC:
            header.one_of(1, (0, 2), (3, 4), (19, 8))
        return kind

    def _read_color(self, header: _Bits, has_more: bool) -> Profile:
        self._has_profile, model = bool(header.take(1)), header.enum()
        self._colors = 1 if model == _GREY else 3
        if self._has_profile:
            return None
        if model == _XYB:
            raise UnsupportedFile("this JPEG XL file names XYB as its colour space; save it as sRGB")
        white = header.point() if (kind := header.enum()) == _CUSTOM else _WHITES[kind]
        kind = 1 if model == _GREY else header.enum()
        primaries = (
            (*header.point(), *header.point(), *header.point()) if kind == _CUSTOM else PRIMARIES[kind][:6]
        )
        chromaticities = (*primaries, *white)
        if header.take(1):
            return space_of(power(1e7 / header.take(24)), chromaticities)
        if (transfer := header.enum()) == _DCI_TRANSFER:
            return space_of(power(2.6), chromaticities)
        header.enum()
        peak = np.uint16(header.take(16)).view(np.float16) if has_more and not header.take(1) else 0
        # Encoders state PQ's own ceiling where they know nothing of the picture.
        return with_transfer(chromaticities, transfer, float(peak) if 0 < peak < 10_000 else 0)


def _skip_preview(header: _Bits) -> None:
    eighths = header.take(1)
    sides: tuple[Choice, ...] = (
        (16, 32, (1, 5), (33, 9)) if eighths else ((1, 6), (65, 8), (321, 10), (1345, 12))
    )
    header.one_of(*sides)
    if not header.take(3):
        header.one_of(*sides)
