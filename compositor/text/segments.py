"""What ICU knows of a paragraph: its clusters, scripts, directions and the places where a line may end."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from icu import Bidi, BreakIterator, Locale, Script, UnicodeString

_SHARED_SCRIPTS = ("Zyyy", "Zinh", "Zzzz")


class Segments(NamedTuple):
    """Offsets count code points."""

    cluster_ends: list[int]
    word_ends: list[int]
    """Where a line may end, by UAX #14 and, for scripts with no spaces such as Thai, a dictionary."""
    levels: list[int]
    """For each character, by UAX #9. Odd is right to left."""
    right_to_left: bool


def segment(text: str) -> Segments:
    if not text:
        return Segments([], [], [], False)
    utf16 = UnicodeString(text)
    # ICU counts in UTF-16, where a character past U+FFFF takes two places.
    offsets = [offset for offset, character in enumerate(text) for _ in range(1 + (character > "\uffff"))]
    offsets.append(len(text))

    def ends(breaker: BreakIterator) -> list[int]:
        breaker.setText(utf16)
        return [offsets[end] for end in breaker]

    bidi = Bidi()
    bidi.setPara(utf16, Bidi.DEFAULT_LTR)
    return Segments(
        ends(BreakIterator.createCharacterInstance(Locale.getRoot())),
        ends(BreakIterator.createLineInstance(Locale.getRoot())),
        list(dict(zip(offsets, bidi.getLevels(), strict=False)).values()),
        bool(bidi.getParaLevel() % 2),
    )


def scripts_of(clusters: Sequence[str]) -> list[str]:
    """ISO 15924 tags. Spaces, digits and punctuation go with what is before them, or else after."""
    own = [_script(cluster[0]) for cluster in clusters]
    current = next(filter(None, own), "Latn")
    return [current := script or current for script in own]


@lru_cache(maxsize=8192)
def _script(character: str) -> str | None:
    tag: str = Script.getScript(ord(character)).getShortName()
    return None if tag in _SHARED_SCRIPTS else tag


def visual_order(levels: Sequence[int]) -> list[int]:
    """The indices of a line's runs from left to right: rule L2 of UAX #9."""
    order = list(range(len(levels)))
    for level in range(max(levels, default=0), 0, -1):
        stretches = groupby(order, key=lambda run: levels[run] >= level)
        order = [run for deep, runs in stretches for run in (reversed(list(runs)) if deep else runs)]
    return order
