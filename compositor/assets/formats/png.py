"""PNG by libpng, which keeps all 16 bits and turns any tRNS into alpha, with Pillow for the metadata."""

import logging
import struct
import zlib
from collections.abc import Iterator
from typing import Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray

from compositor.assets.formats.pillow import PillowReader
from compositor.settings import Settings

# libpng remarks on sound files, such as every interlaced one. Only a host that set up logging hears it.
logging.getLogger("imagecodecs").addHandler(logging.NullHandler())

_SIGNATURE_BYTES = 8
_MAX_PROFILE_BYTES = 1 << 23
_TEXT = (b"tEXt", b"zTXt", b"iTXt")
_TEXT_WITH_ORIENTATION = (b"XML:com.adobe.xmp\0", b"Raw profile type exif\0")
_NO_PIXELS = b"\0\0\0\0IDAT"


class Png(PillowReader):
    name, media_type, plugin = "PNG", "image/png", "PIL.PngImagePlugin.PngImageFile"

    def __init__(self, data: bytes, settings: Settings) -> None:
        self.data = data
        # Orientation is often written after the pixels, where Pillow finds it only by decoding them.
        header, notes, profile = [data[:_SIGNATURE_BYTES]], [], None
        for kind, chunk in _chunks(data):
            if kind == b"IHDR":
                header.append(bytes(chunk))
            elif kind == b"iCCP":
                profile = chunk
            elif kind == b"eXIf" or (kind in _TEXT and bytes(chunk[8:32]).startswith(_TEXT_WITH_ORIENTATION)):
                notes.append(chunk)
        try:
            super().__init__(b"".join([*header, *notes, _NO_PIXELS]), settings)
        except (SyntaxError, ValueError):  # Broken metadata is no reason to refuse a picture.
            super().__init__(b"".join([*header, _NO_PIXELS]), settings)
        self.profile = None if profile is None else _profile_in(profile)

    def samples(self) -> NDArray[Any]:
        return np.atleast_3d(imagecodecs.png_decode(self.data))


def _profile_in(chunk: memoryview) -> bytes | None:
    """Pillow would refuse the whole file over a profile that is broken, or larger than a megabyte."""
    _, _, packed = bytes(chunk[8:-4]).partition(b"\0\0")
    try:
        return zlib.decompressobj().decompress(packed, _MAX_PROFILE_BYTES)
    except zlib.error:
        return None


def _chunks(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    """Each chunk's kind, and the whole of it from its length to its checksum."""
    view, start = memoryview(data), _SIGNATURE_BYTES
    while start + 12 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, start)
        if kind == b"IEND":
            return
        yield kind, view[start : start + length + 12]
        start += length + 12
    raise EOFError("it stops before its end mark")
