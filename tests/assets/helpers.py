import io
import struct
import zlib

import numpy as np
import OpenEXR
import pillow_heif
import tifffile
from PIL import Image

from compositor.assets.library import Library
from compositor.assets.source import Source
from compositor.settings import Settings

DEFAULTS = Settings()  # It takes longer to make than most of these files take to read.


def saved(image, format, **options):
    file = io.BytesIO()
    if format == "HEIF" and getattr(image, "dtype", None) == np.uint16:
        pillow_heif.from_bytes("RGB;16", image.shape[1::-1], image.tobytes()).save(file, **options)
        return file.getvalue()
    image = Image.fromarray(image) if isinstance(image, np.ndarray) else image
    if format == "HEIF":
        pillow_heif.from_pillow(image).save(file, **options)
    else:
        image.save(file, format, **options)
    return file.getvalue()


def chunk(kind, body=b""):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def png(width, depth, color_type, row, before=b"", after=b"", height=1):
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, depth, color_type, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress(b"\0" + row))
    return b"\x89PNG\r\n\x1a\n" + header + before + pixels + after + chunk(b"IEND")


def exif(orientation):
    tags = Image.Exif()
    tags[274] = orientation
    return tags.tobytes()


def tiff(array, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, array, **options)
    return file.getvalue()


def exr(channels, **header):
    file = io.BytesIO()
    OpenEXR.File(header, {name: np.ascontiguousarray(plane) for name, plane in channels.items()}).write(file)
    return file.getvalue()


def opened(data, **settings):
    return Library(Settings(**settings) if settings else DEFAULTS), Source.of(data)


def picture(data, size=None, **settings):
    library, source = opened(data, **settings)
    return library.pixels(source, size or library.describe(source)[:2])


def samples(data):
    return Library(DEFAULTS).samples(Source.of(data))


def difference(actual, expected):
    return np.abs(np.asarray(actual, float) - expected).max()


def noise(*shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)
