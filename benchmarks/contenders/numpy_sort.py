from functools import cache

import numpy as np
from PIL import Image

from benchmarks.contenders import Contender


class NumpySort(Contender):
    """No library orders layers at each pixel, so this is how one would do it by hand."""

    name = "NumPy"
    features = frozenset({"depth maps"})
    formats = frozenset({"raw"})

    def __init__(self):
        self._colors = cache(lambda file: np.array(Image.open(file).convert("RGBA")))
        self._depths = cache(lambda file: np.array(Image.open(file)))

    def draw(self, size, pieces):
        floor, *sheets = pieces
        colors, depths = (
            np.zeros((len(sheets), *size[::-1], 4), np.uint8),
            np.zeros((len(sheets), *size[::-1]), np.uint16),
        )
        for at, sheet in enumerate(sheets):
            (left, top, right, bottom), (x, y) = sheet.box(size), sheet.top_left
            source = np.s_[top - y : bottom - y, left - x : right - x]
            colors[at, top:bottom, left:right] = self._colors(sheet.file)[source]
            colors[at, top:bottom, left:right, 3] = round(255 * sheet.opacity)
            depths[at, top:bottom, left:right] = self._depths(sheet.depth_map)[source]
        ordered = np.take_along_axis(
            colors.view(np.uint32)[..., 0], np.argsort(~depths, axis=0, kind="stable"), 0
        )
        canvas = self._colors(floor.file).astype(np.float32)
        for layer in ordered[..., None].view(np.uint8):
            canvas += (layer - canvas) * (layer[..., 3:] * np.float32(1 / 255))
        return (canvas + 0.5).astype(np.uint8)
