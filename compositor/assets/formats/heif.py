"""AVIF and HEIC, which share a container."""

import re

import numpy as np

from compositor.assets.formats.pillow import PillowReader
from compositor.errors import UnsupportedFile
from compositor.settings import Settings

# In place of an ICC profile, a file may give the numbers that ITU-T H.273 has for primaries and transfer.
_COLOR_BOX = re.compile(rb"\0\0\0\x13colrnclx\0(.)\0(.)", re.DOTALL)
_HEADER_BYTES = 1 << 16
_WIDE_PRIMARIES = {
    9: (0.708, 0.292, 0.170, 0.797, 0.131, 0.046),  # BT.2020
    12: (0.680, 0.320, 0.265, 0.690, 0.150, 0.060),  # Display P3
}
_PQ_TRANSFER = 16
_D65 = 0.3127, 0.3290


class _Heif(PillowReader):
    def __init__(self, data: bytes, settings: Settings) -> None:
        super().__init__(data, settings)
        if not self.profile and (box := _COLOR_BOX.search(data, endpos=_HEADER_BYTES)):
            if ord(box[2]) == _PQ_TRANSFER:
                raise UnsupportedFile(f"the {self.name} file is HDR (PQ); export it in standard range")
            if primaries := _WIDE_PRIMARIES.get(ord(box[1])):
                self.profile = _profile_with(primaries)


class Avif(_Heif):
    """Pillow reports the container's rotation and mirroring as the EXIF orientation."""

    name, media_type, plugin = "AVIF", "image/avif", "PIL.AvifImagePlugin.AvifImageFile"


class Heic(_Heif):
    name, media_type, plugin = "HEIC", "image/heic", "pillow_heif.HeifImageFile"

    def __init__(self, data: bytes, settings: Settings) -> None:
        super().__init__(data, settings)
        self.orientation = 1  # libheif turns the pixels itself.


def _profile_with(primaries: tuple[float, ...]) -> bytes:
    """With sRGB's transfer function."""
    from imagecodecs import cms_profile

    encoded = np.linspace(0, 1, 1024)
    linear = np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)
    curve = np.rint(linear * 65535).astype(np.uint16)
    return bytes(cms_profile("rgb", whitepoint=_D65, primaries=primaries, transferfunction=curve))
