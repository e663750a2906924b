"""What EXIF and XMP say of orientation and colour. Broken metadata is no reason to refuse a picture."""

import struct

from PIL import Image
from PIL.ExifTags import IFD, Base, Interop

from compositor.assets.color.spaces import ADOBE_RGB, ColorSpace

_BROKEN = SyntaxError, ValueError, TypeError, KeyError, OSError, struct.error
_UNCALIBRATED = 0xFFFF


def orientation_of(image: Image.Image) -> int:
    """From EXIF, or else XMP."""
    try:
        # The base class's method, because PNG's decodes the whole image first.
        orientation = Image.Image.getexif(image).get(Base.Orientation, 1)
    except _BROKEN:
        return 1
    return int(orientation) if orientation in range(1, 9) else 1


def orientation_in(exif: bytes, xmp: bytes) -> int:
    holder = Image.Image()
    holder.info = {key: value for key, value in (("exif", exif), ("xmp", xmp)) if value}
    return orientation_of(holder)


def camera_space(image: Image.Image) -> ColorSpace | None:
    """A camera that is set to Adobe RGB embeds no profile. It marks the file as the DCF standard has it."""
    try:
        exif = Image.Image.getexif(image)
        if exif.get_ifd(IFD.Exif).get(Base.ColorSpace) != _UNCALIBRATED:
            return None
        return ADOBE_RGB if exif.get_ifd(IFD.Interop).get(Interop.InteropIndex) == "R03" else None
    except _BROKEN:
        return None
