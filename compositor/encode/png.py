"""PNG. Rows are filtered and deflated in bands, in parallel, and the bands laid end to end are one deflate stream."""

import struct
import zlib
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray

from compositor.encode.bands import Bands
from compositor.encode.options import Options
from compositor.util.bands import bands, in_parallel
from compositor.util.pixels import is_opaque

SIGNATURE = b"\x89PNG\r\n\x1a\n"
_GREY, _RGB, _RGBA = 0, 2, 6
_PIXEL_BYTES = {_GREY: 2, _RGB: 3, _RGBA: 4}
_PAETH_FILTER = 4
_PERCEPTUAL = b"\0"
_INCH, _METRES = 0.0254, 1
_DEFAULTS = Options()
_ZLIB_HEADER, _LAST_BLOCK = b"\x78\1", b"\3\0"
_ADLER_MODULUS = 65521
_BAND_PIXELS = 1 << 18


@dataclass(frozen=True, slots=True)
class _Band:
    chunk: bytes
    adler: int
    filtered_bytes: int

    def __len__(self) -> int:
        return len(self.chunk)


def encode_png(array: NDArray[Any], options: Options = _DEFAULTS) -> bytes:
    """Contiguous H×W×4 uint8 or uint16, which loses its alpha channel if opaque, or H×W uint16."""
    height, width = array.shape[:2]
    if array.ndim == 2:
        depth, color_type, notes = 16, _GREY, []
        words = array.byteswap().astype(np.uint32)
    else:
        depth, color_type = 8 * array.itemsize, _RGB if is_opaque(array) else _RGBA
        profile = options.profile and chunk(b"iCCP", b"ICC profile\0\0", zlib.compress(options.profile))
        notes = [profile or chunk(b"sRGB", _PERCEPTUAL)]
        words = array.view(np.uint32)[..., 0] if depth == 8 else array[..., : _PIXEL_BYTES[color_type]]
    if options.dpi:
        notes.append(chunk(b"pHYs", struct.pack(">IIB", *[round(options.dpi / _INCH)] * 2, _METRES)))
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, depth, color_type, 0, 0, 0))
    data = _data_chunks(words, _PIXEL_BYTES[color_type], options.bands or Bands())
    return b"".join([SIGNATURE, header, *notes, *data, chunk(b"IEND")])


def deflated_rows(words: NDArray[np.uint32], pixel_bytes: int) -> bytes:
    """The zlib stream of a PNG, which PDF takes too. A pixel is the lowest bytes of a word."""
    return b"".join(memoryview(data)[8:-4] for data in _data_chunks(words, pixel_bytes, Bands()))


def chunk(kind: bytes, *parts: bytes | memoryview) -> bytes:
    body = b"".join([kind, *parts])
    return b"".join([(len(body) - len(kind)).to_bytes(4), body, isal_zlib.crc32(body).to_bytes(4)])


def _data_chunks(words: NDArray[Any], pixel_bytes: int, known: Bands) -> list[bytes]:
    """H×W words, or H×W×C samples of 16 bits."""

    def band_of(rows: slice) -> _Band:
        above = min(rows.start, 1)
        return known.encoded(_band, words, rows.start - above, rows.stop, above, pixel_bytes)

    share = words.size / _BAND_PIXELS
    count = 4 * round(share / 4) or round(2 * share)  # In fours, which cores can share evenly.
    parts = in_parallel(band_of, bands(len(words), count))
    ending = chunk(b"IDAT", _LAST_BLOCK, _joined_adler(parts).to_bytes(4))
    return [chunk(b"IDAT", _ZLIB_HEADER), *(part.chunk for part in parts), ending]


def _band(words: NDArray[Any], above: int, pixel_bytes: int) -> _Band:
    """Of all but the first `above` rows, which only the filter reads."""
    from compositor.encode.deflate import deflated  # Those who want only `chunk` need no kernels.

    height, width = len(words) - above, words.shape[1]
    lines = np.empty((height, 1 + width * pixel_bytes * (words.ndim - 1)), np.uint8)
    lines[:, 0] = _PAETH_FILTER
    if words.ndim == 2:
        lines[:, 1:] = _filtered(words, above, pixel_bytes)
    else:  # A byte is predicted from the same byte of other pixels, so the high and the low ones go apart.
        for at, bytes_ in enumerate((words >> 8, words), 1):
            pixels = np.empty((*words.shape[:2], 4), np.uint8)
            pixels[..., :pixel_bytes] = bytes_
            lines[:, at::2] = _filtered(pixels.view(np.uint32)[..., 0], above, pixel_bytes)
    return _Band(chunk(b"IDAT", *deflated(lines.ravel())), isal_zlib.adler32(lines.data), lines.size)


def _filtered(words: NDArray[np.uint32], above: int, pixel_bytes: int) -> NDArray[np.uint8]:
    from compositor.devices.cpu.filters import as_texels, run_filter
    from compositor.devices.declarations import WGSL
    from compositor.devices.protocol import Texels

    height, width = words.shape
    row_bytes = width * pixel_bytes
    filtered = Texels.empty((0, above, WGSL.TILE * ceil(row_bytes / 4 / WGSL.TILE), height))
    pixels = as_texels(words if width > 1 else words.repeat(2, 1))  # The kernel reads them in pairs.
    run_filter("paeth", filtered.rect, filtered, pixels, params=(pixel_bytes,))
    return np.asarray(filtered.words[0].view(np.uint8)[:, :row_bytes])


def _joined_adler(parts: list[_Band]) -> int:
    """The Adler-32 of all the bands, from that of each."""
    low, high = 1, 0
    for part in parts:
        high = (high + (part.adler >> 16) + part.filtered_bytes * (low - 1)) % _ADLER_MODULUS
        low = (low + (part.adler & 0xFFFF) - 1) % _ADLER_MODULUS
    return high << 16 | low
