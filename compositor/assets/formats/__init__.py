"""Recognises a file by its content, and opens it within the limits."""

import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec

from PIL.Image import DecompressionBombError

from compositor.assets.formats.reader import Reader, check_pixels
from compositor.errors import CompositorError, DamagedFile, LimitExceeded, TooLarge, UnsupportedFile
from compositor.settings import Settings

__all__ = ["READABLE", "check_pixels", "open_image", "reading"]

# How each kind begins, and the module and class that read it. A module is imported at first need.
_KINDS = [
    (rb"\x89PNG", "png", "Png"),
    (rb"\xff\xd8\xff", "jpeg", "Jpeg"),
    (rb"RIFF....WEBP", "webp", "WebP"),
    (rb"GIF8[79]a", "gif", "Gif"),
    (rb"II[*+]\0(?!....CR\x02)|MM\0[*+]", "tiff", "Tiff"),
    (rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0", "bmp", "Bmp"),
    (rb"....ftyp(?:msf1....(?:....){0,8}?)?avis", "avif_sequence", "AvifSequence"),
    (rb"....ftyp(?:m[is]f1....(?:....){0,8}?)?avif", "heif", "Avif"),
    (rb"....ftyp(?:hei[cxms]|hev[cxms]|m[is]f1)", "heif", "Heic"),
    (rb"....(?:ftypqt  |(?<=\0...)(?:moov|mdat|wide))", "video", "Mov"),
    (rb"....ftyp(?!crx |M4[ABP] |jp[2x] )", "video", "Mp4"),
    (rb"\x1a\x45\xdf\xa3", "video", "WebM"),
    (rb"\xff\x0a|\0\0\0\x0cJXL ", "jxl", "JpegXl"),
    (rb"\x76\x2f\x31\x01", "exr", "Exr"),
    (rb"\x93NUMPY", "arrays", "Npy"),
    (rb"PK\x03\x04.{26}[^\0]{1,200}?\.npy", "arrays", "Npz"),
    (rb"P[Ff]\s+\d", "arrays", "Pfm"),
    (rb"(?:\xef\xbb\xbf)?\s*<|\xff\xfe(?:\s\0)*<\0|\xfe\xff(?:\0\s)*\0<", "svg", "Svg"),
    (rb"\x1f\x8b\x08", "svg", "Svg"),
    (
        rb"(?:\xef\xbb\xbf)?(?:\s*+(?:#|TITLE|DOMAIN_|LUT_\dD_INPUT)[^\r\n]*+)*+\s*+LUT_\dD_SIZE",
        "cube",
        "Cube",
    ),
]
READABLE = (
    "PNG, JPEG, WebP, AVIF, HEIC, JPEG XL, TIFF, GIF, BMP, SVG, OpenEXR, PFM, npy, npz, MP4, MOV or WebM"
)
_RAW_BYTES = re.compile(r"""\bb['"]|\\x|[^ -~]""")


def open_image(data: bytes, settings: Settings) -> Reader:
    """Reads the header only."""
    found = next((kind for kind in _KINDS if re.match(kind[0], data, re.DOTALL)), None)
    if found is None:
        from compositor.assets.formats.unreadable import kind_of

        what = f"this is {other}; use" if (other := kind_of(data)) else "the file is not"
        raise UnsupportedFile(f"{what} {READABLE}" if data else "the file is empty")
    _, module, name = found
    if module == "video" and not find_spec("av"):
        raise UnsupportedFile(
            "this is a video, whose decoder is not installed: in Compositor's folder, pip install '.[video]'"
        )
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
        detail = " ".join(str(getattr(error, "strerror", None) or error).split())[:200]
        is_telling = (
            detail and not isinstance(error, LookupError | struct.error) and not _RAW_BYTES.search(detail)
        )
        raise DamagedFile(
            f"the {name} file is damaged or cut short" + f" ({detail})" * bool(is_telling)
        ) from error
