"""What an encoder is told, besides the pixels."""

from typing import NamedTuple

from PIL import Image
from PIL.ExifTags import Base as Tag

from compositor.encode.bands import Bands

_INCHES = 2


class Options(NamedTuple):
    quality: int | None = None
    dpi: float | None = None
    profile: bytes | None = None
    """The ICC profile that the pixels are in. None is sRGB."""
    cmyk: bool = False
    """The four channels are inks."""
    bands: Bands | None = None
    """What is known of these very pixels."""

    @property
    def exif(self) -> bytes:
        """For the formats that have no other place for `dpi`."""
        if self.dpi is None:
            return b""
        tags = Image.Exif()
        tags.update({Tag.XResolution: self.dpi, Tag.YResolution: self.dpi, Tag.ResolutionUnit: _INCHES})
        return tags.tobytes()
