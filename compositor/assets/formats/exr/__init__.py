"""OpenEXR: linear light, premultiplied, in a data window that may differ from the window on show."""

import io
import math
from typing import Any

import numpy as np
import OpenEXR
from numpy.typing import NDArray

from compositor.assets.color import Colors, straight
from compositor.assets.formats.exr.passes import Channel, Passes, listed, pass_named, passes_of
from compositor.assets.formats.exr.spaces import space_in
from compositor.assets.formats.reader import Reader, check_samples
from compositor.assets.source import Reading
from compositor.errors import UnsupportedFile
from compositor.settings import Settings


class Exr(Reader):
    name, media_type = "OpenEXR", "image/x-exr"
    is_deep = is_light = True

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
        self._channels, self._is_added = channels, False
        self._choose(passes_of(self._headers))

    def read_as(self, reading: Reading) -> None:
        if reading.render_pass:
            self._choose(pass_named(self._headers, reading.render_pass))
        self._is_added = reading.is_added
        super().read_as(reading._replace(render_pass=None))

    def _choose(self, passes: Passes) -> None:
        self._colors, self._alpha, self._z = passes
        self.spare_channels = [each[1] for each in self._channels if each not in self._colors + self._alpha]
        self.may_be_only_a_map = not self._colors
        part, _ = (self._colors or self._channels)[0]
        self._color_header = self._headers[0] | self._headers[part]
        self.profile = space_in(self._color_header)

    def samples(self) -> NDArray[Any]:
        samples = self._premultiplied()
        return straight(samples) if self._alpha else samples.astype(np.float32, copy=False)

    def colors(self, size: tuple[int, int]) -> Colors:
        if self.profile is None:
            name = self._color_header["colorInteropID"][:80]
            raise UnsupportedFile(
                f"this OpenEXR file's colour space, {name!r}, is not known; give a color_space"
            )
        if self._is_added:
            light = np.broadcast_to(self._read(self._colors), (*self.size[::-1], 3))
            return Colors(np.pad(light, [(0, 0), (0, 0), (0, 1)]), self.profile, is_premultiplied=True)
        return Colors(self._premultiplied(), self.profile, is_premultiplied=bool(self._alpha))

    def check(self) -> None:
        self._parts()

    def has_depth(self) -> bool:
        return bool(self._z)

    def depth(self) -> NDArray[Any]:
        z = self._read(self._z).astype(np.float32, copy=False)
        return np.where(z > 0, z, np.float32(np.inf))  # Where a ray met nothing, many renderers leave 0.

    def _premultiplied(self) -> NDArray[Any]:
        if not self._colors:
            raise UnsupportedFile(
                f"it is not clear which of this OpenEXR file's channels are its picture ({listed(self._headers)}); "
                "name one in render_pass"
            )
        return self._read(self._colors + self._alpha, covered=not self._alpha)

    def _parts(self) -> Any:
        parts = OpenEXR.File(io.BytesIO(self._data), separate_channels=True).parts
        if len(parts) < len(self._headers):
            raise EOFError("some of its pixels are missing")
        return parts

    def _read(self, channels: list[Channel], covered: bool = False) -> NDArray[Any]:
        """On the display window, in halves if it has those. `covered` adds an alpha, if the data leave any bare."""
        parts, header = self._parts(), self._headers[channels[0][0]]
        planes = [parts[part].channels[name].pixels for part, name in channels]
        dtype = np.float16 if all(plane.dtype == np.float16 for plane in planes) else np.float32
        size, offset = (
            np.array(self.size),
            header["dataWindow"][0] - self._headers[0]["displayWindow"][0].astype(int),
        )
        start, end = offset.clip(0, size), (offset + _size_of(header["dataWindow"])).clip(0, size)
        window = np.s_[start[1] : end[1], start[0] : end[0]]
        skipped, shown = np.maximum(-offset, 0), end - start
        result = np.zeros((size[1], size[0], len(channels) + (covered and (shown < size).any())), dtype)
        result[window][..., len(channels) :] = 1
        for index, plane in enumerate(planes):
            result[window][..., index] = plane[skipped[1] :, skipped[0] :][: shown[1], : shown[0]]
        return result


def _size_of(window: tuple[NDArray[np.int32], NDArray[np.int32]]) -> tuple[int, int]:
    (left, top), (right, bottom) = (corner.tolist() for corner in window)
    return right - left + 1, bottom - top + 1
