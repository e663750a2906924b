"""Recognises a file by its content, and opens it within the limits."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from PIL.Image import DecompressionBombError

from compositor.assets.formats.reader import Reader
from compositor.errors import CompositorError, DamagedFile, LimitExceeded, TooLarge, UnsupportedFile
from compositor.settings import Settings

# How each kind begins, and the module and class that read it. A module is imported at first need.
_KINDS = [
    (rb"\x89PNG", "png", "Png"),
    (rb"\xff\xd8\xff", "jpeg", "Jpeg"),
    (rb"RIFF....WEBP", "pillow", "WebP"),
    (rb"GIF8[79]a", "pillow", "Gif"),
    (rb"II[*+]\0|MM\0[*+]", "tiff", "Tiff"),
    (rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0", "pillow", "Bmp"),
    (rb"....ftyp(?:m[is]f1....(?:....){0,8}?)?avi[fs]", "heif", "Avif"),
    (rb"....ftyp(?:hei[cxms]|hev[cxms]|m[is]f1)", "heif", "Heic"),
    (rb"\x93NUMPY", "npy", "Npy"),
    (rb"(?:\xef\xbb\xbf)?\s*<|\xff\xfe(?:\s\0)*<\0|\xfe\xff(?:\0\s)*\0<", "svg", "Svg"),
    (rb"\x1f\x8b\x08", "svg", "Svg"),
]
READABLE = "PNG, JPEG, WebP, AVIF, HEIC, TIFF, GIF, BMP, SVG or npy"


def open_image(data: bytes, settings: Settings) -> Reader:
    """Reads the header only."""
    found = next((kind for kind in _KINDS if re.match(kind[0], data, re.DOTALL)), None)
    if found is None:
        start = data[:24].decode("ascii", "replace")
        raise UnsupportedFile(
            f"the file is not {READABLE}: it begins {start!r}" if data else "the file is empty"
        )
    _, module, name = found
    kind: type[Reader] = getattr(import_module(f"{__name__}.{module}"), name)
    # An array from this process's memory was never uploaded, and its pixels bound its bytes.
    if len(data) > settings.max_upload_bytes and name != "Npy":
        raise TooLarge(f"the file has {len(data):,} bytes; the limit is {settings.max_upload_bytes:,}")
    with reading(kind.name):
        reader = kind(data, settings)
    if min(reader.size) < 1:
        raise DamagedFile(f"the {kind.name} file has no pixels")
    check_pixels(reader.size, settings)
    return reader


def check_pixels(size: tuple[int, int], settings: Settings) -> None:
    if size[0] * size[1] > settings.max_image_pixels:
        limit = settings.max_image_pixels
        raise LimitExceeded(f"the image is {size[0]:,}×{size[1]:,}; the limit is {limit:,} pixels")


@contextmanager
def reading(name: str) -> Iterator[None]:
    """The one place where decoders' errors, which are of every type, become ours."""
    try:
        yield
    except (CompositorError, ImportError):
        raise
    except (MemoryError, DecompressionBombError) as error:
        raise LimitExceeded(f"the {name} file is too large to decode") from error
    except Exception as error:
        detail = " ".join(str(error).split())[:200]
        raise DamagedFile(f"the {name} file is damaged or cut short ({detail})") from error
