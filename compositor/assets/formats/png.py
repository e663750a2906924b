"""PNG by libpng, which keeps all 16 bits and turns any tRNS into alpha, with Pillow for the metadata."""

import logging
import struct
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
_METADATA = (b"IHDR", b"iCCP", b"eXIf")
_TEXT = (b"tEXt", b"zTXt", b"iTXt")
_TEXT_WITH_ORIENTATION = (b"XML:com.adobe.xmp\0", b"Raw profile type exif\0")
_NO_PIXELS = b"\0\0\0\0IDAT"


class Png(PillowReader):
    name, media_type, plugin = "PNG", "image/png", "PIL.PngImagePlugin.PngImageFile"

    def __init__(self, data: bytes, settings: Settings) -> None:
        self.data = data
        # Orientation is often written after the pixels, where Pillow finds it only by decoding them.
        metadata = [
            chunk
            for kind, chunk in _chunks(data)
            if kind in _METADATA or (kind in _TEXT and bytes(chunk[8:32]).startswith(_TEXT_WITH_ORIENTATION))
        ]
        super().__init__(b"".join([data[:_SIGNATURE_BYTES], *metadata, _NO_PIXELS]), settings)

    def samples(self) -> NDArray[Any]:
        return np.atleast_3d(imagecodecs.png_decode(self.data))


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
