"""PNG by libpng, which keeps all 16 bits and turns any tRNS into alpha."""

import io
import logging
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import imagecodecs
import numpy as np
from isal import igzip_lib, isal_zlib
from numpy.typing import NDArray
from PIL.PngImagePlugin import PngImageFile

from compositor.assets.animation import Cel, composed
from compositor.assets.color import Profile, to_srgb
from compositor.assets.color.spaces import PRIMARIES, TRANSFERS, ColorSpace, numbered, space_of
from compositor.assets.color.transfer import power
from compositor.assets.formats.exif import orientation_of
from compositor.assets.formats.reader import Reader, limited
from compositor.encode.png import SIGNATURE, chunk
from compositor.settings import Settings
from compositor.util.pixels import Pixels
from compositor.util.srgb import decode_srgb

# libpng remarks on sound files, such as every interlaced one. Only a host that set up logging hears it.
logging.getLogger("imagecodecs").addHandler(logging.NullHandler())

_MAX_PROFILE_BYTES = 1 << 23
_TEXT = (b"tEXt", b"zTXt", b"iTXt")
_TEXT_WITH_ORIENTATION = (b"XML:com.adobe.xmp\0", b"Raw profile type exif\0")
_NO_PIXELS = b"\0\0\0\0IDAT"
_FIXED_POINT = 100_000
_CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}
_LONGEST_BLOCK, _LAST_BLOCK = 0xFFFF, b"\1\0\0\xff\xff"


class _Chunk(NamedTuple):
    kind: bytes
    body: memoryview
    whole: memoryview
    """From its length to its checksum."""

    @property
    def is_cut(self) -> bool:
        return len(self.whole) < int.from_bytes(self.whole[:4]) + 12


class Png(Reader):
    name, media_type = "PNG", "image/png"

    def __init__(self, data: bytes, settings: Settings) -> None:
        self._chunks = list(limited(_chunks(data)))
        self._first = {part.kind: part.body for part in reversed(self._chunks) if not part.is_cut}
        if b"IHDR" not in self._first:
            raise EOFError("it has no header")
        self.size = struct.unpack_from(">II", self._first[b"IHDR"])
        _check_sum(self._chunks[0])
        # Orientation is often written after the pixels, where Pillow finds it only by decoding them.
        if notes := [part.whole for part in self._chunks if _may_hold_orientation(part)]:
            with suppress(SyntaxError, ValueError):  # Broken metadata is no reason to refuse a picture.
                header = b"".join([SIGNATURE, self._chunks[0].whole, *notes, _NO_PIXELS])
                self.orientation = orientation_of(PngImageFile(io.BytesIO(header)))
        self.profile = _profile_in(self._first)
        self.is_deep = self._first[b"IHDR"][8] > 8 and b"acTL" not in self._first

    def samples(self) -> NDArray[Any]:
        kinds = [part.kind for part in self._chunks]
        if b"acTL" in kinds and b"fcTL" in kinds and kinds.index(b"fcTL") > kinds.index(b"IDAT"):
            # Its plain image is not a frame, but a stand-in for programs that cannot play it.
            return next(composed(self._cels(), self.size))
        return self._decode([part for part in self._chunks if part.kind == b"IDAT"], self.size)

    def cels(self) -> tuple[list[Cel], int]:
        if b"acTL" not in self._first:
            return [], 0
        (count, plays), cels = struct.unpack(">II", self._first[b"acTL"]), self._cels()
        if len(cels) < count or any(part.is_cut for part in self._chunks if part.kind == b"fdAT"):
            raise EOFError("its last frames are missing")
        return cels, plays

    def _cels(self) -> list[Cel]:
        frames: list[tuple[memoryview, list[_Chunk]]] = []
        for part in self._chunks:
            if part.kind == b"fcTL" and not part.is_cut:
                frames.append((part.body, []))
            elif part.kind in (b"IDAT", b"fdAT") and frames:
                frames[-1][1].append(part)
        return [self._cel(control, stream) for control, stream in frames if stream]

    def _cel(self, control: memoryview, stream: list[_Chunk]) -> Cel:
        width, height, left, top, delay, per_second, afterwards, blends = struct.unpack(">4x4I2H2B", control)
        if left + width > self.size[0] or top + height > self.size[1]:
            raise ValueError("a frame lies outside the canvas")
        return Cel(
            left,
            top,
            (width, height),
            partial(self._pixels, stream, (width, height)),
            delay / (per_second or 100),
            "over" if blends else "replace",
            "restore" if afterwards == 2 else "clear" if afterwards else "keep",
        )

    def _pixels(self, stream: list[_Chunk], size: tuple[int, int]) -> Pixels:
        return to_srgb(self._decode(stream, size), None)

    def _decode(self, stream: list[_Chunk], size: tuple[int, int]) -> NDArray[Any]:
        """libpng gets a file of their own, with the rows unpacked: ISA-L does that three times as fast as it would."""
        fields = self._first[b"IHDR"][8:]
        header = chunk(b"IHDR", struct.pack(">II", *size), fields)
        palette = [chunk(kind, self._first[kind]) for kind in (b"PLTE", b"tRNS") if kind in self._first]
        # Interlacing gives a row up to four more bytes, each with a filter's.
        most = (size[0] * _CHANNELS[fields[1]] * fields[0] // 8 + 8) * size[1]
        file = b"".join([SIGNATURE, header, *palette, *_stored(_inflated(stream, most)), chunk(b"IEND")])
        return np.atleast_3d(imagecodecs.png_decode(file))


def _check_sum(part: _Chunk) -> None:
    if not part.is_cut and isal_zlib.crc32(part.whole[4:-4]) != int.from_bytes(part.whole[-4:]):
        raise ValueError("a part of it does not match its checksum")


def _inflated(stream: list[_Chunk], most: int) -> memoryview:
    """As much as there is. A file that is cut short may have lost only checksums."""
    for part in stream:
        _check_sum(part)
    packed = b"".join(part.body if part.kind == b"IDAT" else part.body[4:] for part in stream)
    return memoryview(igzip_lib.IgzipDecompressor().decompress(memoryview(packed)[2:], most))


def _stored(rows: memoryview) -> Iterator[bytes | memoryview]:
    """Chunks that hold them as a zlib stream with no compression, in parts."""
    yield chunk(b"IDAT", b"\x78\1")
    for start in range(0, len(rows), _LONGEST_BLOCK):
        block = rows[start : start + _LONGEST_BLOCK]
        opening = b"IDAT" + struct.pack("<BHH", 0, len(block), len(block) ^ 0xFFFF)
        checksum = isal_zlib.crc32(block, isal_zlib.crc32(opening))
        yield from ((len(block) + 5).to_bytes(4), opening, block, checksum.to_bytes(4))
    yield chunk(b"IDAT", _LAST_BLOCK, isal_zlib.adler32(rows).to_bytes(4))


def _chunks(data: bytes) -> Iterator[_Chunk]:
    """The last may be cut short."""
    view, start, kind = memoryview(data), len(SIGNATURE), b""
    while start + 8 <= len(data) and kind != b"IEND":
        length, kind = struct.unpack_from(">I4s", data, start)
        yield _Chunk(kind, view[start + 8 : start + 8 + length], view[start : start + length + 12])
        start += length + 12


def _may_hold_orientation(part: _Chunk) -> bool:
    is_note = part.kind in _TEXT and bytes(part.body[:24]).startswith(_TEXT_WITH_ORIENTATION)
    return (is_note or part.kind == b"eXIf") and not part.is_cut


def _profile_in(chunks: dict[bytes, memoryview]) -> Profile:
    """In the standard's order: cICP, iCCP, sRGB, and then cHRM with gAMA. A broken one is passed over."""
    if len(numbers := chunks.get(b"cICP", b"")) == 4 and numbers[0] in PRIMARIES and numbers[1] in TRANSFERS:
        peak = int.from_bytes(chunks.get(b"cLLI", b"")[:4]) or int.from_bytes(chunks.get(b"mDCV", b"")[16:20])
        space = numbered(numbers[0], numbers[1], peak / 10_000)
        return space if numbers[3] else _of_narrow_range(space, max(chunks[b"IHDR"][8], 8))
    if profile := _unpacked(chunks.get(b"iCCP", b"")):
        return profile
    if b"sRGB" in chunks:
        return None
    gamma = _FIXED_POINT / (int.from_bytes(chunks.get(b"gAMA", b"")[:4]) or -1)
    has_gamma = 0.05 < gamma < 20
    if len(points := chunks.get(b"cHRM", b"")) == 32:
        white_x, white_y, *primaries = (value / _FIXED_POINT for value in struct.unpack(">8I", points))
        return space_of(power(gamma) if has_gamma else decode_srgb, (*primaries, white_x, white_y))
    # A gamma of about 2.2 alone is how sRGB was written before it had a chunk.
    return ColorSpace(power(gamma)) if has_gamma and abs(gamma / 2.2 - 1) > 0.05 else None


def _of_narrow_range(space: ColorSpace, bits: int) -> ColorSpace:
    to_levels = (2**bits - 1) / 2 ** (bits - 8)
    return space._replace(decode=lambda values: space.decode((values * to_levels - 16) / 219))


def _unpacked(body: bytes | memoryview) -> bytes | None:
    """Pillow would refuse the whole file over a profile that is broken, or larger than a megabyte."""
    try:
        return zlib.decompressobj().decompress(bytes(body).partition(b"\0\0")[2], _MAX_PROFILE_BYTES)
    except zlib.error:
        return None
