"""JPEG by libjpeg-turbo, in strips that are encoded side by side."""

import struct
from math import ceil

import simplejpeg

from compositor.encode.bands import Bands
from compositor.encode.options import Options
from compositor.encode.profiles import on_white, srgb_profile
from compositor.util.bands import in_parallel
from compositor.util.pixels import Pixels

_START, _JFIF, _EXIF, _ICC = b"\xff\xd8", 0xE0, 0xE1, 0xE2
_FRAME, _FIRST_RESTART, _SCAN, _RESTART_INTERVAL, _END = 0xC0, 0xD0, 0xDA, 0xDD, b"\xff\xd9"
_STRIP_PIXELS = 1 << 16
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
    # Halved chroma smears coloured text, which is not what someone who asks for high quality wants.
    chroma, unit = ("444", 8) if quality > 90 or options.cmyk else ("420", 16)
    height, width, _ = pixels.shape
    rows, bands = unit * ceil(_STRIP_PIXELS / width / unit), options.bands or Bands()

    def strip_of(top: int) -> bytes:
        return bands.encoded(_strip, pixels, top, top + rows, quality, chroma, options.cmyk)

    strips = in_parallel(strip_of, range(0, height, rows))
    return strips[0] if len(strips) == 1 else _joined(strips, height, rows // unit * ceil(width / unit))


def _strip(pixels: Pixels, quality: int, chroma: str, cmyk: bool) -> bytes:
    samples, channels = (~pixels, "CMYK") if cmyk else (on_white(pixels), "RGBX")
    return bytes(simplejpeg.encode_jpeg(samples, quality, channels, chroma))


def _joined(strips: list[bytes], height: int, units_in_a_strip: int) -> bytes:
    """Their headers differ only in height, so their data can follow one header, with restart marks between."""
    header, at = bytearray(_START), len(_START)
    while True:
        marker, end = strips[0][at + 1], at + 2 + int.from_bytes(strips[0][at + 2 : at + 4])
        segment, at = bytearray(strips[0][at:end]), end
        if marker == _FRAME:
            segment[5:7] = height.to_bytes(2)
            segment += _segment(_RESTART_INTERVAL, units_in_a_strip.to_bytes(2))
        header += segment
        if marker == _SCAN:
            break
    parts: list[bytes | bytearray | memoryview] = [header]
    for index, strip in enumerate(strips):
        parts += [memoryview(strip)[at:-2], bytes([0xFF, _FIRST_RESTART + index % 8])]
    return b"".join([*parts[:-1], _END])


def _segment(marker: int, body: bytes) -> bytes:
    return struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body
