"""What an encoder is told, besides the pixels."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.ExifTags import Base as Tag

from compositor.encode.bands import Bands
from compositor.util.pixels import Pixels

_INCHES = 2


class Extras(NamedTuple):
    """What a picture's scene tells, and its pixels do not."""

    bits: int | None = None
    """Of the file, if not of the pixels."""
    black: Pixels | None = None
    """H×W: how much of each pixel is to be printed in black ink alone."""
    distances: NDArray[np.float32] | None = None


class Options(NamedTuple):
    quality: int | None = None
    dpi: float | None = None
    profile: bytes | None = None
    """The ICC profile that the pixels are in. None is sRGB."""
    cmyk: bool = False
    """The four channels are inks."""
    bands: Bands | None = None
    """What is known of these very pixels."""
    bits: int = 8
    distances: NDArray[np.float32] | None = None

    @property
    def exif(self) -> bytes:
        """For the formats that have no other place for `dpi`."""
        if self.dpi is None:
            return b""
        tags = Image.Exif()
        tags.update({Tag.XResolution: self.dpi, Tag.YResolution: self.dpi, Tag.ResolutionUnit: _INCHES})
        return tags.tobytes()
