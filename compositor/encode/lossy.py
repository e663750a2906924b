"""JPEG, WebP and AVIF, each set for speed."""

import io
from importlib import import_module

import numpy as np
from PIL import Image

from compositor.util.pixels import Pixels, as_image, is_opaque


def encode_jpeg(pixels: Pixels, quality: int | None) -> bytes:
    import simplejpeg

    quality = quality or 85
    # Halved chroma smears coloured text, which is not what someone who asks for high quality wants.
    chroma = "444" if quality > 90 else "420"
    flat = pixels if is_opaque(pixels) else _on_white(pixels)
    data: bytes = simplejpeg.encode_jpeg(flat, quality, "RGBX", chroma)
    return data


def encode_webp(pixels: Pixels, quality: int | None) -> bytes:
    if quality == 100:
        return _save(pixels, "WebP", lossless=True, exact=True, quality=0, method=1)
    return _save(pixels, "WebP", quality=quality or 80, method=1)


def encode_avif(pixels: Pixels, quality: int | None) -> bytes:
    return _save(pixels, "Avif", quality=quality or 70, speed=9)


def _on_white(pixels: Pixels) -> Pixels:
    image = as_image(pixels)
    flat = Image.new("RGBA", image.size, "white")
    flat.paste(image, mask=image)
    return np.asarray(flat)


def _save(pixels: Pixels, plugin: str, **options: int) -> bytes:
    import_module(f"PIL.{plugin}ImagePlugin")  # Or else Pillow imports all of its plugins.
    file = io.BytesIO()
    as_image(pixels, "RGBX" if is_opaque(pixels) else "RGBA").save(file, plugin, **options)
    return file.getvalue()
