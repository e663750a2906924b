"""Glyphs as sprites in an atlas: outlines and COLR by HarfBuzz's rasteriser, bitmaps by Pillow."""

import io
import math
import struct
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
import uharfbuzz as hb
from numpy.typing import NDArray
from PIL import Image, PngImagePlugin

from compositor.devices.atlas import Atlas
from compositor.devices.protocol import Words
from compositor.errors import DamagedFile, LimitExceeded
from compositor.text.font import EM, Font
from compositor.text.paragraph import Shaped
from compositor.util.cache import ByteCache
from compositor.util.pixels import Pixels
from compositor.util.rects import Rect, area_of, grown, in_blocks, of_blocks, overlap, parts_of, size_of

Bounds = tuple[float, float, float, float]
"""Like a `Rect`, it is left, top, right and bottom."""
Scale = tuple[float, float]
Rgb = tuple[int, int, int]
Sprite = int | tuple[int, Rect]
"""A glyph's number × 16, plus how many quarters of a pixel it lies down (× 4) and across; or a part of that."""
Placed = tuple[Sprite, int, int]
"""With the pixel that its origin is in."""

# A larger glyph is cut along a grid of its own, so that any window on it has the same pixels.
_CELL = 512
_MAX_EM_PIXELS = 1_000_000  # HarfBuzz's rasteriser works in fixed point.
_MAX_BITMAP_SIDE = 2048
_FULL_BYTES = 4 << 20  # An atlas of this size takes no more sprites, and another is begun.
_pack = struct.Struct("6q").pack


class GlyphRun:
    """Glyphs of one font and size. Blanks are left out. Most runs are too short for NumPy to pay."""

    def __init__(self, font: Font, unit: float, turn: complex = 1) -> None:
        """`unit` is box pixels to one of the font's units. `turn` is the cosine and the sine of each glyph's angle."""
        self.font, self.unit, self.turn = font, unit, turn
        self.glyphs: list[tuple[int, float, float, float, float, float, float]] = []
        """Each one's number, its origin and its bounds."""

    def add(self, shaped: Shaped, lefts: list[float], baseline: float) -> None:
        unit, outline, append = self.unit, self.font.outline, self.glyphs.append
        for glyph, position, x in zip(shaped.glyphs, shaped.positions, lefts, strict=False):
            left, top, right, bottom = outline(number := glyph.codepoint)
            if left != right:
                x, y = x + position.x_offset * unit, baseline - position.y_offset * unit
                append((number, x, y, x + left * unit, y + top * unit, x + right * unit, y + bottom * unit))

    def turned(self, turn: complex, to: complex) -> "GlyphRun":
        """About (0, 0), which then goes to a point."""
        run = GlyphRun(self.font, self.unit, turn)
        for number, x, y, left, top, right, bottom in self.glyphs:
            origin = to + turn * complex(x, y)
            run.glyphs.append(
                (number, origin.real, origin.imag, *_turned((left, top, right, bottom), turn, to))
            )
        return run

    @property
    def ink(self) -> Bounds:
        """With half a pixel more, for the rounding of glyphs' places."""
        _, _, _, lefts, tops, rights, bottoms = zip(*self.glyphs, strict=True)
        return min(lefts) - 0.5, min(tops) - 0.5, max(rights) + 0.5, max(bottoms) + 0.5

    def sprites(
        self, scale: Scale, window: Rect, color: Rgb | None, cache: ByteCache, spend: Callable[[float], None]
    ) -> tuple[Atlas, NDArray[np.int64]] | None:
        """Those in a window on the magnified box. Each has its bounds there, its first word and its stride."""
        (across, down), placed, area = scale, list[Placed](), 0.0
        x0, y0, x1, y1 = (edge / max(by, 1e-12) for edge, by in zip(grown(window, 2), scale * 2, strict=True))
        for number, x, y, left, top, right, bottom in self.glyphs:
            if left < x1 and top < y1 and right > x0 and bottom > y0:
                column, line = round(4.0 * across * x), round(4.0 * down * y)
                placed.append((number * 16 + (line & 3) * 4 + (column & 3), column >> 2, line >> 2))
                area += (right - left) * (bottom - top)
        if not placed:
            return None
        if self.unit * EM * max(scale) > _MAX_EM_PIXELS:
            raise LimitExceeded(f"the text would be drawn at a size above {_MAX_EM_PIXELS:,}", field="size")
        spend(min(area * across * down, len(placed) * area_of(grown(window, _CELL))) * (4 if color else 1))
        strike = Strike(self.font, self.unit * across, self.unit * down, color, self.turn)
        return strike.sprites(placed, window, cache)


def _turned(bounds: Bounds, turn: complex, to: complex = 0) -> Bounds:
    corners = [to + turn * complex(x, y) for x in bounds[::2] for y in bounds[1::2]]
    xs, ys = [corner.real for corner in corners], [corner.imag for corner in corners]
    return min(xs), min(ys), max(xs), max(ys)


class _Page(Atlas):
    def __init__(self) -> None:
        super().__init__()
        self.places: dict[Sprite, tuple[int, int, int, int, int]] = {}
        """Each one's bounds about its origin, and its first word."""
        self.lock = threading.Lock()

    @property
    def nbytes(self) -> int:
        return 4 * self.length + 300 * len(self.places)


class Strike(NamedTuple):
    """A font at one size, in pixels to its unit. Only a colour font has the text's colour."""

    font: Font
    x_scale: float
    y_scale: float
    color: Rgb | None
    turn: complex

    def sprites(
        self, placed: list[Placed], window: Rect, cache: ByteCache
    ) -> tuple[Atlas, NDArray[np.int64]] | None:
        (page,) = cache.found([key := ("atlas", self.font.key, *self[1:])])
        if not (page and page.places.keys() >= {sprite for sprite, _, _ in placed}):
            if not (placed := list(self._in_cells(placed, window))):
                return None
            page = page if page and page.nbytes < _FULL_BYTES else _Page()
            with page.lock:
                self._add(page, dict.fromkeys(sprite for sprite, _, _ in placed if sprite not in page.places))
            cache.put(key, page)
        packed, places = [], page.places
        for sprite, x, y in placed:
            left, top, right, bottom, start = places[sprite]
            packed.append(_pack(left + x, top + y, right + x, bottom + y, start, right - left))
        return page, np.frombuffer(b"".join(packed), np.int64).reshape(-1, 6)

    def _in_cells(self, placed: list[Placed], window: Rect) -> Iterator[Placed]:
        for sprite, x, y in placed:
            assert isinstance(sprite, int)
            if max(size_of(box := self._box(sprite))) <= _CELL:
                yield sprite, x, y
                continue
            seen = in_blocks((window[0] - x, window[1] - y, window[2] - x, window[3] - y), _CELL, _CELL)
            if part := overlap(box, of_blocks(seen, _CELL, _CELL)):
                yield from (((sprite, cell), x, y) for cell in parts_of(part, _CELL, _CELL))

    def _add(self, page: _Page, sprites: Iterable[Sprite]) -> None:
        """Other threads see a place only once its texels are there."""
        texels, places, start = [np.empty(0, np.uint32)], {}, page.length
        for each in sprites:
            sprite, part = (each, self._box(each)) if isinstance(each, int) else each
            places[each] = *part, start
            if min(size_of(part)) > 0:
                texels.append(self._rasterize(sprite, part))
                start += len(texels[-1])
        page.add(texels)
        page.places |= places

    def _box(self, sprite: int) -> Rect:
        left, top, right, bottom = _turned(self.font.outline(sprite >> 4), self.turn)
        xs = [edge * self.x_scale + (sprite & 3) / 4 for edge in (left, right)]
        ys = [edge * self.y_scale + (sprite >> 2 & 3) / 4 for edge in (top, bottom)]
        if self.font.has_bitmaps:  # Stretched to fill whole pixels.
            return round(xs[0]), round(ys[0]), round(xs[1]), round(ys[1])
        return math.floor(xs[0]), math.floor(ys[0]), math.ceil(xs[1]), math.ceil(ys[1])

    def _rasterize(self, sprite: int, part: Rect) -> Words:
        """As wgsl/lib/sprites.wgsl reads it."""
        font, glyph, (width, height) = self.font, sprite >> 4, size_of(part)
        if self.color and self.turn != 1:
            return self._turned_picture(sprite, part)
        if font.has_bitmaps and (png := font.shaper.get_glyph_color_png(glyph).data):
            return _bitmap(png, self._box(sprite), part).view(np.uint32).ravel()
        raster = hb.RasterPaint() if self.color else hb.RasterDraw()
        # HarfBuzz stores lines from the least y, so with y turned down they come top first.
        (across, down), cos, sin = self[1:3], self.turn.real, self.turn.imag
        axes = across * cos, down * sin, across * sin, -down * cos
        raster.transform = *axes, (sprite & 3) / 4, (sprite >> 2 & 3) / 4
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

    def _turned_picture(self, sprite: int, part: Rect) -> Words:
        """HarfBuzz paints nothing under a rotation, and a bitmap has to be resampled anyway."""
        outline = self.font.outline(sprite >> 4)
        scale = min(
            2 * max(self[1:3]), _MAX_BITMAP_SIDE / max(outline[2] - outline[0], outline[3] - outline[1])
        )
        upright = Strike(self.font, scale, scale, self.color, 1)
        if min(size_of(box := upright._box(sprite & ~15))) <= 0:
            return np.zeros(area_of(part), np.uint32)
        image = Image.frombytes("RGBA", size_of(box), upright._rasterize(sprite & ~15, box).tobytes())
        across, down = scale / self.turn / self.x_scale, 1j * scale / self.turn / self.y_scale
        start = (
            across * (part[0] - (sprite & 3) / 4)
            + down * (part[1] - (sprite >> 2 & 3) / 4)
            - complex(*box[:2])
        )
        to_upright = across.real, down.real, start.real, across.imag, down.imag, start.imag
        turned = image.transform(size_of(part), Image.Transform.AFFINE, to_upright, Image.Resampling.BILINEAR)
        return np.frombuffer(turned.tobytes(), np.uint32)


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
