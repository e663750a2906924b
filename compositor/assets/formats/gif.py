"""GIF. Its blocks are read here, and giflib unpacks each frame's indices."""

import re
import struct
from collections.abc import Iterator
from functools import partial
from typing import Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray

from compositor.assets.animation import Cel, Disposal, composed
from compositor.assets.formats.reader import Reader, check_parts, check_pixels, limited
from compositor.settings import Settings
from compositor.util.pixels import Pixels

_EXTENSION, _IMAGE, _END = b"!,;"
_CONTROL, _APPLICATION = 0xF9, 0xFF
_HAS_PALETTE, _INTERLACED = 0x80, 0x40
_AFTERWARDS: dict[int, Disposal] = {2: "clear", 3: "restore", 4: "restore"}
_LOOPS = (b"\x0bNETSCAPE2.0\x03\x01", b"\x0bANIMEXTS1.0\x03\x01")
# Nearly all blocks are full, and this skips them quickly.
_FULL_BLOCKS = re.compile(rb"(?:\xff.{255}|\xfe.{254})++", re.DOTALL)
_BLOCK_START = re.compile(rb"[!,;]")
_PROFILE = b"\x0bICCRGBG1012"


class Gif(Reader):
    name, media_type = "GIF", "image/gif"

    def __init__(self, data: bytes, settings: Settings) -> None:
        self._data, self._settings, self._plays = data, settings, 1
        width, height = struct.unpack_from("<HH", data, 6)
        if (first := next(self._read(), None)) is None:
            raise EOFError("it has no frame")
        self._first = first
        self.size = max(width, first.left + first.size[0]), max(height, first.top + first.size[1])

    def samples(self) -> NDArray[Any]:
        return next(composed([self._first], self.size))

    def cels(self) -> tuple[list[Cel], int]:
        return list(limited(self._read())), self._plays

    def _read(self) -> Iterator[Cel]:
        data, control, extensions = self._data, bytes(4), 0
        shared, at = _palette_at(data, 13, data[10])
        while at < len(data) and data[at] != _END:
            if data[at] == _IMAGE:
                left, top, width, height, flags = struct.unpack_from("<4HB", data, at + 1)
                check_pixels((width, height), self._settings)
                own, start = _palette_at(data, at + 10, flags)
                at = _end_of_blocks(data, start + 1)
                if at > len(data) + 1:
                    raise EOFError("it stops within a frame")
                packed, delay, key = struct.unpack("<BHB", control)
                codes, clear = memoryview(data)[start : at - 1], key if packed & 1 else None
                decode = partial(_decode, codes, (width, height), flags & _INTERLACED, own or shared, clear)
                afterwards = _AFTERWARDS.get(packed >> 2 & 7, "keep")
                yield Cel(left, top, (width, height), decode, delay / 100, "stencil", afterwards)
                control = bytes(4)
            elif data[at] == _EXTENSION:
                start, at = at + 2, _end_of_blocks(data, at + 2)
                extensions += 1
                check_parts(extensions // 2)  # A frame may have a comment beside its control.
                if data[start - 1 : start] == bytes([_CONTROL]):
                    control = data[start + 1 : start + 5]
                elif data[start - 1 : start] == bytes([_APPLICATION]):
                    self._note(data[start:at])
            else:
                at = found.start() if (found := _BLOCK_START.search(data, at)) else len(data)

    def _note(self, blocks: bytes) -> None:
        if blocks.startswith(_LOOPS):
            repeats = int.from_bytes(blocks[14:16], "little")
            self._plays = repeats and repeats + 1
        elif blocks.startswith(_PROFILE):
            parts, at = [], len(_PROFILE)
            while at < len(blocks):
                parts.append(blocks[at + 1 : (at := at + 1 + blocks[at])])
            self.profile = b"".join(parts)


def _palette_at(data: bytes, start: int, flags: int) -> tuple[bytes, int]:
    end = start + (6 << (flags & 7) if flags & _HAS_PALETTE else 0)
    return data[start:end], end


def _end_of_blocks(data: bytes, at: int) -> int:
    """Just past the empty block that ends them, even if the file stops before it."""
    if full := _FULL_BLOCKS.match(data, at):
        at = full.end()
    while at < len(data) and (length := data[at]):
        at += length + 1
    return at + 1


def _decode(
    codes: memoryview, size: tuple[int, int], interlace: int, palette: bytes, clear: int | None
) -> Pixels:
    colors = np.full((256, 4), (0, 0, 0, 255), np.uint8)
    colors[: len(palette) // 3, :3] = np.frombuffer(palette, np.uint8).reshape(-1, 3)
    if clear is not None:
        colors[clear] = 0
    header = struct.pack("<6sHHB8xB4xHHB", b"GIF89a", *size, _HAS_PALETTE, _IMAGE, *size, interlace)
    indices = imagecodecs.gif_decode(b"".join([header, codes, b"\0;"]), 0, asrgb=False)
    return colors.view(np.uint32).take(indices)[..., None].view(np.uint8)
