"""The fonts that come with the package, so that text is the same on every machine."""

import unicodedata
from functools import lru_cache
from pathlib import Path

BUILT_IN_FONT = Path(__file__).with_name("InterVariable.ttf")
BUILT_IN_ITALIC = Path(__file__).with_name("InterVariable-Italic.ttf")
BUILT_IN_EMOJI = Path(__file__).with_name("NotoColorEmoji.ttf")


def name_character(character: str) -> str:
    return f"U+{ord(character):04X} {unicodedata.name(character, '')}".rstrip()


def is_ignorable(character: str) -> bool:
    """Joiners, direction marks and the like, which need no glyph."""
    return has_property(character, "Default_Ignorable_Code_Point")


@lru_cache(maxsize=8192)
def has_property(character: str, name: str) -> bool:
    """For the Unicode properties that `unicodedata` lacks, and that no ASCII character has."""
    if character.isascii():
        return False
    import regex

    return bool(regex.match(rf"\p{{{name}}}", character))
