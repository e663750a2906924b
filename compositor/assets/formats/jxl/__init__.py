"""JPEG XL by libjxl. Its binding gives only samples, so their size and colour space are read here."""

from typing import Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray

from compositor.assets.color import Colors, straight
from compositor.assets.color.spaces import LINEAR
from compositor.assets.formats.jxl.header import ALPHA, BLACK, Header
from compositor.assets.formats.reader import Reader, check_samples, widened
from compositor.errors import UnsupportedFile
from compositor.settings import Settings
from compositor.util.heif import boxes


class JpegXl(Reader):
    name, media_type = "JPEG XL", "image/jxl"

    def __init__(self, data: bytes, settings: Settings) -> None:
        parts = (
            body[4:] if kind == b"jxlp" else body for kind, body in boxes(data) if kind in (b"jxlc", b"jxlp")
        )
        self._codestream = data if data.startswith(b"\xff\x0a") else b"".join(parts)
        self._header = header = Header(self._codestream)
        self.size, self.orientation = header.size, header.orientation
        self.profile, self.is_deep, self.is_light = header.space, header.bits > 8, header.has_floats
        check_samples(self.size[0] * self.size[1] * (header.colors + len(header.extras)), settings)
        if BLACK in header.extras:
            raise UnsupportedFile("this JPEG XL file is CMYK; save it as RGB")
        extras = enumerate(header.extras, header.colors + 1)
        self.spare_channels = [f"channel {number}" for number, kind in extras if kind != ALPHA]

    def samples(self) -> NDArray[Any]:
        return self._decoded(self._codestream, self._header.bits)

    @property
    def is_wide(self) -> bool:
        return self._header.has_profile or super().is_wide

    def colors(self, size: tuple[int, int]) -> Colors:
        header = self._header
        if not (header.has_profile and header.is_xyb):
            return Colors(self.samples(), self.profile or (header.profile() if header.has_profile else None))
        # libjxl cannot convert to a profile, and gives linear sRGB at the depth that the header states. Eight bits of
        # that would band in the shadows, and XYB itself has no depth, so the header is made to ask for more.
        if header.bits != 8:
            return Colors(self.samples(), LINEAR)
        deeper, (index, bit) = bytearray(self._codestream), divmod(header.bits_position + 1, 8)
        deeper[index] |= 1 << bit
        return Colors(self._decoded(deeper, 12), LINEAR)

    def _decoded(self, codestream: bytes | bytearray, bits: int) -> NDArray[Any]:
        colors, extras = self._header.colors, self._header.extras
        samples = np.atleast_3d(imagecodecs.jpegxl_decode(codestream, 0, keeporientation=True, numthreads=0))
        if samples.shape[:2] != self.size[::-1]:  # With more channels than alpha, they come as planes.
            samples = np.moveaxis(samples, 0, 2)
        alpha = [colors + extras.index(ALPHA)] if ALPHA in extras else []
        if samples.shape[2] > colors + len(alpha):
            samples = samples[..., [*range(colors), *alpha]]
        samples = samples.astype(np.float32) if samples.dtype.kind == "f" else widened(samples, bits)
        return straight(samples) if self._header.is_premultiplied else samples
