"""OpenEXR: linear light, premultiplied, in a data window that may differ from the window on show."""

import io
import math
from typing import Any

import numpy as np
import OpenEXR
from numpy.typing import NDArray

from compositor.assets.color import straight, to_srgb
from compositor.assets.color.spaces import space_of
from compositor.assets.color.transfer import linear
from compositor.assets.formats.exr.passes import Channel, passes_of
from compositor.assets.formats.reader import Reader, check_samples, named_channels
from compositor.errors import UnsupportedFile
from compositor.settings import Settings
from compositor.util.pixels import Pixels


class Exr(Reader):
    name, media_type = "OpenEXR", "image/x-exr"

    def __init__(self, data: bytes, settings: Settings) -> None:
        self._data = data
        file = OpenEXR.File(io.BytesIO(data), header_only=True)
        self._headers = [dict(part.header) for part in file.parts]
        if any(header.get("type") in (OpenEXR.deepscanline, OpenEXR.deeptile) for header in self._headers):
            raise UnsupportedFile("this is a deep OpenEXR file; flatten it")
        self.size = _size_of(self._headers[0]["displayWindow"])
        samples = sum(
            math.prod(_size_of(header["dataWindow"])) * len(header["channels"]) for header in self._headers
        )
        check_samples(samples, settings)
        channels = [(at, each.name) for at, header in enumerate(self._headers) for each in header["channels"]]
        if any(name in ("RY", "BY") for _, name in channels):
            raise UnsupportedFile("this OpenEXR file holds luminance and chroma; save it as RGB")
        self._colors, self._alpha, self._z = passes_of(self._headers)
        self.spare_channels = [each[1] for each in channels if each not in self._colors + self._alpha]
        self.may_be_only_a_map = not self._colors
        part, _ = (self._colors or channels)[0]
        self.profile = space_of(linear, self._headers[part].get("chromaticities"))

    def samples(self) -> NDArray[Any]:
        if not self._colors:
            names = named_channels(self.spare_channels)
            raise UnsupportedFile(
                f"it is not clear which of this OpenEXR file's channels are its picture ({names}); "
                "save that pass by itself, or as R, G and B"
            )
        samples = self._read(self._colors + self._alpha, covered=not self._alpha)
        return straight(samples) if self._alpha else samples

    def picture(self, size: tuple[int, int]) -> Pixels:
        samples = self.samples()
        # Passes that are merged by depth must agree on every tone, so none gets a tone curve of its own.
        return to_srgb(np.minimum(samples, 1) if self._z else samples, self.profile)

    def has_depth(self) -> bool:
        return bool(self._z)

    def depth(self) -> NDArray[Any]:
        z = self._read(self._z)
        return np.where(z > 0, z, np.float32(np.inf))  # Where a ray met nothing, many renderers leave 0.

    def _read(self, channels: list[Channel], covered: bool = False) -> NDArray[np.float32]:
        """On the display window. `covered` adds an alpha, if the data leave any of it bare."""
        parts = OpenEXR.File(io.BytesIO(self._data), separate_channels=True).parts
        if len(parts) < len(self._headers):
            raise EOFError("some of its pixels are missing")
        header = self._headers[channels[0][0]]
        size, offset = (
            np.array(self.size),
            header["dataWindow"][0] - self._headers[0]["displayWindow"][0].astype(int),
        )
        start, end = offset.clip(0, size), (offset + _size_of(header["dataWindow"])).clip(0, size)
        window = np.s_[start[1] : end[1], start[0] : end[0]]
        skipped, shown = np.maximum(-offset, 0), end - start
        result = np.zeros((size[1], size[0], len(channels) + (covered and (shown < size).any())), np.float32)
        result[window][..., len(channels) :] = 1
        for index, (part, name) in enumerate(channels):
            plane = parts[part].channels[name].pixels
            result[window][..., index] = plane[skipped[1] :, skipped[0] :][: shown[1], : shown[0]]
        return result


def _size_of(window: tuple[NDArray[np.int32], NDArray[np.int32]]) -> tuple[int, int]:
    (left, top), (right, bottom) = (corner.tolist() for corner in window)
    return right - left + 1, bottom - top + 1
