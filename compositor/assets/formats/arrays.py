"""Plain arrays of numbers: NumPy's npy, never with a pickle, an npz that holds one, and PFM."""

import io
import math
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from compositor.assets.color.spaces import LINEAR
from compositor.assets.formats.reader import Reader
from compositor.assets.source import Reading
from compositor.assets.zips import open_entry, open_zip
from compositor.errors import InvalidInput, UnsupportedFile
from compositor.settings import Settings
from compositor.util.npy import read_header

_LONGEST_HEADER = 1 << 14  # NumPy takes less, but first reads all that a header claims.
_PFM_HEADER = re.compile(rb"P([Ff])\s+(\d+)\s+(\d+)\s+([-+.\deE]+)\r?\s")


def image_shape(shape: tuple[int, ...], dtype: np.dtype[Any]) -> tuple[int, int, int]:
    """H×W×C. Models give a map as 1×H×W, and a batch of one as 1×1×H×W."""
    if dtype.name not in ("uint8", "uint16", "bool", "float16", "float32", "float64"):
        raise InvalidInput(f"an image array must be uint8, uint16, bool or float, not {dtype.name}")
    if len(shape) == 3 and 1 <= shape[2] <= 4 and min(shape) > 0:
        return shape[0], shape[1], shape[2]
    if shape[:-2] not in ((), (1,), (1, 1)) or len(shape) < 2 or min(shape) < 1:
        raise InvalidInput(f"an image array must be H×W, 1×H×W, or H×W×C with 1 to 4 channels, not {shape}")
    return shape[-2], shape[-1], 1


class Npy(Reader):
    name, media_type = "npy", "application/x-npy"

    def __init__(self, data: bytes, settings: Settings) -> None:
        self._data = data
        self._read_header(data[:_LONGEST_HEADER], len(data))

    def samples(self) -> NDArray[Any]:
        array = np.frombuffer(self._content(), self._dtype, offset=self._start).reshape(
            self._shape, order=self._order
        )
        if array.dtype.kind == "b":
            return np.where(array, np.uint8(255), np.uint8(0))
        with np.errstate(over="ignore"):
            return array.astype(np.float32 if array.dtype.kind == "f" else array.dtype.name, copy=False)

    def _content(self) -> bytes:
        return self._data

    def _read_header(self, start: bytes, length: int) -> None:
        shape, fortran, self._dtype = read_header(file := io.BytesIO(start))
        self._shape, self._start = image_shape(shape, self._dtype), file.tell()
        self._order: Any = "F" if fortran else "C"
        if length - self._start != math.prod(shape) * self._dtype.itemsize:
            raise EOFError("its length does not match its header")
        self.size = self._shape[1], self._shape[0]
        self.may_be_only_a_map = self._dtype.kind == "f"
        self.is_deep = self._dtype.itemsize > 1

    def read_as(self, reading: Reading) -> None:
        super().read_as(reading)
        self.is_light = self._dtype.kind == "f" and self.profile is not None


class Npz(Npy):
    name, media_type = "npz", "application/x-npz"

    def __init__(self, data: bytes, settings: Settings) -> None:
        self._archive = open_zip(data)
        self._member, *others = self._archive.infolist()
        if others:
            raise UnsupportedFile(
                f"this npz file holds {1 + len(others)} arrays; save the one to use by itself"
            )
        with open_entry(self._archive, self._member) as file:
            self._read_header(file.read(_LONGEST_HEADER), self._member.file_size)

    def _content(self) -> bytes:
        with open_entry(self._archive, self._member) as file:
            return file.read(self._member.file_size)


class Pfm(Reader):
    name, media_type, profile = "PFM", "image/x-portable-floatmap", LINEAR
    is_deep = is_light = True

    def __init__(self, data: bytes, settings: Settings) -> None:
        if not (header := _PFM_HEADER.match(data)):
            raise EOFError("its header is incomplete")
        self.size = int(header[2]), int(header[3])
        self._channels, self._dtype = 3 if header[1] == b"F" else 1, "<f4" if float(header[4]) < 0 else ">f4"
        self._content = memoryview(data)[header.end() :]

    def samples(self) -> NDArray[Any]:
        array = np.frombuffer(self._content, self._dtype, math.prod(self.size) * self._channels)
        # The bottom row is first.
        return array.reshape(self.size[1], self.size[0], -1)[::-1].astype(np.float32)
