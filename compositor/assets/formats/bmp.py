"""BMP by Pillow, which passes over the colour space in the longer headers."""

import struct

from PIL.BmpImagePlugin import BmpImageFile

from compositor.assets.color import Profile
from compositor.assets.color.spaces import space_of
from compositor.assets.color.transfer import power
from compositor.assets.formats.pillow import PillowReader
from compositor.errors import UnsupportedFile
from compositor.settings import Settings

_HEADER, _V4_BYTES, _V5_BYTES = 14, 108, 124
_CALIBRATED, _EMBEDDED = bytes(4), b"DEBM"
_WRAPPED = {b"\4\0\0\0": "JPEG", b"\5\0\0\0": "PNG"}


class Bmp(PillowReader):
    name, media_type, plugin = "BMP", "image/bmp", BmpImageFile

    def __init__(self, data: bytes, settings: Settings) -> None:
        header = data[_HEADER : _HEADER + data[_HEADER]]
        if wrapped := _WRAPPED.get(header[16:20]):
            raise UnsupportedFile(f"this BMP wraps a {wrapped} for a printer; save it as a plain {wrapped}")
        super().__init__(data, settings)
        self.profile = _profile_in(header, data)


def _profile_in(header: bytes, data: bytes) -> Profile:
    if len(header) >= _V5_BYTES and header[56:60] == _EMBEDDED:
        start, length = struct.unpack_from("<II", header, 112)
        return data[_HEADER + start : _HEADER + start + length]
    if len(header) < _V4_BYTES or header[56:60] != _CALIBRATED:
        return None
    *ends, _, gamma, _ = struct.unpack_from("<9i3I", header, 60)
    if not 0.1 < gamma / 2**16 < 10:  # Most writers leave it all at zero.
        return None
    # Though named X, Y and Z, they are written and read as chromaticities.
    primaries = [end / 2**30 for index, end in enumerate(ends) if index % 3 < 2]
    return space_of(power(gamma / 2**16), (*primaries, 0.3127, 0.329))
