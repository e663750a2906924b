"""The formats that Pillow decodes.

Each plugin's class is called directly. `Image.open` would try other plugins, apply Pillow's
process-wide pixel limit in place of ours, and need HEIC registered for the whole process.
"""

import io
import struct
from importlib import import_module
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageFile

from compositor.assets.color import cmyk_to_srgb
from compositor.assets.formats.reader import Reader
from compositor.settings import Settings
from compositor.util.pixels import Pixels


def samples_of(image: Image.Image) -> NDArray[Any]:
    """H×W×C for an image of any mode, at its full depth."""
    if image.mode in ("I", "F") or image.mode.startswith("I;16"):
        grey = np.asarray(image)
        whole = image.mode != "F" and 0 <= grey.min() <= grey.max() <= 65535
        samples = grey.astype(np.uint16 if whole else np.float32)[..., None]
        if whole and (key := image.info.get("transparency")) is not None:
            return np.dstack([samples, (grey != key) * np.uint16(65535)])
        return samples
    mode = "L" if image.mode in ("1", "L", "LA", "La") else "RGB"
    mode += "A" if image.has_transparency_data else ""
    return np.atleast_3d(np.asarray(image if image.mode == mode else image.convert(mode)))


def orientation_of(image: Image.Image) -> int:
    """From EXIF, or else XMP. Broken metadata is no reason to refuse a picture."""
    try:
        # The base class's method, because PNG's decodes the whole image first.
        orientation = Image.Image.getexif(image).get(ExifTags.Base.Orientation, 1)
    except (SyntaxError, ValueError, TypeError, OSError, struct.error):
        return 1
    return int(orientation) if orientation in range(1, 9) else 1


class PillowReader(Reader):
    plugin: ClassVar[str]

    def __init__(self, data: bytes, settings: Settings) -> None:
        module, _, name = self.plugin.rpartition(".")
        self.image: ImageFile.ImageFile = getattr(import_module(module), name)(io.BytesIO(data))
        self.size = self.image.size
        self.profile = self.image.info.get("icc_profile")
        self.orientation = orientation_of(self.image)

    def samples(self) -> NDArray[Any]:
        return samples_of(self.image)

    def picture(self, size: tuple[int, int]) -> Pixels:
        if self.image.mode == "CMYK":
            return cmyk_to_srgb(np.asarray(self.image), self.profile)
        return super().picture(size)


class WebP(PillowReader):
    name, media_type, plugin = "WebP", "image/webp", "PIL.WebPImagePlugin.WebPImageFile"


class Gif(PillowReader):
    name, media_type, plugin = "GIF", "image/gif", "PIL.GifImagePlugin.GifImageFile"


class Bmp(PillowReader):
    name, media_type, plugin = "BMP", "image/bmp", "PIL.BmpImagePlugin.BmpImageFile"
