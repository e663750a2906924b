"""What Unicode says of a paragraph: its clusters, scripts, directions and the places where a line may end."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

import uharfbuzz as hb
from icu4py.breakers import CharacterBreaker, LineBreaker

from compositor.text.bidi import embedding_levels

# Latin, Greek, Cyrillic, punctuation and currencies: each is a cluster by itself, and none runs right to left.
_is_simple = re.compile("[\0-\u02ff\u0370-\u0482\u2010-\u2027\u20a0-\u20bf]*").fullmatch
# Without one of these classes, all of a paragraph runs from left to right.
_TURNING = {"R", "AL", "AN", "RLE", "RLO", "RLI"}


def word_ends(text: str, lang: str | None) -> list[int]:
    """Where a line may end, by UAX #14 and, for scripts with no spaces such as Thai, a dictionary."""
    return list(accumulate(map(len, LineBreaker(text, lang or ""))))


def clusters_of(text: str) -> Sequence[str]:
    """Each letter with its accents."""
    return text if _is_simple(text) else list(CharacterBreaker(text, ""))


def levels_of(text: str) -> tuple[list[int], int]:
    """Each character's and the paragraph's, by UAX #9. Odd is right to left."""
    if _is_simple(text) or _TURNING.isdisjoint(map(unicodedata.bidirectional, text)):
        return [0] * len(text), 0
    return embedding_levels(text)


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
