"""What Unicode says of a paragraph: its clusters, scripts, directions and the places where a line may end."""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate

import uharfbuzz as hb
from icu4py.breakers import CharacterBreaker, LineBreaker

from compositor.text.bidi import embedding_levels

# Without one of these classes, all of a paragraph runs from left to right.
_TURNING = {"R", "AL", "AN", "RLE", "RLO", "RLI"}


class Segments:
    """Offsets count code points."""

    def __init__(self, text: str, lang: str | None) -> None:
        self.word_ends = list(accumulate(map(len, LineBreaker(text, lang or ""))))
        """Where a line may end, by UAX #14 and, for scripts with no spaces such as Thai, a dictionary."""
        self.cluster_ends: Sequence[int] = range(1, len(text) + 1)
        self.levels = [0] * len(text)
        """For each character, by UAX #9. Odd is right to left."""
        self.right_to_left = False
        if text.isascii():
            return
        self.cluster_ends = list(accumulate(map(len, clusters_of(text))))
        if not _TURNING.isdisjoint(map(unicodedata.bidirectional, text)):
            self.levels, base = embedding_levels(text)
            self.right_to_left = bool(base)


def clusters_of(text: str) -> Iterable[str]:
    """Each letter with its accents."""
    return CharacterBreaker(text, "")


def scripts_of(clusters: Sequence[str]) -> list[str]:
    """ISO 15924 tags. Spaces, digits and punctuation go with what is before them, or else after."""
    own = list(map(script_of, clusters))
    current = next(filter(None, own), "Latn")
    return [current := script or current for script in own]


@lru_cache(maxsize=8192)
def script_of(cluster: str) -> str | None:
    """None for what all scripts share."""
    buffer = hb.Buffer()
    buffer.add_str(cluster[0])
    buffer.guess_segment_properties()
    return buffer.script or None
