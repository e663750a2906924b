"""Glyphs as sprites in an atlas: outlines and COLR by HarfBuzz's rasteriser, bitmaps by Pillow."""

import io
import math
import struct
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import uharfbuzz as hb
from numpy.typing import NDArray
from PIL import Image, PngImagePlugin

from compositor.devices.atlas import Atlas
from compositor.devices.protocol import Words
from compositor.errors import DamagedFile, LimitExceeded
from compositor.text.font import EM, Font
from compositor.util.cache import ByteCache
from compositor.util.pixels import Pixels
from compositor.util.rects import Rect, in_blocks, of_blocks, overlap, parts_of, size_of

Bounds = tuple[float, float, float, float]
"""Like a `Rect`, it is left, top, right and bottom."""
Scale = tuple[float, float]
Rgb = tuple[int, int, int]
Sprite = int | tuple[int, Rect]
"""A glyph's number × 16, plus how many quarters of a pixel it lies down (× 4) and across; or a part of that."""

# A larger glyph is cut along a grid of its own, so that any window on it has the same pixels.
_CELL = 512
_MAX_EM_PIXELS = 1_000_000  # HarfBuzz's rasteriser works in fixed point.
_MAX_BITMAP_SIDE = 2048
_FULL_BYTES = 4 << 20  # An atlas of this size takes no more sprites, and another is begun.
_INK_MARGIN = 0.5  # For the rounding of glyphs' places.
_PLACE = struct.Struct("6q")
_PHASE_WEIGHTS = np.array([1, 4])


class GlyphRun:
    """Glyphs of one font and size, in columns. Blanks are left out."""

    def __init__(self, font: Font, unit: float, numbers: list[int], origins: NDArray[Any]) -> None:
        """`unit` is box pixels to one of the font's units, and `origins` is a row of x over a row of y."""
        self.font, self.unit = font, unit
        outlines = np.frombuffer(b"".join(map(font.outline, numbers)), np.int32).reshape(-1, 2, 2)
        inked = outlines[:, 0, 0] != outlines[:, 1, 0]
        self.numbers, self.origins = np.array(numbers)[inked], origins.T[inked]
        boxes = outlines[inked] * unit + self.origins[:, None]
        self._low, self._high = boxes[:, 0] - _INK_MARGIN, boxes[:, 1] + _INK_MARGIN

    @property
    def ink(self) -> Bounds:
        return *self._low.min(0).tolist(), *self._high.max(0).tolist()

    def sprites(
        self, scale: Scale, window: Rect, color: Rgb | None, cache: ByteCache, spend: Callable[[float], None]
    ) -> tuple[Atlas, NDArray[np.int64]] | None:
        """Those in a window on the magnified box. Each has its bounds there, its first word and its stride."""
        low, high = self._low * scale, self._high * scale
        if not (near := ((low - 1 < window[2:]) & (high + 1 > window[:2])).all(1)).any():
            return None
        if self.unit * EM * max(scale) > _MAX_EM_PIXELS:
            raise LimitExceeded(f"the text would be drawn at a size above {_MAX_EM_PIXELS:,}", field="size")
        sides = high - low
        spend(np.minimum(sides[near], np.add(size_of(window), 2 * _CELL)).prod(1).sum() * (4 if color else 1))
        quarters = np.rint(self.origins[near] * (4 * scale[0], 4 * scale[1])).astype(np.int64)
        sprites = (self.numbers[near] * 16 + (quarters & 3) @ _PHASE_WEIGHTS).tolist()
        strike, origins = Strike(self.font, self.unit * scale[0], self.unit * scale[1], color), quarters >> 2
        if sides.max() > _CELL:
            if not (cells := list(strike.cells(sprites, origins.tolist(), window))):
                return None
            sprites, origins = [cell for cell, _ in cells], np.array([origin for _, origin in cells])
        atlas, places = strike.placed(sprites, cache)
        places[:, :2] += origins
        places[:, 2:4] += origins
        return atlas, places


class _Page(Atlas):
    def __init__(self) -> None:
        super().__init__()
        self.places: dict[Sprite, bytes] = {}
        self.lock = threading.Lock()

    @property
    def nbytes(self) -> int:
        return 4 * self.length + 200 * len(self.places)


class Strike(NamedTuple):
    """A font at one size, in pixels to its unit. Only a colour font has the text's colour."""

    font: Font
    x_scale: float
    y_scale: float
    color: Rgb | None

    def placed(self, sprites: Sequence[Sprite], cache: ByteCache) -> tuple[Atlas, NDArray[np.int64]]:
        """An atlas that has them all, and their places."""
        (page,) = cache.found([key := ("atlas", self.font.key, *self[1:])])
        if not (page and page.places.keys() >= set(sprites)):
            page = page if page and page.nbytes < _FULL_BYTES else _Page()
            with page.lock:
                self._add(page, [each for each in dict.fromkeys(sprites) if each not in page.places])
            cache.put(key, page)
        places = bytearray().join(map(page.places.__getitem__, sprites))
        return page, np.frombuffer(places, np.int64).reshape(-1, 6)

    def cells(
        self, sprites: list[int], origins: list[list[int]], window: Rect
    ) -> Iterator[tuple[Sprite, Any]]:
        for sprite, (x, y) in zip(sprites, origins, strict=True):
            seen = in_blocks((window[0] - x, window[1] - y, window[2] - x, window[3] - y), _CELL, _CELL)
            if part := overlap(self._box(sprite), of_blocks(seen, _CELL, _CELL)):
                yield from (((sprite, cell), (x, y)) for cell in parts_of(part, _CELL, _CELL))

    def _add(self, page: _Page, sprites: list[Sprite]) -> None:
        """Other threads see a place only once its texels are there."""
        pictures, places, start = [np.empty(0, np.uint32)], {}, page.length
        for each in sprites:
            sprite, part = (each, self._box(each)) if isinstance(each, int) else each
            places[each] = _PLACE.pack(*part, start, part[2] - part[0])
            if min(size_of(part)) > 0:
                pictures.append(self._rasterize(sprite, part))
                start += len(pictures[-1])
        page.add(pictures)
        page.places |= places

    def _box(self, sprite: int) -> Rect:
        left, top, right, bottom = struct.unpack("4i", self.font.outline(sprite >> 4))
        xs = [edge * self.x_scale + (sprite & 3) / 4 for edge in (left, right)]
        ys = [edge * self.y_scale + (sprite >> 2 & 3) / 4 for edge in (top, bottom)]
        if self.font.has_bitmaps:  # Stretched to fill whole pixels.
            return round(xs[0]), round(ys[0]), round(xs[1]), round(ys[1])
        return math.floor(xs[0]), math.floor(ys[0]), math.ceil(xs[1]), math.ceil(ys[1])

    def _rasterize(self, sprite: int, part: Rect) -> Words:
        """As wgsl/lib/sprites.wgsl reads it."""
        font, glyph, (width, height) = self.font, sprite >> 4, size_of(part)
        if font.has_bitmaps and (png := font.shaper.get_glyph_color_png(glyph).data):
            return _bitmap(png, self._box(sprite), part).view(np.uint32).ravel()
        raster = hb.RasterPaint() if self.color else hb.RasterDraw()
        # HarfBuzz stores rows from the least y, so with y turned down they come top first.
        raster.transform = self.x_scale, 0, 0, -self.y_scale, (sprite & 3) / 4, (sprite >> 2 & 3) / 4
        raster.extents = hb.RasterExtents(*part[:2], width, height if self.color else -height // 4 * -4, 0)
        if self.color:
            raster.foreground = hb.Color(
                red=self.color[0], green=self.color[1], blue=self.color[2], alpha=255
            )
            raster.paint_glyph(font.shaper, glyph)
        else:
            raster.draw_glyph(font.shaper, glyph)
        if (image := raster.render()) is None:
            raise DamagedFile("a glyph of the font cannot be drawn", field="font")
        stride = image.extents.stride
        if self.color:
            straight = Image.frombytes("RGBA", (width, height), image.buffer, "raw", "BGRa", stride)
            return np.frombuffer(straight.tobytes(), np.uint32)
        lines = np.frombuffer(image.buffer, np.uint8).reshape(-1, 4, stride)[..., :width]
        return lines.swapaxes(1, 2).ravel().view(np.uint32)


def _bitmap(png: bytes, whole: Rect, part: Rect) -> Pixels:
    try:
        file = PngImagePlugin.PngImageFile(io.BytesIO(png))
        if max(file.size) > _MAX_BITMAP_SIDE:
            raise ValueError
        image = file.convert("RGBA")
    except (OSError, SyntaxError, ValueError):
        raise DamagedFile("a picture in the font is damaged", field="font") from None
    left, top, right, bottom = (
        (edge - whole[axis]) * image.size[axis] / (whole[axis + 2] - whole[axis])
        for edge, axis in zip(part, (0, 1, 0, 1), strict=True)
    )
    return np.asarray(image.resize(size_of(part), Image.Resampling.BICUBIC, (left, top, right, bottom)))
