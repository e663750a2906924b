"""What a face says of itself: its names, its style, and the characters and languages that it is for."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, Protocol, TypeVar

import uharfbuzz as hb

_NAMES = hb.OTNameIdPredefined

# The faces of a CJK collection claim the same characters and code pages. Only a word in the name differs.
_SIMPLIFIED, _TRADITIONAL = ("SC", "CN", "GB"), ("TC", "TW")
_HONG_KONG = ("HK", "HC", *_TRADITIONAL)
_REGIONS = {"ja": ("JP", "J"), "ko": ("KR", "K"), "zh": _SIMPLIFIED, "yue": _HONG_KONG}
_CHINESE = {"hans": _SIMPLIFIED, "hk": _HONG_KONG, "mo": _HONG_KONG, "hant": _TRADITIONAL, "tw": _TRADITIONAL}
_REGION_WORDS = {word for words in _REGIONS.values() for word in words}
_CODE_PAGES = {"JP": 17, "SC": 18, "KR": 19, "TC": 20}  # Bits of ulCodePageRange1, in the OS/2 table.


class Description(NamedTuple):
    place: int
    """In its collection."""
    family: str
    families: list[str]
    """Every name of that, in any language. It may also be in a smaller family, such as Arial Narrow."""
    names: list[str]
    """Those of this face alone, such as Arial-BoldMT."""
    weights: tuple[float, float]
    italic: bool
    width: float
    regions: list[str]
    coverage: dict[str, int]
    """How many characters it has of each `script_or_block`."""


def describe(face: hb.Face) -> Description:
    def named(*kinds: int) -> set[str]:
        return {face.get_name(*entry) for entry in face.list_names() if entry[0] in kinds} - {None}

    family, style = family_of(face), hb.Font(face).get_style_value
    varying = [(axis.min_value, axis.max_value) for axis in face.axis_infos if axis.tag == "wght"]
    pages = int.from_bytes(face.reference_table("OS/2").data[78:82])
    return Description(
        face.index,
        family,
        sorted(named(_NAMES.FONT_FAMILY, _NAMES.TYPOGRAPHIC_FAMILY)),
        sorted({*named(_NAMES.POSTSCRIPT_NAME, _NAMES.FULL_NAME), *named_weights(face)}),
        varying[0] if varying else (style(hb.StyleTag.WEIGHT),) * 2,
        is_italic(face),
        style(hb.StyleTag.WIDTH),
        [word for word in family.split() if word in _REGION_WORDS]
        or [word for word, bit in _CODE_PAGES.items() if pages >> bit & 1],
        dict(Counter(map(script_or_block, face.unicodes))),
    )


def family_of(face: hb.Face) -> str:
    return face.get_name(_NAMES.TYPOGRAPHIC_FAMILY) or face.get_name(_NAMES.FONT_FAMILY) or ""


def is_italic(face: hb.Face) -> bool:
    style = hb.Font(face).get_style_value
    return bool(style(hb.StyleTag.ITALIC) or style(hb.StyleTag.SLANT_ANGLE))


def named_weights(face: hb.Face) -> dict[str, float]:
    """By PostScript name, the instances of a variable font that differ from it in weight alone."""
    weights = {}
    usual = {axis.tag: axis.default_value for axis in face.axis_infos}
    for instance in face.named_instances if "wght" in usual else ():
        values = dict(zip(usual, instance.design_coords, strict=True))
        if all(values[tag] == usual[tag] for tag in usual.keys() - {"wght", "opsz"}):
            # The second is how Adobe's Technical Note 5902 names an instance that has no name.
            derived = f"{family_of(face)}-{face.get_name(instance.subfamily_name_id)}".replace(" ", "")
            weights[face.get_name(instance.postscript_name_id) or derived] = values["wght"]
    return weights


def weight_called(face: hb.Face, name: str) -> float | None:
    """A name such as Montserrat-Bold gives a variable font its weight."""
    return next(
        (weight for each, weight in named_weights(face).items() if folded(each) == folded(name)), None
    )


def folded(name: str) -> str:
    return " ".join(name.casefold().split())


def regions_for(lang: str | None) -> Sequence[str]:
    """The words that mark a font as having this language's forms of Chinese characters, the best first."""
    language, *subtags = (lang or "").lower().split("-")
    words = _REGIONS.get(language, ())
    if language in ("zh", "yue"):
        return next((_CHINESE[subtag] for subtag in _CHINESE if subtag in subtags), words)
    return words


@lru_cache(maxsize=65_536)
def script_or_block(code: int) -> str:
    """The name of a letter's script, or of the Unicode block of a sign that scripts share."""
    from fontTools import unicodedata

    script = unicodedata.script(chr(code))
    is_shared = script in ("Zyyy", "Zinh", "Zzzz")
    return str(unicodedata.block(chr(code)) if is_shared else unicodedata.script_name(script))


def has_cluster(font: hb.Font, cluster: str) -> bool:
    return bool(len(cluster) == 1 and font.get_nominal_glyph(ord(cluster))) or all(glyphs_of(font, cluster))


def glyphs_of(font: hb.Font, cluster: str) -> list[int]:
    """Shaping also finds what can be composed or decomposed, odd spaces, and what needs no glyph."""
    buffer = hb.Buffer()
    buffer.add_str(cluster)
    buffer.guess_segment_properties()
    buffer.flags = hb.BufferFlags.REMOVE_DEFAULT_IGNORABLES
    hb.shape(font, buffer)
    return [glyph.codepoint for glyph in buffer.glyph_infos]


class Styled(Protocol):
    @property
    def weights(self) -> tuple[float, float]: ...
    @property
    def italic(self) -> bool: ...
    @property
    def width(self) -> float: ...


F = TypeVar("F", bound=Styled)


def nearest(faces: Sequence[F], weight: float, italic: bool, width: float = 100) -> list[F]:
    """As CSS matches fonts. Several are left where each holds some of the characters."""

    def distance(face: F) -> tuple[float, bool, int, float]:
        found = min(max(weight, face.weights[0]), face.weights[1])
        wrong_way = found < weight if weight > 500 else found > weight
        rank = 0 if 400 <= weight <= found <= 500 or found == weight else 1 + wrong_way
        return abs(face.width - width), face.italic != italic, rank, abs(found - weight)

    least = min(map(distance, faces), default=None)
    return [face for face in faces if distance(face) == least]
