"""WebP, set for speed."""

import io

from PIL import WebPImagePlugin

from compositor.encode.options import Options
from compositor.encode.profiles import srgb_profile
from compositor.util.pixels import Pixels, as_image, is_opaque


def encode_webp(pixels: Pixels, options: Options) -> bytes:
    return _saved(pixels, options.quality, icc_profile=options.profile or srgb_profile(), exif=options.exif)


def _saved(pixels: Pixels, quality: int | None, **tags: bytes) -> bytes:
    effort = {"lossless": True, "exact": True, "quality": 0} if quality == 100 else {"quality": quality or 80}
    file = io.BytesIO()
    image = as_image(pixels, "RGBX" if is_opaque(pixels) else "RGBA")
    image.save(file, WebPImagePlugin.WebPImageFile.format, method=1, **effort, **tags)
    return file.getvalue()
