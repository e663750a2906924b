"""The output formats, what each can hold, and the way to its encoder."""

import io
import math
import os
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from compositor.encode.bands import Bands
from compositor.encode.options import Extras, Options
from compositor.encode.profiles import check_profile, converted, is_cmyk
from compositor.encode.timeline import Playback
from compositor.errors import InvalidInput
from compositor.util.pixels import quantised

Format = Literal["png", "jpeg", "webp", "avif", "tiff", "pdf", "exr", "gif", "mp4", "webm", "npy"]

MEDIA_TYPES: dict[Format, str] = {
    "png": "image/png",
    "jpeg": "image/jpeg",
    "webp": "image/webp",
    "avif": "image/avif",
    "tiff": "image/tiff",
    "pdf": "application/pdf",
    "exr": "image/x-exr",
    "gif": "image/gif",
    "mp4": "video/mp4",
    "webm": "video/webm",
    "npy": "application/x-npy",
}
SUFFIXES: dict[str, Format] = {f".{name}": name for name in MEDIA_TYPES} | {".jpg": "jpeg", ".tif": "tiff"}
ANIMATIONS = ("gif", "webp", "avif", "mp4", "webm")
ONLY_ANIMATIONS = ("gif", "mp4", "webm")
"""A still in one of these is an animation of one frame."""
VIDEOS = ("mp4", "webm")
_MODULES = dict.fromkeys(VIDEOS, "video")
_MOST_BITS = {"png": 16, "tiff": 32, "exr": 32, "npy": 32}
_FOR_NUMBERS = ("tiff", "png", "npy")
_FOR_INKS = ("jpeg", "tiff", "pdf")
_FOR_PROFILES = ("png", "webp", "avif", *_FOR_INKS)
# AVIF itself holds more, but libavif, which browsers read it with, refuses it.
_LONGEST_SIDE = {"jpeg": 65_500, "webp": 16_383, "avif": 32_768, "gif": 65_535, "mp4": 8192, "webm": 8192}
_MOST_AVIF_PIXELS = 16_384**2
_LARGEST_JPEG_PROFILE = 255 * 65_519
_NO_EXTRAS = Extras()


def format_named(name: object) -> Format:
    """In any case, and with `jpg` and `tif` too."""
    if (format := SUFFIXES.get(f".{name}".lower())) is None:
        raise InvalidInput(f"{name!r} is not one of {', '.join(MEDIA_TYPES)}", field="format")
    return format


def format_of(path: str | os.PathLike[str]) -> Format:
    try:
        return SUFFIXES[Path(path).suffix.lower()]
    except KeyError:
        raise InvalidInput(f"{Path(path).name!r} must end in one of {', '.join(SUFFIXES)}") from None


def most_bits(format: Format, profile: bytes | None) -> int:
    """Floats have no bounds, and so need no other profile."""
    return min(_MOST_BITS.get(format, 8), 32 if profile is None else 16)


def check_encodable(
    format: Format, size: tuple[int, int], color: bool = True, profile: bytes | None = None, bits: int = 8
) -> None:
    """Raise unless the format holds such a frame. Call it before rendering to spare the work."""
    format = format_named(format)
    if not color and format not in _FOR_NUMBERS:
        raise InvalidInput(f"ids and depth need tiff, png or npy: {format} would change them", field="format")
    if bits > (most := most_bits(format, profile)):
        fit = (
            "leave the profile out"
            if bits <= most_bits(format, None)
            else "use png or tiff for 16, or tiff or exr for 32"
        )
        raise InvalidInput(f"this {format} file holds at most {most} bits; {fit}", field="bits")
    if format in _LONGEST_SIDE and max(size) > _LONGEST_SIDE[format]:
        cause = f"{format} holds at most {_LONGEST_SIDE[format]:,} pixels a side, not {max(size):,}; use png"
        raise InvalidInput(cause, field="format")
    if format == "avif" and math.prod(size) > _MOST_AVIF_PIXELS:
        raise InvalidInput(f"avif holds at most {_MOST_AVIF_PIXELS:,} pixels; use png", field="format")
    if format in _MODULES:
        encoder("animate", format)  # It may not be installed.
    if profile is None:
        return
    if not color:
        raise InvalidInput("ids and depth have no colours to convert", field="profile")
    check_profile(profile)
    kind, takers = ("a CMYK", _FOR_INKS) if is_cmyk(profile) else ("an RGB", _FOR_PROFILES)
    if format not in takers:
        raise InvalidInput(f"{kind} profile needs one of {', '.join(takers)}, not {format}", field="profile")
    if format == "jpeg" and len(profile) > _LARGEST_JPEG_PROFILE:
        raise InvalidInput("the profile is too large for jpeg; use tiff or pdf", field="profile")


def check_quality(quality: int | None) -> None:
    if quality is not None and not 1 <= quality <= 100:
        raise InvalidInput(f"must be from 1 to 100, not {quality}", field="quality")


def encode(
    array: NDArray[Any],
    format: Format = "png",
    quality: int | None = None,
    dpi: float | None = None,
    profile: bytes | None = None,
    bands: Bands | None = None,
    extras: Extras = _NO_EXTRAS,
) -> bytes:
    """The file for a frame's array, converted to the ICC `profile` if there is one. It has as many bits as fit."""
    format, color = format_named(format), array.ndim == 3
    check_encodable(format, (array.shape[1], array.shape[0]), color, profile)
    check_quality(quality)
    if dpi is not None and not 0.1 <= dpi <= 1_000_000:
        raise InvalidInput(f"must be from 0.1 to 1,000,000, not {dpi}", field="dpi")
    array = np.ascontiguousarray(array)
    if format == "npy":
        return encode_npy(array)
    bits = min(extras.bits or 8 * array.itemsize, most_bits(format, profile))
    if profile is not None:
        array = converted(array, profile, bits, extras.black)
    elif color and bits < 8 * array.itemsize and format != "exr":
        array = quantised(array, bits)
    elif format == "png" and not color:
        array = to_grey16(array)
    if format in ONLY_ANIMATIONS:
        return b"".join(encoder("animate", format)([(array, 1)], array.shape[1::-1], quality, Playback(1)))
    options = Options(
        quality,
        dpi,
        profile,
        is_cmyk(profile),
        None if profile or format == "pdf" or array.itemsize > 1 else bands,
        bits,
        extras.distances,
    )
    data: bytes = encoder("encode", format)(array, options)
    return data


def encoder(verb: Literal["encode", "animate"], format: Format) -> Any:
    """Its module is imported at first need."""
    return getattr(import_module(f"compositor.encode.{_MODULES.get(format, format)}"), f"{verb}_{format}")


def encode_npy(array: NDArray[Any]) -> bytes:
    """As `numpy.save` of a contiguous array, but with one copy."""
    return b"".join((npy_header(array), array.data))


def npy_header(array: NDArray[Any]) -> bytes:
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, np.lib.format.header_data_from_array_1_0(array))
    return header.getvalue()


def to_grey16(array: NDArray[Any]) -> NDArray[np.uint16]:
    """Ids as they are, or depth with 1 as white."""
    if array.dtype.kind == "f":
        array = np.rint(np.clip(array, 0, 1) * 65535)
    elif array.max() > 65535:
        raise InvalidInput("ids above 65,535 need tiff or npy", field="format")
    return array.astype(np.uint16)
