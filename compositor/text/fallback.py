"""Which face of the listed fonts suits a style, and which font draws each character."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import uharfbuzz as hb

from compositor.errors import InvalidInput
from compositor.text.font import Face, Font, Variations
from compositor.text.fonts import (
    BUILT_IN_EMOJI,
    BUILT_IN_FONT,
    BUILT_IN_ITALIC,
    has_property,
    name_character,
)
from compositor.text.fonts.faces import regions_for
from compositor.text.fonts.installed import what_to_install

_AS_TEXT, _AS_EMOJI = "\ufe0e", "\ufe0f"
# Emoji fonts also hold the space, digits, © and ™, all of which come before the arrows.
_FIRST_EMOJI = "\u2190"
_CHOICES_CACHED = 4096


class FontFile(NamedTuple):
    faces: list[Face]
    nbytes: int

    def family_for(self, lang: str | None) -> list[Face]:
        """The faces of the family that is meant for the language, or else of the first."""
        words = regions_for(lang)
        meant = next(
            (face for word in words for face in self.faces if word in face.family.split()), self.faces[0]
        )
        return [face for face in self.faces if face.family == meant.family]


class Fallback:
    """The listed fonts, the built-in ones and the installed ones that stand in for them, in one style."""

    def __init__(
        self,
        files: Sequence[FontFile],
        stand_ins: Sequence[FontFile],
        weight: float | None,
        italic: bool,
        lang: str | None,
        axes: Variations = (),
    ) -> None:
        # It keeps them alive, cached or not.
        self.nbytes = 50_000 + sum(file.nbytes for file in (*files, *stand_ins))
        faces = [face for file in files for face in file.family_for(lang)]
        first = faces[0] if faces else _built_in(BUILT_IN_FONT)
        weight, slanted = weight or first.weight, italic or first.italic
        self.weight, self.italic = weight, slanted
        places = {face.family: place for place, face in reversed(list(enumerate(faces)))}
        faces.sort(key=lambda face: (places[face.family], face.distance(weight, slanted)))
        faces += _built_in(BUILT_IN_ITALIC if italic else BUILT_IN_FONT), _built_in(BUILT_IN_EMOJI)
        faces += (file.faces[0] for file in stand_ins)
        fonts = [Font(face, weight, italic, axes) for face in faces]
        self.primary = next(font for font in fonts if not font.only_emoji)
        """It places the baseline and the rules."""
        self.font_for = lru_cache(_CHOICES_CACHED)(partial(_font_for, fonts))
        self.lacks = lru_cache(_CHOICES_CACHED)(lambda cluster: not any(font.has(cluster) for font in fonts))


@cache
def _built_in(path: Path) -> Face:
    return Face.of(path.stem, hb.Face(hb.Blob.from_file_path(path)))


def _font_for(fonts: Sequence[Font], cluster: str) -> Font:
    """The first font that has the whole grapheme cluster, with emoji fonts first for emoji."""
    if _is_emoji(cluster):
        fonts = sorted(fonts, key=lambda font: not (font.colored or font.only_emoji))
    elif (cluster < _FIRST_EMOJI and not cluster.isalpha()) or _AS_TEXT in cluster:
        fonts = sorted(fonts, key=lambda font: font.only_emoji)
    for font in fonts:
        if font.has(cluster):
            font.check_drawable(cluster)
            return font
    raise no_font_has(cluster, lambda character: not any(font.has(character) for font in fonts))


def no_font_has(cluster: str, is_lacking: Callable[[str], bool]) -> InvalidInput:
    """It names one character, unless fonts have each of them but none has all."""
    missing = next(filter(is_lacking, cluster), cluster[:4])
    names, advice = " with ".join(map(name_character, missing)), what_to_install(missing[0])
    return InvalidInput(f"no font has {names}: {advice}give `font` a file that has it", field="text")


def _is_emoji(cluster: str) -> bool:
    if _AS_TEXT in cluster:
        return False
    return _AS_EMOJI in cluster or any(
        character >= _FIRST_EMOJI and has_property(character, "Emoji_Presentation") for character in cluster
    )
