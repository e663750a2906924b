"""AVIF, set for speed.

The encoder takes about 28 bytes for each pixel and cannot be interrupted, so a large picture is encoded a cell at a
time, and the cells are joined as a grid: the way in which phones save their photos.
"""

import io
import struct
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product
from math import ceil
from typing import Any

import numpy as np
from PIL import AvifImagePlugin, Image

from compositor.encode.options import Options
from compositor.encode.timeline import Playback, Shot, in_ticks
from compositor.util.heif import Box, Item, boxes, find, read_items, write_items
from compositor.util.pixels import Pixels, as_image, is_opaque
from compositor.util.watch import checkpoint

_MOST_IN_ONE = 4096 * 4096
_CELL_SIDE = 2048
_ALPHA = Box(b"auxC", bytes(4) + b"urn:mpeg:mpegB:cicp:systems:auxiliary:alpha\0")


def encode_avif(pixels: Pixels, options: Options) -> bytes:
    if pixels.size // 4 > _MOST_IN_ONE:
        return _grid(pixels, options)
    image = as_image(pixels, "RGBX" if is_opaque(pixels) else "RGBA")
    return _saved(image, options.quality, icc_profile=options.profile, exif=options.exif)


def animate_avif(
    shots: Iterable[Shot], size: tuple[int, int], quality: int | None, playback: Playback
) -> Iterator[bytes]:
    reel = _Reel(in_ticks(shots, 1000, 1, 2**31 - 1), size)
    # Chromium shows these sequences as of limited range, whatever they state.
    data = bytearray(_saved(reel, quality, range="limited", save_all=True, duration=reel.milliseconds))
    # Pillow always has it loop. A track that repeats plays for as long as its header says.
    if plays := playback.plays:
        for kind, box in boxes(find(data, b"moov")):
            header, at = (find(box, b"tkhd"), 28) if kind == b"trak" else (box, 24)
            if kind in (b"trak", b"mvhd"):
                struct.pack_into(">Q", header, at, plays * sum(reel.milliseconds))
    yield bytes(data)


class _Reel(Image.Image):
    """An animated image that has only its current frame, and can only go forwards."""

    is_animated = True

    def __init__(self, frames: Iterator[tuple[Pixels, int]], size: tuple[int, int]) -> None:
        super().__init__()
        self._frames, self._mode, self._size = frames, "RGBA", size
        self.milliseconds: list[int] = []
        self.seek(0)

    def seek(self, frame: int) -> None:
        if frame == len(self.milliseconds):
            if (shot := next(self._frames, None)) is None:
                raise EOFError
            self.im = as_image(shot[0]).im
            self.milliseconds.append(shot[1])


def _saved(image: Image.Image, quality: int | None, **more: Any) -> bytes:
    file = io.BytesIO()
    image.save(file, AvifImagePlugin.AvifImageFile.format, quality=quality or 70, speed=9, **more)
    return file.getvalue()


def _grid(pixels: Pixels, options: Options) -> bytes:
    height, width, _ = pixels.shape
    rows, columns = ceil(height / _CELL_SIDE), ceil(width / _CELL_SIDE)
    down, across = 2 * ceil(height / rows / 2), 2 * ceil(width / columns / 2)
    # A grid with halved chroma must have even sides.
    tags = {"icc_profile": options.profile, "subsampling": "4:4:4" if width % 2 or height % 2 else "4:2:0"}
    opaque, colors, alphas = is_opaque(pixels), [], []
    for top, left in product(range(0, height, down), range(0, width, across)):
        checkpoint()
        cell = pixels[top : top + down, left : left + across]
        cell = np.pad(cell, ((0, down - cell.shape[0]), (0, across - cell.shape[1]), (0, 0)), "edge")
        colors.append(_primary(_saved(as_image(cell, "RGBX"), options.quality, **tags)))
        if not opaque:
            alpha = _primary(_saved(Image.fromarray(cell[..., 3]), options.quality))
            alphas.append(replace(alpha, properties=[*_without(alpha, b"colr"), _ALPHA]))

    items: list[Item] = []
    size = Box(b"ispe", struct.pack(">4xII", width, height))
    layout = memoryview(struct.pack(">2xBBHH", rows - 1, columns - 1, width, height))
    for cells in filter(None, (colors, alphas)):
        links = {b"auxl": [1]} if items else {}
        links[b"dimg"] = [len(items) + 2 + number for number in range(len(cells))]
        items += [Item(b"grid", [layout], [size, *_without(cells[0], b"ispe", b"av1C")], links), *cells]
    if options.exif:
        items.append(Item(b"Exif", [memoryview(struct.pack(">I", 6) + options.exif)], links={b"cdsc": [1]}))
    return write_items(items, b"avifmif1miaf")


def _primary(data: bytes) -> Item:
    items, primary = read_items(data)
    return items[primary]


def _without(item: Item, *kinds: bytes) -> list[Box]:
    return [box for box in item.properties if box.kind not in kinds]
