"""A face, and a face at one weight and slant."""

from functools import lru_cache, partial
from typing import NamedTuple, Self

import uharfbuzz as hb

from compositor.errors import UnsupportedFile
from compositor.text.fonts.faces import family_of, glyphs_of, has_cluster, is_italic, weight_called

# HarfBuzz works in whole units, this many to the em. Shaping is the same at every size.
EM = 1 << 14

REGULAR, BOLD = 400, 600
_EMBOLDEN = 0.02
_SLANT, _SLANT_DEGREES = 0.25, -14  # As in CSS.
_OUTLINES_CACHED = 4096
_BITMAP_TABLES = {
    "sbix": "an sbix picture that is not a PNG",
    "CBDT": "a CBDT bitmap that is not a PNG",
    "EBDT": "a black-and-white bitmap (EBDT)",
    "bdat": "a black-and-white bitmap (bdat)",
}

Variations = tuple[tuple[str, float], ...]


class Face(NamedTuple):
    id: str
    shaper: hb.Face
    family: str
    axes: frozenset[str]
    weight: float
    """When none is asked for."""
    italic: bool

    @classmethod
    def of(cls, id: str, face: hb.Face) -> Self:
        axes = frozenset(axis.tag for axis in face.axis_infos)
        weight = REGULAR if "wght" in axes else hb.Font(face).get_style_value(hb.StyleTag.WEIGHT)
        return cls(id, face, family_of(face) or id, axes, weight, is_italic(face))

    def called(self, name: str) -> Self:
        """The name that it was asked for by also sets it apart from its family's other faces."""
        return self._replace(family=name, weight=weight_called(self.shaper, name) or self.weight)

    def distance(self, weight: float, italic: bool) -> tuple[bool, float]:
        """How ill it suits a style. Between two weights, bold takes the heavier and the rest the lighter."""
        lean = 0.5 if weight > 500 else -0.5
        return self.italic != italic, 0 if "wght" in self.axes else abs(self.weight - weight - lean)


class Font:
    def __init__(self, face: Face, weight: float, italic: bool, axes: Variations = ()) -> None:
        self.key = face.id, weight, italic, axes
        self.shaper = hb.Font(face.shaper)
        self.shaper.scale = EM, EM
        self.has_bitmaps: bool = face.shaper.has_color_png
        self.colored: bool = self.has_bitmaps or face.shaper.has_color_paint or face.shaper.has_color_layers
        has_emoji = self.colored or face.shaper.has_color_svg or self.shaper.get_nominal_glyph(ord("😀"))
        self.only_emoji = bool(has_emoji) and not any(map(self.shaper.get_nominal_glyph, b"Aa"))
        self.outline = lru_cache(_OUTLINES_CACHED)(partial(_outline, self.shaper, self.colored))
        self._bitmaps = next(
            (_BITMAP_TABLES[tag] for tag in face.shaper.table_tags if tag in _BITMAP_TABLES), None
        )

        variations = {"wght": weight}
        if "wght" not in face.axes and weight >= BOLD > face.weight and not self.colored:
            self.shaper.synthetic_bold = _EMBOLDEN
        if italic and not face.italic:
            if "ital" in face.axes:
                variations["ital"] = 1
            elif "slnt" in face.axes:
                variations["slnt"] = _SLANT_DEGREES
            elif not (self.only_emoji or self.has_bitmaps):
                self.shaper.synthetic_slant = _SLANT
        self.shaper.set_variations(variations | dict(axes))
        extents = self.shaper.get_font_extents("ltr")
        self.ascent: int = extents.ascender
        self.descent: int = -extents.descender
        tags, metric = hb.OTMetricsTag, self.shaper.get_metric_position
        under, across = (
            metric(tags.UNDERLINE_OFFSET) or -EM // 10,
            metric(tags.STRIKEOUT_OFFSET) or EM * 3 // 10,
        )
        self.underline: tuple[int, int] = under, under - (metric(tags.UNDERLINE_SIZE) or EM // 16)
        self.strike: tuple[int, int] = across, across - (metric(tags.STRIKEOUT_SIZE) or EM // 16)
        """How far above the baseline the top and the bottom of each rule lie."""

    def has(self, cluster: str) -> bool:
        return has_cluster(self.shaper, cluster)

    def check_drawable(self, cluster: str) -> None:
        """HarfBuzz leaves a bitmap of a kind that it does not know blank."""
        glyphs = glyphs_of(self.shaper, cluster) if self._bitmaps and cluster.strip() else []
        if glyphs and not any(map(self._is_drawn, glyphs)):
            cause = f"the font has {cluster!r} as {self._bitmaps}, which is not drawn"
            raise UnsupportedFile(cause, field="font")

    def _is_drawn(self, glyph: int) -> bool:
        """Bitmap fonts often give a glyph an outline of two lone points, which only states its size."""
        if self.shaper.get_glyph_color_png(glyph).data or _is_layered(self.shaper.face, glyph):
            return True
        raster = hb.RasterDraw()
        raster.transform = 32 / EM, 0, 0, 32 / EM, 0, 0
        raster.extents = hb.RasterExtents(-32, -32, 96, 96, 0)
        raster.draw_glyph(self.shaper, glyph)
        return any(raster.render().buffer)


def _is_layered(face: hb.Face, glyph: int) -> bool:
    return bool(face.glyph_has_color_paint(glyph) or face.get_glyph_color_layers(glyph))


def _outline(font: hb.Font, colored: bool, glyph: int) -> tuple[float, float, float, float]:
    """Left, top, right and bottom in `EM` units, with y down."""
    if not colored and font.face.has_color_svg and len(font.face.get_glyph_color_svg(glyph)):
        cause = "the font's glyphs are OpenType-SVG, which is not drawn; use a COLR or bitmap version of it"
        raise UnsupportedFile(cause, field="font")
    box = font.get_glyph_extents(glyph)
    if box is None or not box.width or not box.height:
        return 0, 0, 0, 0
    left, top = float(box.x_bearing), float(-box.y_bearing)
    return left, top, left + box.width, top - box.height
