"""Which face of the listed fonts suits a style, and which font draws each character."""

from collections.abc import Sequence
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import uharfbuzz as hb

from compositor.assets.fonts import (
    BUILT_IN_EMOJI,
    BUILT_IN_FONT,
    BUILT_IN_ITALIC,
    has_property,
    name_character,
)
from compositor.errors import InvalidInput
from compositor.text.font import Face, Font

_AS_TEXT, _AS_EMOJI = "\ufe0e", "\ufe0f"
# Emoji fonts also hold the space, digits, © and ™, all of which come before the arrows.
_FIRST_PICTURE = "\u2190"
_CHOICES_CACHED = 4096

# The faces of a CJK collection claim the same characters and code pages. Only a word in the name differs.
_SIMPLIFIED, _TRADITIONAL = ("SC", "CN", "GB"), ("TC", "TW")
_HONG_KONG = ("HK", "HC", *_TRADITIONAL)
_REGIONS = {"ja": ("JP", "J"), "ko": ("KR", "K"), "zh": _SIMPLIFIED, "yue": _HONG_KONG}
_CHINESE = {"hans": _SIMPLIFIED, "hk": _HONG_KONG, "mo": _HONG_KONG, "hant": _TRADITIONAL, "tw": _TRADITIONAL}


class FontFile(NamedTuple):
    faces: list[Face]
    nbytes: int

    def family_for(self, lang: str | None) -> list[Face]:
        """The faces of the family that is meant for the language, or else of the first."""
        language, *subtags = (lang or "").lower().split("-")
        words = _REGIONS.get(language, ())
        if language in ("zh", "yue"):
            words = next((_CHINESE[subtag] for subtag in _CHINESE if subtag in subtags), words)
        meant = next(
            (face for word in words for face in self.faces if word in face.family.split()), self.faces[0]
        )
        return [face for face in self.faces if face.family == meant.family]


class Fallback:
    """The listed fonts and then the built-in ones, in one style."""

    def __init__(
        self, files: Sequence[FontFile], weight: float | None, italic: bool, lang: str | None
    ) -> None:
        self.nbytes = 50_000 + sum(file.nbytes for file in files)  # It keeps them alive, cached or not.
        faces = [face for file in files for face in file.family_for(lang)]
        first = faces[0] if faces else _built_in(BUILT_IN_FONT)
        weight, slanted = weight or first.weight, italic or first.italic
        places = {face.family: place for place, face in reversed(list(enumerate(faces)))}
        faces.sort(key=lambda face: (places[face.family], face.distance(weight, slanted)))
        faces += _built_in(BUILT_IN_ITALIC if italic else BUILT_IN_FONT), _built_in(BUILT_IN_EMOJI)
        fonts = [Font(face, weight, italic) for face in faces]
        self.primary = next(font for font in fonts if not font.only_emoji)
        """It places the baseline and the rules."""
        self.font_for = lru_cache(_CHOICES_CACHED)(partial(_font_for, fonts))


@cache
def _built_in(path: Path) -> Face:
    return Face.of(path.stem, hb.Face(hb.Blob.from_file_path(path)))


def _font_for(fonts: Sequence[Font], cluster: str) -> Font:
    """The first font that has the whole grapheme cluster, with emoji fonts first for emoji."""
    if _is_emoji(cluster):
        fonts = sorted(fonts, key=lambda font: not (font.colored or font.only_emoji))
    elif (cluster < _FIRST_PICTURE and not cluster.isalpha()) or _AS_TEXT in cluster:
        fonts = sorted(fonts, key=lambda font: font.only_emoji)
    for font in fonts:
        if font.has(cluster):
            font.check_drawable(cluster)
            return font
    missing = [character for character in cluster if not any(font.has(character) for font in fonts)]
    names = name_character(missing[0]) if missing else " with ".join(map(name_character, cluster[:4]))
    raise InvalidInput(f"no font has {names}; add one that does to `font`", field="text")


def _is_emoji(cluster: str) -> bool:
    if _AS_TEXT in cluster:
        return False
    return _AS_EMOJI in cluster or any(
        character >= _FIRST_PICTURE and has_property(character, "Emoji_Presentation") for character in cluster
    )
