"""Breaks shaped text into lines, at the largest size at which they fit a box."""

import math
from bisect import bisect_right
from collections.abc import Hashable, Iterator
from functools import cached_property
from itertools import islice, pairwise
from typing import NamedTuple

from compositor.text.block import TextBlock
from compositor.text.font import EM
from compositor.text.paragraph import Line, Paragraph, Pen
from compositor.text.segments import word_ends
from compositor.text.styles import TINY

# A word that would make the text smaller than this share of its size is broken instead.
_LEAST_SHARE, _LEAST_SHARE_IN_A_BOX = 1 / 2, 1 / 8
# From here up a shrunken size is whole, so that many texts share their sprites.
_WHOLE_SIZES_FROM = 16
_BISECTIONS = 16
_SLACK = 1 + 1e-9

Word = tuple[int, int, float, float]
"""What lies between two places where a line may end: its start and end, and its left and right."""


class LineBox(NamedTuple):
    """A line before it is shaped."""

    paragraph: Paragraph
    start: int
    end: int
    above: float
    below: float


class Wrapped(NamedTuple):
    size: float
    lines: list[LineBox]
    elided_at: float | None
    """If some text is left out, the length in which the last line and its ellipsis must fit."""
    breaks_words: bool

    @property
    def height(self) -> float:
        return sum(line.above + line.below for line in self.lines) * self.size / EM

    @property
    def widest(self) -> float:
        return max(
            line.paragraph.right_edge(line.start, line.end) - line.paragraph.left_edge(line.start)
            for line in self.lines
        )

    def shaped(self, number: int) -> Line:
        paragraph, start, end, _, _ = self.lines[number]
        if self.elided_at is not None and number == len(self.lines) - 1:
            return paragraph.elided(start, end, self.elided_at)
        return paragraph.line(start, end)


class ShapedText:
    """It is measured and wrapped without being shaped again. Its callers' lengths are pixels."""

    def __init__(
        self, key: Hashable, paragraphs: list[Paragraph], pens: list[Pen], size: float, max_lines: int | None
    ) -> None:
        """The first pen is the layer's own, for which every line has room."""
        self.key, self.nbytes = key, sum([3000 + 500 * len(paragraph.text) for paragraph in paragraphs])
        self.last_set: TextBlock | None = None
        """Kept, since it is mostly set in the same box again."""
        self._paragraphs = paragraphs
        self._size, self._max_lines = max(size, TINY), max_lines
        self._strut = pens[0].above, pens[0].below
        self._even = all((pen.above, pen.below) == self._strut for pen in pens)
        self._tallest_line = max(pen.above for pen in pens) + max(pen.below for pen in pens)

    @cached_property
    def _words(self) -> list[list[Word]]:
        return [_words(each, [0, *word_ends(each.text, each.lang)]) for each in self._paragraphs]

    @cached_property
    def _widest(self) -> float:
        return max([right - left for some in self._words for _, _, left, right in some], default=0)

    @property
    def min_width(self) -> float:
        """That of its longest word."""
        return self._widest * self._size / EM

    @property
    def max_width(self) -> float:
        """That of its longest line, when none is wrapped."""
        shown = self._paragraphs[: self._max_lines]
        widths = [paragraph.right_edge(0, len(paragraph.text)) for paragraph in shown]
        if len(shown) < len(self._paragraphs):
            widths.append(shown[-1].elided(0, len(shown[-1].text), math.inf).width)
        return max(0, *widths) * self._size / EM

    def wrapped(self, width: float | None, height: float | None) -> Wrapped:
        room = (math.inf if width is None else max(width, TINY)) * EM  # Over a size, it is a line's length.
        tallest, asked = math.inf if height is None else max(height, TINY), self._size
        longest = room / asked / (_LEAST_SHARE if height is None else _LEAST_SHARE_IN_A_BOX)
        words: list[list[Word]] = [[(0, len(each.text), 0, 0)] for each in self._paragraphs]
        words, widest_word = (words, 0) if width is None else (self._words, self._widest)
        if widest_word > longest:
            words = [list(_broken(*each, longest)) for each in zip(self._paragraphs, words, strict=True)]

        def at(size: float) -> Wrapped:
            lines = self._lines(words, room / size)
            shown = list(islice(lines, self._max_lines))
            return Wrapped(
                size, shown, room / size * _SLACK if next(lines, None) else None, widest_word > longest
            )

        best = at(asked)
        # A word that is left out counts for nothing, but smaller text may bring it in.
        while widest_word * best.size > room and (widest := best.widest) * best.size > room * _SLACK:
            best = at(room / widest)
        if best.height > tallest * _SLACK:
            # Smaller text never takes more lines, so shrinking in proportion is sure to fit.
            too_large, best = best.size, at(tallest * EM / len(best.lines) / self._tallest_line)
            for _ in range(_BISECTIONS):
                if best.size >= _WHOLE_SIZES_FROM and too_large <= math.floor(best.size) + 1:
                    break
                middle = at(math.sqrt(best.size * too_large))
                best, too_large = (middle, too_large) if middle.height <= tallest else (best, middle.size)
        return at(math.floor(best.size * _SLACK)) if _WHOLE_SIZES_FROM <= best.size < asked else best

    def _lines(self, words: list[list[Word]], length: float) -> Iterator[LineBox]:
        for paragraph, some in zip(self._paragraphs, words, strict=True):
            for start, end in _line_spans(some, length * _SLACK):
                above, below = self._strut
                for pen in () if self._even else paragraph.pens(start, end):
                    above, below = max(above, pen.above), max(below, pen.below)
                yield LineBox(paragraph, start, end, above, below)


def _words(paragraph: Paragraph, edges: list[int]) -> list[Word]:
    left, right = paragraph.left_edge, paragraph.right_edge
    return [(start, end, left(start), right(start, end)) for start, end in pairwise(edges)]


def _broken(paragraph: Paragraph, words: list[Word], longest: float) -> Iterator[Word]:
    clusters = paragraph.cluster_ends
    for start, end, left, right in words:
        if right - left <= longest:
            yield start, end, left, right
        else:
            inner = clusters[bisect_right(clusters, start) : bisect_right(clusters, end - 1)]
            yield from _words(paragraph, [start, *inner, end])


def _line_spans(words: list[Word], length: float) -> Iterator[tuple[int, int]]:
    """Greedy, as in browsers. An empty paragraph is one empty line."""
    start, end, margin = 0, 0, 0.0
    for word_start, word_end, left, right in words:
        if right - margin > length and end > start and right != left:
            yield start, end
            start, margin = word_start, left
        end = word_end
    yield start, end
