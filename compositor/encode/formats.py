"""The output formats, what each can hold, and the way to its encoder."""

import io
import os
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from compositor.encode import lossy
from compositor.encode.png import encode_png
from compositor.errors import InvalidInput

Format = Literal["png", "jpeg", "webp", "avif", "npy"]

MEDIA_TYPES: dict[Format, str] = {
    "png": "image/png",
    "jpeg": "image/jpeg",
    "webp": "image/webp",
    "avif": "image/avif",
    "npy": "application/x-npy",
}
SUFFIXES: dict[str, Format] = {f".{name}": name for name in MEDIA_TYPES} | {".jpg": "jpeg"}
_LOSSY = {"jpeg": lossy.encode_jpeg, "webp": lossy.encode_webp, "avif": lossy.encode_avif}
# AVIF itself holds more, but libavif, which browsers read it with, refuses it.
_LONGEST_SIDE = {"jpeg": 65_500, "webp": 16_383, "avif": 32_768}


def format_of(path: str | os.PathLike[str]) -> Format:
    try:
        return SUFFIXES[Path(path).suffix.lower()]
    except KeyError:
        raise InvalidInput(f"{Path(path).name!r} must end in one of {', '.join(SUFFIXES)}") from None


def check_encodable(format: Format, size: tuple[int, int], color: bool = True) -> None:
    """Raise unless the format holds such a frame. Call it before rendering to spare the work."""
    if format not in MEDIA_TYPES:
        raise InvalidInput(f"{format!r} is not one of {', '.join(MEDIA_TYPES)}", field="format")
    if format in _LOSSY and not color:
        raise InvalidInput(f"ids and depth need png or npy: {format} would change them", field="format")
    if format in _LONGEST_SIDE and max(size) > _LONGEST_SIDE[format]:
        cause = f"{format} holds at most {_LONGEST_SIDE[format]:,} pixels a side, not {max(size):,}; use png"
        raise InvalidInput(cause, field="format")


def encode(array: NDArray[Any], format: Format = "png", quality: int | None = None) -> bytes:
    """The file for a frame's array. The lossless formats have no use for `quality`."""
    color = array.ndim == 3
    check_encodable(format, (array.shape[1], array.shape[0]), color)
    if quality is not None and not 1 <= quality <= 100:
        raise InvalidInput(f"must be from 1 to 100, not {quality}", field="quality")
    array = np.ascontiguousarray(array)
    if format == "npy":
        return encode_npy(array)
    if format == "png":
        return encode_png(array if color else to_grey16(array))
    return _LOSSY[format](array, quality)


def encode_npy(array: NDArray[Any]) -> bytes:
    """As `numpy.save` of a contiguous array, but with one copy."""
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, np.lib.format.header_data_from_array_1_0(array))
    return b"".join((header.getvalue(), array.data))


def to_grey16(array: NDArray[Any]) -> NDArray[np.uint16]:
    """Ids as they are, or depth with 1 as white."""
    if array.dtype.kind == "f":
        array = np.rint(np.clip(array, 0, 1) * 65535)
    elif array.max() > 65535:
        raise InvalidInput("ids above 65,535 need npy", field="format")
    return array.astype(np.uint16)
