"""NumPy's own format: H×W or H×W×C numbers, and never a pickle."""

import io
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from compositor.assets.formats.reader import Reader
from compositor.errors import InvalidInput
from compositor.settings import Settings


def check_array(shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
    if dtype.name not in ("uint8", "uint16", "bool", "float16", "float32", "float64"):
        raise InvalidInput(f"an image array must be uint8, uint16, bool or float, not {dtype.name}")
    if len(shape) < 2 or shape[2:] not in ((), (1,), (2,), (3,), (4,)) or min(shape) < 1:
        raise InvalidInput(f"an image array must be H×W, or H×W×C with 1 to 4 channels, not {shape}")


class Npy(Reader):
    name, media_type = "npy", "application/x-npy"

    def __init__(self, data: bytes, settings: Settings) -> None:
        file, npy = io.BytesIO(data), np.lib.format
        read_header = (
            npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        )
        shape, fortran, dtype = read_header(file)
        check_array(shape, dtype)
        if len(data) - file.tell() != math.prod(shape) * dtype.itemsize:
            raise EOFError("its length does not match its header")
        self.array = np.frombuffer(data, dtype, offset=file.tell()).reshape(
            shape, order="F" if fortran else "C"
        )
        self.size = shape[1], shape[0]

    def samples(self) -> NDArray[Any]:
        array = np.atleast_3d(self.array)
        if array.dtype.kind == "b":
            return np.where(array, np.uint8(255), np.uint8(0))
        with np.errstate(over="ignore"):
            return array.astype(np.float32 if array.dtype.kind == "f" else array.dtype.name, copy=False)
