"""Pictures of single glyphs: outlines and COLR by HarfBuzz's rasteriser, bitmaps by Pillow."""

import io
import math
from typing import NamedTuple

import numpy as np
import uharfbuzz as hb
from PIL import Image, PngImagePlugin

from compositor.errors import DamagedFile
from compositor.text.font import Font
from compositor.util.pixels import Pixels
from compositor.util.rects import Rect

Rgb = tuple[int, int, int]

_MAX_BITMAP_SIDE = 2048


class Pose(NamedTuple):
    """A glyph on a pixel grid: pixels per font unit, and how far its origin lies into pixel (0, 0)."""

    font: Font
    glyph: int
    x_scale: float
    y_scale: float
    x_shift: float
    y_shift: float


def pixel_box(pose: Pose) -> Rect:
    left, top, right, bottom = pose.font.outline(pose.glyph) or (0, 0, 0, 0)
    xs = left * pose.x_scale + pose.x_shift, right * pose.x_scale + pose.x_shift
    ys = top * pose.y_scale + pose.y_shift, bottom * pose.y_scale + pose.y_shift
    if pose.font.has_bitmaps:  # Stretched to fill whole pixels.
        return round(xs[0]), round(ys[0]), round(xs[1]), round(ys[1])
    return math.floor(xs[0]), math.floor(ys[0]), math.ceil(xs[1]), math.ceil(ys[1])


def rasterize(pose: Pose, part: Rect, color: Rgb | None) -> Pixels:
    """A part of the glyph's pixel box: H×W coverage or, given the text's colour, H×W×4 straight RGBA."""
    font = pose.font
    if font.has_bitmaps and (png := font.shaper.get_glyph_color_png(pose.glyph).data):
        return _bitmap(png, pixel_box(pose), part)
    left, top, right, bottom = part
    width, height = right - left, bottom - top
    raster = hb.RasterPaint() if color else hb.RasterDraw()
    # HarfBuzz stores rows from the least y, so with y turned down they come top first.
    raster.transform = pose.x_scale, 0, 0, -pose.y_scale, pose.x_shift, pose.y_shift
    raster.extents = hb.RasterExtents(left, top, width, height, 0)
    if color:
        raster.foreground = hb.Color(red=color[0], green=color[1], blue=color[2], alpha=255)
        raster.paint_glyph(font.shaper, pose.glyph)
    else:
        raster.draw_glyph(font.shaper, pose.glyph)
    if (image := raster.render()) is None:
        raise DamagedFile("a glyph of the font cannot be drawn", field="font")
    stride = image.extents.stride
    if color:
        return np.asarray(Image.frombytes("RGBA", (width, height), image.buffer, "raw", "BGRa", stride))
    return np.frombuffer(image.buffer, np.uint8).reshape(height, stride)[:, :width]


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
    size = part[2] - part[0], part[3] - part[1]
    return np.asarray(image.resize(size, Image.Resampling.BICUBIC, (left, top, right, bottom)))
