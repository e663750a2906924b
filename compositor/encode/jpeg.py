"""JPEG by libjpeg-turbo, under a header of our own."""

import struct

import simplejpeg

from compositor.encode.options import Options
from compositor.encode.profiles import on_white, srgb_profile
from compositor.util.pixels import Pixels

_START, _JFIF, _EXIF, _ICC = b"\xff\xd8", 0xE0, 0xE1, 0xE2
_PROFILE_PART = 65_519


def encode_jpeg(pixels: Pixels, options: Options) -> bytes:
    data = bare_jpeg(pixels, options)
    start, header = len(_START), []
    if data[start + 1] == _JFIF:  # CMYK has Adobe's header in its place.
        start += 2 + int.from_bytes(data[start + 2 : start + 4])
        density = min(max(round(options.dpi or 1), 1), 65_535)
        header.append(
            _segment(_JFIF, struct.pack(">5s3B2H2x", b"JFIF", 1, 1, bool(options.dpi), *[density] * 2))
        )
    if options.dpi:
        header.append(_segment(_EXIF, options.exif))
    profile = options.profile or srgb_profile()
    parts = [profile[at : at + _PROFILE_PART] for at in range(0, len(profile), _PROFILE_PART)]
    for number, part in enumerate(parts, 1):
        header.append(_segment(_ICC, b"ICC_PROFILE\0" + bytes([number, len(parts)]) + part))
    return b"".join([_START, *header, memoryview(data)[start:]])


def bare_jpeg(pixels: Pixels, options: Options) -> bytes:
    """With no profile or resolution. Inks are inverted, as Photoshop has them and every reader expects."""
    quality = options.quality or 85
    if options.cmyk:
        return bytes(simplejpeg.encode_jpeg(~pixels, quality, "CMYK", "444"))
    # Halved chroma smears coloured text, which is not what someone who asks for high quality wants.
    return bytes(simplejpeg.encode_jpeg(on_white(pixels), quality, "RGBX", "444" if quality > 90 else "420"))


def _segment(marker: int, body: bytes) -> bytes:
    return struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body
