"""JPEG, straight into RGBA by libjpeg-turbo, with Pillow for the header."""

import io
from typing import Any

import numpy as np
import simplejpeg
from numpy.typing import NDArray
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from compositor.assets.color import Colors, cmyk_to_srgb
from compositor.assets.formats import open_image
from compositor.assets.formats.exif import camera_space
from compositor.assets.formats.jpeg.depth import find_depth
from compositor.assets.formats.jpeg.segments import FRAMES, check_scans, padded, segments
from compositor.assets.formats.pillow import PillowReader, samples_of
from compositor.errors import UnsupportedFile
from compositor.settings import Settings

_SEQUENTIAL_OR_PROGRESSIVE = (0xC0, 0xC1, 0xC2, 0xC9, 0xCA)


class Jpeg(PillowReader):
    name, media_type, plugin = "JPEG", "image/jpeg", JpegImageFile
    is_opaque = True

    def __init__(self, data: bytes, settings: Settings) -> None:
        self._data, self._settings = data, settings
        frame = next((segment for segment in segments(data) if segment.marker in FRAMES), None)
        if frame is None or not frame.body:
            raise EOFError("it stops before its pixels")
        if frame.body[0] != 8 or frame.marker not in _SEQUENTIAL_OR_PROGRESSIVE:
            kind = f"{frame.body[0]}-bit" if frame.body[0] != 8 else "lossless or hierarchical"
            raise UnsupportedFile(f"this is a {kind} JPEG; save it as a plain JPEG or as PNG")
        super().__init__(data, settings)
        if not self.profile and "exif" in self.image.info:
            self.profile = camera_space(self.image)

    def samples(self) -> NDArray[Any]:
        samples = self._decoded(self.size, "RGB")
        if self.image.mode == "CMYK":
            return samples_of(Image.fromarray(samples, "CMYK"))
        return samples

    def colors(self, size: tuple[int, int]) -> Colors:
        """Also at a half, a quarter or an eighth of the size, rounded up, for less work."""
        samples = self._decoded(size, "RGBA")
        if self.image.mode == "CMYK":
            return Colors(cmyk_to_srgb(samples, self.image.info.get("icc_profile")))
        return Colors(samples, self.profile)

    def has_depth(self) -> bool:
        return find_depth(self._data) is not None

    def depth(self) -> NDArray[Any]:
        found = find_depth(self._data)
        assert found
        values = open_image(found.read(), self._settings).samples()[..., :1]
        return ~values if found.white_is_near else values

    def _decoded(self, size: tuple[int, int], channels: str) -> NDArray[Any]:
        space = {"L": "GRAY", "RGB": channels, "CMYK": "CMYK"}[self.image.mode]
        try:
            samples = np.asarray(
                simplejpeg.decode_jpeg(self._data, space, min_width=size[0], min_height=size[1])
            )
        except ValueError:
            return _if_whole(self._data, size)
        return ~samples if space == "CMYK" else samples


def _if_whole(data: bytes, size: tuple[int, int]) -> NDArray[Any]:
    """For a file that is irregular in any way, as many sound ones are: stray bytes, odd sampling, no end mark.

    Told to press on, libjpeg paints what is lost grey and says nothing. So the file is decoded twice, with different
    bytes after each run of its data. If those show in the picture, the decoder ran out of the file's own.
    """
    parts = list(segments(data))
    check_scans(parts)
    first, second = (JpegImageFile(io.BytesIO(padded(parts, filler * 8))) for filler in (b"\0", b"\xb6"))
    for image in first, second:
        if size != image.size:  # Pillow wants it rounded down.
            image.draft(None, (size[0] - 1, size[1] - 1))
    if not np.array_equal(samples := np.asarray(first), np.asarray(second)):
        raise EOFError("some of its pixels are missing")
    return np.atleast_3d(samples)
