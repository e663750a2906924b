"""A file's compressed channels as planes: of eight bits, or for colour of sixteen if the file has them.

psd-tools' own readers paint a damaged channel black and go on, and hold every sample as a float.
"""

import zlib
from typing import Any, NamedTuple

import numpy as np
from imagecodecs import packbits_decode
from numpy.typing import NDArray
from psd_tools import PSDImage
from psd_tools.api.layers import Layer
from psd_tools.compression import decode_prediction
from psd_tools.constants import Compression

from compositor.util.pixels import Pixels
from compositor.util.srgb import encode_srgb

ALPHA, MASK, PIXEL_MASK = -1, -2, -3


class Box(NamedTuple):
    """On the canvas."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def size(self) -> tuple[int, int]:
        return max(self.right - self.left, 0), max(self.bottom - self.top, 0)

    @property
    def area(self) -> int:
        return self.size[0] * self.size[1]

    def grown(self, margin: int) -> "Box":
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)


def stored_box(layer: Layer) -> Box:
    record = layer.low_level
    return Box(record.left, record.top, record.right, record.bottom)


def has_channel(layer: Layer, channel_id: int) -> bool:
    return any(info.id == channel_id for info in layer.low_level.channel_info)


def plane_of(psd: PSDImage, channel: Any, box: Box, is_color: bool) -> Pixels:
    return _plane(_samples(psd, channel, *box.size), is_color)


def merged_planes(psd: PSDImage, colors: int) -> list[Pixels]:
    """The picture that is stored after the layers. The first `colors` planes are its colour."""
    samples = _samples(psd, psd.low_level.image_data, psd.width, psd.height * psd.channels)
    return [_plane(plane, at < colors) for at, plane in enumerate(np.split(samples, psd.channels))]


def check_whole(psd: PSDImage) -> None:
    """The merged picture comes last, so it shows whether the file was cut short."""
    check_length(psd, psd.low_level.image_data, psd.width, psd.height * psd.channels)


def check_length(psd: PSDImage, channel: Any, width: int, rows: int) -> int:
    """Gives where the packed rows begin."""
    start = needed = 0
    if channel.compression == Compression.RAW:
        needed = rows * ((width * psd.depth + 7) // 8)
    elif channel.compression == Compression.RLE:
        row_lengths = np.frombuffer(channel.data, ">u2" if psd.version == 1 else ">u4", rows)
        start = row_lengths.nbytes
        needed = start + int(row_lengths.sum())
    if len(channel.data) < needed:
        raise EOFError("its pixels stop early")
    return start


def _samples(psd: PSDImage, channel: Any, width: int, rows: int) -> Any:
    start = check_length(psd, channel, width, rows)
    row_bytes = (width * psd.depth + 7) // 8
    data = channel.data
    if channel.compression == Compression.RLE:
        data = packbits_decode(data[start:], out=rows * row_bytes)
    elif channel.compression != Compression.RAW:
        data = zlib.decompressobj().decompress(data, rows * row_bytes)
        if channel.compression == Compression.ZIP_WITH_PREDICTION:
            data = decode_prediction(data, width, rows, psd.depth)
    packed = np.frombuffer(data, np.uint8, rows * row_bytes).reshape(rows, row_bytes)
    if psd.depth == 1:  # A set bit is black.
        return np.unpackbits(~packed, axis=1, count=width) * np.uint8(255)
    return packed.view({8: "u1", 16: ">u2", 32: ">f4"}[psd.depth])


def _plane(samples: Any, is_color: bool) -> NDArray[Any]:
    if samples.dtype.kind == "f":
        samples = np.nan_to_num(samples).clip(0, 1)
        return np.asarray((encode_srgb(samples) if is_color else samples) * 255 + 0.5, np.uint8)
    if is_color and samples.itemsize == 2:
        return np.asarray(samples, np.uint16)
    return np.asarray(samples if samples.itemsize == 1 else (samples + np.uint32(128)) // 257, np.uint8)
