"""PNG at the speed of ISA-L.

Rows are filtered in NumPy and deflated in bands, in parallel. Each band but the last ends in a sync
flush, on a byte boundary, so the bands laid end to end are one deflate stream. Recent bands are kept,
so after a small edit only the rows that changed are compressed again.
"""

import secrets
import struct
import threading
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache
from isal import isal_zlib
from numpy.typing import NDArray
from xxhash import xxh3_128_digest

from compositor.encode.options import Options
from compositor.util.bands import bands, in_parallel
from compositor.util.pixels import Pixels, as_image, is_opaque

SIGNATURE = b"\x89PNG\r\n\x1a\n"
_GREY, _RGB, _RGBA = 0, 2, 6
_UP_FILTER = 2
_PERCEPTUAL = b"\0"
_INCH, _METRES = 0.0254, 1
_PLAIN = Options()
_ZLIB_HEADER = b"\x78\x01"
_ADLER_MODULUS = 65521
_BAND_BYTES = 1 << 19  # Small enough to stay in a core's cache from the filter to the compressor.
_RECENT_BYTES = 16 << 20
_SEED = secrets.randbits(64)  # So that nobody can make two bands with one digest.


class _Band(NamedTuple):
    chunk: bytes
    adler: int
    length: int


_recent: LRUCache[Hashable, _Band] = LRUCache(_RECENT_BYTES, lambda band: len(band.chunk) + 500)
_lock = threading.Lock()


def encode_png(array: NDArray[Any], options: Options = _PLAIN) -> bytes:
    """Contiguous H×W×4 uint8, which loses its alpha channel if opaque, or H×W uint16."""
    height, width = array.shape[:2]
    if array.ndim == 2:
        depth, color_type, notes = 16, _GREY, []
        array = array.astype(">u2").view(np.uint8)
    else:
        depth, color_type = 8, _RGB if is_opaque(array) else _RGBA
        profile = options.profile and chunk(b"iCCP", b"ICC profile\0\0", isal_zlib.compress(options.profile))
        notes = [profile or chunk(b"sRGB", _PERCEPTUAL)]
    if options.dpi:
        notes.append(chunk(b"pHYs", struct.pack(">IIB", *[round(options.dpi / _INCH)] * 2, _METRES)))
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, depth, color_type, 0, 0, 0))
    return b"".join([SIGNATURE, header, *notes, *_data_chunks(array, color_type == _RGB), chunk(b"IEND")])


def deflated_rows(array: Pixels, drop_alpha: bool) -> bytes:
    """The zlib stream of a PNG, which PDF takes too."""
    return b"".join(memoryview(data)[8:-4] for data in _data_chunks(array, drop_alpha))


def _data_chunks(array: Pixels, drop_alpha: bool) -> list[bytes]:
    height = len(array)

    def band_of(rows: slice) -> _Band:
        digest = xxh3_128_digest(array[max(rows.start - 1, 0) : rows.stop].data, _SEED)
        key = digest, array.shape, drop_alpha, rows.start
        with _lock:
            band = _recent.get(key)
        if band is None:
            band = compress(rows)
            with _lock:
                _recent[key] = band
        return band

    def compress(rows: slice) -> _Band:
        lines = _filtered(array, rows, drop_alpha).data
        deflater = isal_zlib.compressobj(1, wbits=-15)
        ending = isal_zlib.Z_FINISH if rows.stop == height else isal_zlib.Z_SYNC_FLUSH
        opening = _ZLIB_HEADER if rows.start == 0 else b""
        data = chunk(b"IDAT", opening, deflater.compress(lines), deflater.flush(ending))
        return _Band(data, isal_zlib.adler32(lines), lines.nbytes)

    parts = in_parallel(band_of, bands(height, array.nbytes // _BAND_BYTES))
    return [*(part.chunk for part in parts), chunk(b"IDAT", struct.pack(">I", _joined_adler(parts)))]


def chunk(kind: bytes, *parts: bytes | memoryview) -> bytes:
    crc = isal_zlib.crc32(kind)
    for part in parts:
        crc = isal_zlib.crc32(part, crc)
    return b"".join([struct.pack(">I", sum(map(len, parts))), kind, *parts, struct.pack(">I", crc)])


def _filtered(array: Pixels, rows: slice, drop_alpha: bool) -> Pixels:
    """Each row less the one above it, after the byte that says so."""
    band = array[max(rows.start - 1, 0) : rows.stop]
    flat = np.frombuffer(as_image(band).tobytes("raw", "RGB"), np.uint8) if drop_alpha else band
    flat = flat.reshape(len(band), -1)
    lines = np.empty((rows.stop - rows.start, 1 + flat.shape[1]), np.uint8)
    lines[:, 0] = _UP_FILTER
    if rows.start == 0:
        lines[0, 1:] = flat[0]
    np.subtract(flat[1:], flat[:-1], out=lines[int(rows.start == 0) :, 1:])
    return lines


def _joined_adler(parts: list[_Band]) -> int:
    """The Adler-32 of all the bands, from that of each."""
    low, high = 1, 0
    for part in parts:
        high = (high + (part.adler >> 16) + part.length * (low - 1)) % _ADLER_MODULUS
        low = (low + (part.adler & 0xFFFF) - 1) % _ADLER_MODULUS
    return high << 16 | low
