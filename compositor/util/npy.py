"""The header of NumPy's file format."""

import threading
from typing import IO, Any

import numpy as np

# NumPy parses it with `ast`, which in Python 3.11 can fail if two threads use it at once.
_parsing = threading.Lock()


def read_header(file: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    """The array's shape, whether it is in Fortran's order, and its type. The numbers follow in the file."""
    npy = np.lib.format
    read = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    with _parsing:
        return read(file)
