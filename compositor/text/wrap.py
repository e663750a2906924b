"""Breaks paragraphs into lines, at the largest size at which they fit the layer's box."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from compositor.scene.document import Layer
from compositor.text.font import EM
from compositor.text.paragraph import Line, Paragraph

# A word that would make the text smaller than this share of its size is broken instead.
_LEAST_SHARE, _LEAST_SHARE_IN_A_BOX = 1 / 2, 1 / 8
# From here up a shrunken size is whole, so that many texts share their glyphs' pictures.
_WHOLE_SIZES_FROM = 16
_SEARCH_STEPS = 16
_SLACK = 1 + 1e-9
TINY = 1e-6  # Keeps quotients finite.


class Word(NamedTuple):
    """What lies between two places where a line may end."""

    start: int
    end: int
    left: float
    right: float


def fit(paragraphs: list[Paragraph], layer: Layer) -> tuple[float, list[Line]]:
    """The font size and the lines."""
    room = max(layer.width or math.inf, TINY) * EM  # Over a size, it is a line's length.
    tallest, asked = max(layer.height or math.inf, TINY), max(layer.size, TINY)
    least = asked * (_LEAST_SHARE if layer.height is None else _LEAST_SHARE_IN_A_BOX)
    words = [list(_words(paragraph, room / least)) for paragraph in paragraphs]
    widest = max((word.right - word.left for some in words for word in some), default=0)
    size = min(asked, room / widest) if widest > 0 else asked

    def height_at(size: float) -> float:
        return sum(len(_line_spans(some, room / size)) for some in words) * size * layer.line_height

    if (height := height_at(size)) > tallest * _SLACK:
        # Smaller text never takes more lines, so shrinking in proportion is sure to fit.
        size, too_large = size * tallest / height, size
        for _ in range(_SEARCH_STEPS):
            middle = math.sqrt(size * too_large)
            size, too_large = (middle, too_large) if height_at(middle) <= tallest else (size, middle)
    if _WHOLE_SIZES_FROM <= size < asked:
        size = math.floor(size)
    return size, [
        paragraph.line(*span)
        for paragraph, some in zip(paragraphs, words, strict=True)
        for span in _line_spans(some, room / size)
    ]


def _words(paragraph: Paragraph, longest: float) -> Iterator[Word]:
    def word(start: int, end: int) -> Word:
        return Word(start, end, paragraph.left_edge(start), paragraph.right_edge(start, end))

    clusters = paragraph.segments.cluster_ends
    for start, end in pairwise([0, *paragraph.segments.word_ends]):
        whole = word(start, end)
        if whole.right - whole.left <= longest:
            yield whole
        else:
            inner = clusters[bisect_right(clusters, start) : bisect_right(clusters, end - 1)]
            yield from (word(*span) for span in pairwise([start, *inner, end]))


def _line_spans(words: list[Word], length: float) -> list[tuple[int, int]]:
    """Greedy, as in browsers. An empty paragraph is one empty line."""
    spans, start, end, left = [], 0, 0, 0.0
    for word in words:
        if word.right - left > length * _SLACK and end > start and word.right != word.left:
            spans.append((start, end))
            start, left = word.start, word.left
        end = word.end
    return [*spans, (start, end)]
