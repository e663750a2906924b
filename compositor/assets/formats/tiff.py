"""TIFF by Pillow, and the cases that it leaves to its caller."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL.ExifTags import Base as Tag
from PIL.TiffImagePlugin import TiffImageFile

from compositor.assets.formats.pillow import PillowReader
from compositor.assets.orientation import turned_size
from compositor.errors import UnsupportedFile
from compositor.settings import Settings

_WHITE_IS_ZERO = 0
_IS_PREVIEW = 1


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
        # Pillow turns the pixels as it loads them.
        self.size = turned_size((tags[Tag.ImageWidth], tags[Tag.ImageLength]), self.orientation)
        self.orientation = 1

    def samples(self) -> NDArray[Any]:
        samples, tags = super().samples(), self.image.tag_v2
        if samples.dtype == np.uint16:
            if tags[Tag.BitsPerSample] == (12,):
                samples = samples << 4 | samples >> 8
            if tags.get(Tag.PhotometricInterpretation) == _WHITE_IS_ZERO:
                samples = ~samples
        return samples
