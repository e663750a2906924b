"""A `.cube` colour lookup table, as an image: red runs along a row, and green and then blue run down the rows."""

import re
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from compositor.assets.formats.reader import Reader, limited
from compositor.errors import UnsupportedFile
from compositor.settings import Settings

_KEYWORD = re.compile(rb"^[ \t]*(LUT_\w+|DOMAIN_M\w+)[ \t]+([^#\n]{0,200})", re.MULTILINE)
_ROW = re.compile(rb"^[ \t]*(?!TITLE|LUT_|DOMAIN_)[^\s#][^#\n]{0,200}", re.MULTILINE)
_USUAL = {b"DOMAIN_MIN": [0] * 3, b"DOMAIN_MAX": [1] * 3, b"LUT_3D_INPUT_RANGE": [0, 1]}
_LONGEST_SIDE = 129


class Cube(Reader):
    name, media_type = "cube", "application/x-cube"

    def __init__(self, data: bytes, settings: Settings) -> None:
        self._data = data.removeprefix(b"\xef\xbb\xbf").replace(b"\r", b"\n")
        header = self._data[: max(map(self._data.rfind, (b"LUT_", b"DOMAIN_"))) + 256]
        stated = {line[1]: [*map(float, line[2].split())] for line in limited(_KEYWORD.finditer(header))}
        if b"LUT_1D_SIZE" in stated:
            raise UnsupportedFile("the .cube file has a 1D table; export it as 3D, or use `curves`")
        if any(stated.get(key, usual) != usual for key, usual in _USUAL.items()):
            raise UnsupportedFile("the .cube file is for values beyond 0 to 1, such as those of log footage")
        if not 2 <= (side := int(stated[b"LUT_3D_SIZE"][0])) <= _LONGEST_SIDE:
            raise UnsupportedFile(f"the .cube file's size is {side}, and not from 2 to {_LONGEST_SIDE}")
        self.size = side, side * side

    def samples(self) -> NDArray[Any]:
        count = self.size[0] * self.size[1]
        rows = np.loadtxt((line[0] for line in islice(_ROW.finditer(self._data), count + 1)), np.float32)
        if rows.shape != (count, 3):
            raise ValueError(f"its table is not of {count:,} colours")
        return np.nan_to_num(rows).reshape(*self.size[::-1], 3)
