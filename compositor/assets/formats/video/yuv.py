"""Frames in planes of YCbCr as RGBA8 in sRGB. FFmpeg's quick way is a level too dark, and its exact way slow."""

from typing import cast

import av
import numpy as np

from compositor.assets.color import to_light
from compositor.assets.color.spaces import ColorSpace
from compositor.devices.cpu.filters import as_texels, run_filter
from compositor.devices.protocol import Texels
from compositor.util.pixels import Pixels
from compositor.util.srgb import Floats

# The weights of red and of blue in luma, by the matrix's number in ITU-T H.273.
_LUMA = {
    1: (0.2126, 0.0722),
    4: (0.3, 0.11),
    5: (0.299, 0.114),
    6: (0.299, 0.114),
    7: (0.212, 0.087),
    9: (0.2627, 0.0593),
}
_FULL_RANGE = 2
_LEAST_HD_LINES = 720
_CUBE_SIDE = 65


def matrix_of(frame: av.VideoFrame) -> int:
    """With no tag it goes by the size, as in browsers."""
    return frame.colorspace if frame.colorspace in _LUMA else 1 if frame.height >= _LEAST_HD_LINES else 5


def is_planar_yuv(frame: av.VideoFrame) -> bool:
    return frame.format.name.startswith("yuv") and frame.format.is_planar and not frame.format.is_big_endian


def from_yuv(frame: av.VideoFrame, cube: Floats) -> Pixels:
    bits, (luma, chroma, *_) = frame.format.components[0].bits, frame.planes
    planes = [np.frombuffer(cast(bytes, each), np.uint32).reshape(each.height, -1) for each in frame.planes]
    halvings = round(np.log2(luma.width / chroma.width)), round(np.log2(luma.height / chroma.height))
    table = np.vstack([_rows(frame, bits), cube], dtype=np.float32)
    result, params = (
        Texels.empty((0, 0, frame.width, frame.height)),
        (1 + (bits <= 8), *halvings, len(planes) > 3),
    )
    run_filter("from_yuv", result.rect, result, *map(as_texels, planes), params=params, table=table)
    return result.words.view(np.uint8).reshape(frame.height, frame.width, 4)


def cube_of(space: ColorSpace) -> Floats:
    """Its side, and then the light at each of its points. sRGB needs none."""
    if space.is_srgb:
        return np.zeros((1, 4))
    points = np.indices((_CUBE_SIDE,) * 3, np.float32)[::-1].reshape(3, 1, -1).T / np.float32(_CUBE_SIDE - 1)
    light = to_light(space, points.dtype)(points)[:, 0]
    return np.pad(np.vstack([[_CUBE_SIDE] * 3, light], dtype=np.float32), ((0, 0), (0, 1)))


def _rows(frame: av.VideoFrame, bits: int) -> Floats:
    (red, blue), step, most = _LUMA[matrix_of(frame)], 2 ** (bits - 8), 2**bits - 1
    luma, is_full = np.array([red, 1 - red - blue, blue]), frame.color_range == _FULL_RANGE
    to_yuv = np.array([luma, ((0, 0, 1) - luma) / (2 - 2 * blue), ((1, 0, 0) - luma) / (2 - 2 * red)])
    to_rgb = np.linalg.inv(to_yuv) / (most if is_full else np.multiply((219, 224, 224), step))
    zeros = np.multiply((0 if is_full else 16, 128, 128), step)
    return np.vstack([np.zeros(4), np.c_[to_rgb, -to_rgb @ zeros], [1 / most] * 4])
