"""A face at one weight, and the choice among several of them."""

from collections.abc import Hashable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple, Self

import uharfbuzz as hb
from icu import Char, UProperty

from compositor.assets.fonts import name_character
from compositor.errors import InvalidInput

# HarfBuzz works in whole units, this many to the em. Shaping is the same at every size.
EM = 1 << 14

_REGULAR, _BOLD = 400, 600
_EMBOLDEN = 0.02
_OUTLINES_KEPT = 4096
_AS_TEXT, _AS_EMOJI = "\ufe0e", "\ufe0f"
# Emoji fonts also hold the space, digits, © and ™, all of which come before the arrows.
_FIRST_PICTURE = "\u2190"


class Face(NamedTuple):
    id: str
    shaper: hb.Face
    nbytes: int
    variable: bool
    weight: float
    """When none is asked for."""

    @classmethod
    def of(cls, id: str, face: hb.Face) -> Self:
        variable = any(axis.tag == "wght" for axis in face.axis_infos)
        weight = _REGULAR if variable else hb.Font(face).get_style_value(hb.StyleTag.WEIGHT)
        return cls(id, face, len(face.blob), variable, weight)


class Font:
    def __init__(self, face: Face, weight: float) -> None:
        self.key: Hashable = face.id, weight
        self.nbytes = face.nbytes  # It keeps the face alive, whatever the cache does with that.
        self.shaper = hb.Font(face.shaper)
        self.shaper.scale = EM, EM
        self.has_bitmaps: bool = face.shaper.has_color_png
        self.colored: bool = self.has_bitmaps or face.shaper.has_color_paint or face.shaper.has_color_layers
        self.only_emoji = self.colored and not self.shaper.get_nominal_glyph(ord("A"))
        self.outline = lru_cache(_OUTLINES_KEPT)(partial(_outline, self.shaper))
        if face.variable:
            self.shaper.set_variations({"wght": weight})
        elif weight >= _BOLD > face.weight and not self.colored:
            self.shaper.synthetic_bold = _EMBOLDEN

    def has(self, cluster: str) -> bool:
        if len(cluster) == 1 and self.shaper.get_nominal_glyph(ord(cluster)):
            return True
        # Shaping also finds what can be composed or decomposed, odd spaces, and what needs no glyph.
        buffer = hb.Buffer()
        buffer.add_str(cluster)
        buffer.guess_segment_properties()
        hb.shape(self.shaper, buffer)
        return all(glyph.codepoint for glyph in buffer.glyph_infos)


def _outline(font: hb.Font, glyph: int) -> tuple[int, int, int, int] | None:
    """A glyph's left, top, right and bottom in `EM` units with y down, or None for a blank."""
    box = font.get_glyph_extents(glyph)
    if box is None or not box.width or not box.height:
        return None
    return box.x_bearing, -box.y_bearing, box.x_bearing + box.width, -box.y_bearing - box.height


def font_for(cluster: str, fonts: Sequence[Font]) -> Font:
    """The first font that has the whole grapheme cluster, with colour fonts first for emoji."""
    if _is_emoji(cluster):
        fonts = sorted(fonts, key=lambda font: not font.colored)
    elif cluster < _FIRST_PICTURE or _AS_TEXT in cluster:
        fonts = sorted(fonts, key=lambda font: font.only_emoji)
    for font in fonts:
        if font.has(cluster):
            return font
    missing = [character for character in cluster if not any(font.has(character) for font in fonts)]
    names = name_character(missing[0]) if missing else " with ".join(map(name_character, cluster[:4]))
    raise InvalidInput(f"no font has {names}; add one that does to `font`", field="text")


@lru_cache(maxsize=4096)
def _is_emoji(cluster: str) -> bool:
    if _AS_TEXT in cluster:
        return False
    return _AS_EMOJI in cluster or any(
        Char.hasBinaryProperty(ord(character), UProperty.EMOJI_PRESENTATION) for character in cluster
    )
