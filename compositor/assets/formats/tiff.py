"""TIFF by Pillow, and the cases that it leaves to its caller."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL.ExifTags import Base as Tag
from PIL.TiffImagePlugin import TiffImageFile

from compositor.assets.formats.pillow import PillowReader
from compositor.assets.orientation import turned_size
from compositor.errors import UnsupportedFile
from compositor.settings import Settings
from compositor.util.pixels import Pixels

_WHITE_IS_ZERO, _YCBCR = 0, 6
_IS_PREVIEW = 1
_IN_PLANES = 2
_PREMULTIPLIED = 1


class Tiff(PillowReader):
    name, media_type, plugin = "TIFF", "image/tiff", "PIL.TiffImagePlugin.TiffImageFile"
    image: TiffImageFile

    def __init__(self, data: bytes, settings: Settings) -> None:
        try:
            super().__init__(data, settings)
        except SyntaxError as error:
            if "unknown pixel mode" in str(error):
                raise UnsupportedFile("this TIFF's channels cannot be read; save it as RGB or PNG") from None
            raise
        tags = self.image.tag_v2
        if tags.get(Tag.NewSubfileType, 0) & _IS_PREVIEW:
            raise UnsupportedFile(
                "the file starts with a preview, as camera raw files do; export the picture"
            )
        self.size = tags[Tag.ImageWidth], tags[Tag.ImageLength]
        self._misread = data if _is_misread(self.image) else None
        if self._misread is None:  # Pillow turns the pixels as it loads them.
            self.size, self.orientation = turned_size(self.size, self.orientation), 1

    def picture(self, size: tuple[int, int]) -> Pixels:
        self._mend()
        return super().picture(size)

    def samples(self) -> NDArray[Any]:
        self._mend()
        samples, tags = super().samples(), self.image.tag_v2
        if samples.dtype == np.uint16:
            if tags[Tag.BitsPerSample] == (12,):
                samples = samples << 4 | samples >> 8
            if tags.get(Tag.PhotometricInterpretation) == _WHITE_IS_ZERO:
                samples = ~samples
        return samples

    def _mend(self) -> None:
        """Has libtiff write the samples out again, interleaved and in this machine's byte order."""
        if self._misread is None:
            return
        from imagecodecs import tiff_decode, tiff_encode

        tags, bands, alpha = self.image.tag_v2, self.image.getbands(), None
        samples = tiff_decode(self._misread)
        if len(bands) > 1:
            samples = np.dstack(tuple(samples[: len(bands)]))
        if "A" in bands:
            alpha = "assocalpha" if tags.get(Tag.ExtraSamples, ())[:1] == (_PREMULTIPLIED,) else "unassalpha"
        plain = tiff_encode(
            samples, photometric=tags[Tag.PhotometricInterpretation], planarconfig="contig", extrasample=alpha
        )
        self.image, self._misread = TiffImageFile(io.BytesIO(plain)), None


def _is_misread(image: TiffImageFile) -> bool:
    """Pillow scrambles some files with a plane for each channel, and swaps some numbers' bytes twice."""
    tags = image.tag_v2
    if image.mode in ("I", "F"):
        return tags.prefix == b"MM" and image.use_load_libtiff
    if tags.get(Tag.PlanarConfiguration) != _IN_PLANES:
        return False
    raw = not image.use_load_libtiff
    if raw and image.mode == "CMYK" and 16 in tags[Tag.BitsPerSample]:  # Nor can `tiff_decode` give its inks.
        raise UnsupportedFile("this TIFF's channels cannot be read; save it with them interleaved")
    ycbcr = tags.get(Tag.PhotometricInterpretation) == _YCBCR
    return image.mode == "LA" or (raw and image.mode in ("RGB", "RGBA") and not ycbcr)
