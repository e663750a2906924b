"""Text that has been set, ready to be drawn at any scale and in any number of tiles."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PIL import Image

from compositor.assets.cache import ByteCache
from compositor.errors import LimitExceeded
from compositor.scene.values import Rgba
from compositor.text.font import EM, Font
from compositor.text.glyphs import Pose, Rect, Rgb, pixel_box, rasterize
from compositor.util.pixels import Pixels

_PHASES = 4  # A glyph is placed to this fraction of a pixel, and has a picture for each.
_LARGEST_KEPT = 512 * 512  # Of a larger glyph only the part in the window is drawn.
_MAX_EM_PIXELS = 1_000_000  # HarfBuzz's rasteriser works in fixed point.
# Glyphs heaped on each other may cover the window this often, beyond an allowance that is quick anyway.
_MAX_OVERDRAW, _FREE_PIXELS = 16, 1 << 26


class Placed(NamedTuple):
    """A glyph that paints something, with its origin and its bounds in box pixels."""

    font: Font
    glyph: int
    x: float
    y: float
    bounds: tuple[float, float, float, float]


class _Sprite(NamedTuple):
    box: Rect
    pixels: Pixels | None
    nbytes: int


@dataclass(frozen=True, eq=False)
class TextBlock:
    key: Hashable
    width: float
    height: float
    """The layout box: the layer's where it has one, else the text's, in whole pixels and at least one."""
    ink: tuple[float, float, float, float]
    """Left, top, right and bottom of all that it paints, which may overflow the box. All 0 for blank text."""
    size: float
    """The font size, after any shrinking."""
    lines: int
    color: Rgba
    glyphs: list[Placed]
    cache: ByteCache

    @property
    def nbytes(self) -> int:
        return 1000 + 400 * len(self.glyphs)

    def draw(self, scale: tuple[float, float], window: Rect) -> Pixels:
        """Straight RGBA8 of the box magnified by `scale`, cut to a window in magnified pixels."""
        if self.size * max(scale) > _MAX_EM_PIXELS:
            raise LimitExceeded(f"the text would be drawn at a size above {_MAX_EM_PIXELS:,}", field="size")
        red, green, blue = (round(channel * 255) for channel in self.color[:3])
        left, top, right, bottom = window
        # Coverage is summed, not blended, so that letters that join leave no seam.
        words = np.zeros((bottom - top, right - left), "<u4")
        pictures = []
        for where, part in self._parts(scale, window, (red, green, blue)):
            if part.ndim == 2:
                words[where] += part
            else:
                pictures.append((where, part))
        np.minimum(words, 255, out=words)
        words <<= 24
        words |= red | green << 8 | blue << 16
        pixels = words.view(np.uint8).reshape(*words.shape, 4)
        for where, part in pictures:
            both = Image.alpha_composite(Image.fromarray(pixels[where]), Image.fromarray(part))
            pixels[where] = np.asarray(both)
        if self.color[3] < 1:
            pixels[..., 3] = np.rint(np.arange(256) * self.color[3]).astype(np.uint8)[pixels[..., 3]]
        return pixels

    def _parts(
        self, scale: tuple[float, float], window: Rect, color: Rgb
    ) -> Iterator[tuple[tuple[slice, slice], Pixels]]:
        """Each glyph's pixels in the window, and where in it they lie."""
        sx, sy = scale
        left, top, right, bottom = window
        allowance = _FREE_PIXELS + _MAX_OVERDRAW * (right - left) * (bottom - top)
        for font, glyph, origin_x, origin_y, bounds in self.glyphs:
            if not (left - 1 < bounds[2] * sx and bounds[0] * sx < right + 1):
                continue
            if not (top - 1 < bounds[3] * sy and bounds[1] * sy < bottom + 1):
                continue
            x, x_phase = divmod(round(origin_x * sx * _PHASES), _PHASES)
            y, y_phase = divmod(round(origin_y * sy * _PHASES), _PHASES)
            pose = Pose(
                font, glyph, self.size * sx / EM, self.size * sy / EM, x_phase / _PHASES, y_phase / _PHASES
            )
            box, kept, _ = self._sprite(pose, color)
            x0, y0 = max(box[0], left - x), max(box[1], top - y)
            x1, y1 = min(box[2], right - x), min(box[3], bottom - y)
            if x0 >= x1 or y0 >= y1:
                continue
            if (allowance := allowance - (x1 - x0) * (y1 - y0)) < 0:
                raise LimitExceeded("too many of the text's glyphs lie on top of each other", field="text")
            if kept is None:
                part = rasterize(pose, (x0, y0, x1, y1), color)
            else:
                part = kept[y0 - box[1] : y1 - box[1], x0 - box[0] : x1 - box[0]]
            yield (slice(y + y0 - top, y + y1 - top), slice(x + x0 - left, x + x1 - left)), part

    def _sprite(self, pose: Pose, color: Rgb) -> _Sprite:
        def make() -> _Sprite:
            box = pixel_box(pose)
            if not 0 < (box[2] - box[0]) * (box[3] - box[1]) <= _LARGEST_KEPT:
                return _Sprite(box, None, 0)
            pixels = rasterize(pose, box, color)
            return _Sprite(box, pixels, pixels.nbytes + 700)

        return self.cache.get(("glyph", pose.font.key, pose[1:], pose.font.colored and color), make)
