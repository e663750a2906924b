"""WebP, set for speed."""

import io
import struct
import tempfile
from collections.abc import Iterable, Iterator

import numpy as np
from PIL import WebPImagePlugin

from compositor.encode.options import Options
from compositor.encode.profiles import srgb_profile
from compositor.encode.timeline import Playback, Shot, in_ticks, parts_of
from compositor.errors import LimitExceeded
from compositor.util.bands import CORES
from compositor.util.morphology import Window, window_of
from compositor.util.overlap import overlapped
from compositor.util.pixels import Pixels, as_image, is_opaque
from compositor.util.riff import (
    HAS_ALPHA,
    HAS_PROFILE,
    IS_ANIMATED,
    chunk,
    chunks,
    extended_header,
    three_bytes_each,
)

_SHORTEST, _LONGEST = 11, 0xFFFFFF  # In milliseconds. Browsers slow a shorter frame down to 100.
_BLOCK = 16
_REPLACES = b"\2"


def encode_webp(pixels: Pixels, options: Options) -> bytes:
    return _saved(pixels, options.quality, icc_profile=options.profile or srgb_profile(), exif=options.exif)


def animate_webp(
    shots: Iterable[Shot], size: tuple[int, int], quality: int | None, playback: Playback
) -> Iterator[bytes]:
    """Each frame is a still of the part that has changed. The file begins with its length, so they wait on disk."""

    def frame_of(cel: tuple[Pixels, Window, int]) -> bytes:
        pixels, (rows, columns), milliseconds = cel
        still = memoryview(_saved(np.ascontiguousarray(pixels[rows, columns]), quality))[12:]
        place = (
            columns.start // 2,
            rows.start // 2,
            columns.stop - columns.start - 1,
            rows.stop - rows.start - 1,
        )
        coded = (chunk(kind, body) for kind, body in chunks(still) if kind != b"VP8X")
        return chunk(b"ANMF", three_bytes_each(*place, milliseconds), _REPLACES, *coded)

    with tempfile.SpooledTemporaryFile(1 << 22) as file:
        file.write(
            extended_header(HAS_PROFILE | HAS_ALPHA | IS_ANIMATED, size) + chunk(b"ICCP", srgb_profile())
        )
        file.write(chunk(b"ANIM", struct.pack("<4xH", min(playback.plays, 0xFFFF))))
        for frame in overlapped(frame_of, _cels(shots, size), min(CORES, 4)):
            file.write(frame)
        if (length := file.tell() + 4) >= 2**32 - 8:
            raise LimitExceeded("webp holds at most 4 GiB; use mp4 or webm", field="format")
        yield struct.pack("<4sI4s", b"RIFF", length, b"WEBP")
        yield from parts_of(file)


def _cels(shots: Iterable[Shot], size: tuple[int, int]) -> Iterator[tuple[Pixels, Window, int]]:
    before = None
    for pixels, milliseconds in in_ticks(shots, 1000, _SHORTEST, _LONGEST):
        words, window = pixels.view(np.uint32)[..., 0], np.s_[0 : size[1], 0 : size[0]]
        if before is not None:
            window = window_of(words != before) or np.s_[0:1, 0:1]
        # On the grid of the codec's blocks, what stands still is coded alike in every frame, and does not shimmer.
        rows, columns = (
            slice(span.start // _BLOCK * _BLOCK, min(span.stop + -span.stop % _BLOCK, side))
            for span, side in zip(window, words.shape, strict=True)
        )
        yield pixels, (rows, columns), milliseconds
        before = words


def _saved(pixels: Pixels, quality: int | None, **tags: bytes) -> bytes:
    effort = {"lossless": True, "exact": True, "quality": 0} if quality == 100 else {"quality": quality or 80}
    file = io.BytesIO()
    image = as_image(pixels, "RGBX" if is_opaque(pixels) else "RGBA")
    image.save(file, WebPImagePlugin.WebPImageFile.format, method=1, **effort, **tags)
    return file.getvalue()
