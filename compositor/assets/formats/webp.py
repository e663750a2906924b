"""WebP. Its chunks are read here, and libwebp decodes each frame."""

import struct
from collections.abc import Iterator
from functools import partial
from typing import Any

import imagecodecs
from numpy.typing import NDArray

from compositor.assets.animation import Cel, composed
from compositor.assets.formats.exif import orientation_in
from compositor.assets.formats.reader import Reader, limited
from compositor.settings import Settings
from compositor.util.pixels import Pixels
from compositor.util.riff import HAS_ALPHA, chunk, chunks, extended_header, riff

_FRAME_HEADER = 16
_CLEARS, _REPLACES = 1, 2
_TRAILERS = (b"EXIF", b"XMP ")  # These come after the last frame.


class WebP(Reader):
    name, media_type = "WebP", "image/webp"

    def __init__(self, data: bytes, settings: Settings) -> None:
        end = 8 + int.from_bytes(data[4:8], "little")
        self._content, self._is_whole = memoryview(data)[12:end], len(data) >= end
        self._first = first = dict(reversed([*limited(chunks(self._content))]))
        self.size = _size_at(first[b"VP8X"], 4) if b"ANMF" in first else _coded_size(first)
        self.profile = bytes(first.get(b"ICCP", b"")) or None
        self.orientation = orientation_in(bytes(first.get(b"EXIF", b"")), bytes(first.get(b"XMP ", b"")))

    def samples(self) -> NDArray[Any]:
        if b"ANMF" in self._first:
            return next(composed(self._read(), self.size))
        return _decode(self._first, self.size)

    def cels(self) -> tuple[list[Cel], int]:
        if b"ANMF" not in self._first:
            return [], 0
        cut = self._content[sum(8 + len(body) + len(body) % 2 for _, body in chunks(self._content)) :]
        if not self._is_whole and cut[:4] not in _TRAILERS and self._first.keys().isdisjoint(_TRAILERS):
            raise EOFError("its last frames are missing")
        return list(self._read()), int.from_bytes(self._first[b"ANIM"][4:6], "little")

    def _read(self) -> Iterator[Cel]:
        for frame in (body for kind, body in chunks(self._content) if kind == b"ANMF"):
            left, top, milliseconds = (int.from_bytes(frame[at : at + 3], "little") for at in (0, 3, 12))
            size, flags = _size_at(frame, 6), frame[15]
            if 2 * left + size[0] > self.size[0] or 2 * top + size[1] > self.size[1]:
                raise ValueError("a frame lies outside the canvas")
            yield Cel(
                2 * left,
                2 * top,
                size,
                partial(_decode, dict(chunks(frame[_FRAME_HEADER:])), size),
                milliseconds / 1000,
                "replace" if flags & _REPLACES else "over",
                "clear" if flags & _CLEARS else "keep",
            )


def _size_at(body: memoryview, at: int) -> tuple[int, int]:
    both = int.from_bytes(body[at : at + 6], "little")
    return 1 + (both & 0xFFFFFF), 1 + (both >> 24)


def _coded_size(parts: dict[bytes, memoryview]) -> tuple[int, int]:
    if b"VP8L" in parts:
        (bits,) = struct.unpack_from("<I", parts[b"VP8L"], 1)
        return 1 + (bits & 0x3FFF), 1 + (bits >> 14 & 0x3FFF)
    if b"VP8 " not in parts:
        raise EOFError("it stops before the end of its pixels")
    width, height = struct.unpack_from("<HH", parts[b"VP8 "], 6)
    return width & 0x3FFF, height & 0x3FFF


def _decode(parts: dict[bytes, memoryview], size: tuple[int, int]) -> Pixels:
    if _coded_size(parts) != size:
        raise ValueError("a frame is not of the size that it states")
    coded = [chunk(kind, parts[kind]) for kind in (b"ALPH", b"VP8 ", b"VP8L") if kind in parts]
    pixels: Pixels = imagecodecs.webp_decode(riff(extended_header(HAS_ALPHA, size), *coded), hasalpha=True)
    return pixels
