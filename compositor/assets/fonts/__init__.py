"""The font that comes with the package, so that text is the same on every machine."""

from pathlib import Path

BUILT_IN_FONT = Path(__file__).with_name("InterVariable.ttf")
BUILT_IN_FAMILY = "Inter Variable"


def name_character(character: str) -> str:
    from icu import Char, UCharNameChoice

    return f"U+{ord(character):04X} {Char.charName(ord(character), UCharNameChoice.EXTENDED_CHAR_NAME)}"


def is_ignorable(character: str) -> bool:
    """Joiners, direction marks and the like, which need no glyph."""
    from icu import Char, UProperty

    return bool(Char.hasBinaryProperty(ord(character), UProperty.DEFAULT_IGNORABLE_CODE_POINT))
