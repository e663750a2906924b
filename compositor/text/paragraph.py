"""A paragraph, shaped and measured. Lengths are in `EM` units, so that one shaping serves every size."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

import uharfbuzz as hb

from compositor.text.bidi import visual_order
from compositor.text.fallback import Fallback
from compositor.text.font import Font
from compositor.text.fonts import is_ignorable
from compositor.text.segments import Segments, script_of, scripts_of
from compositor.text.styles import Style

_SOFT_HYPHEN, _ELLIPSIS = "\xad", "…"
_HANGING_SPACES = " \u3000\u200b"
# Letter spacing would tear these scripts' joins apart.
_JOINED_SCRIPTS = {"Adlm", "Arab", "Beng", "Deva", "Guru", "Mand", "Mong", "Nkoo", "Phag", "Rohg", "Syrc"}
_NO_LIGATURES = {"liga": False, "clig": False}
_CONTEXT = 5  # HarfBuzz looks at this many characters on each side of a run.
_REACH = 12  # A cut changes no letter that is farther from it.


class Pen(NamedTuple):
    """A style with its fonts."""

    style: Style
    fonts: Fallback
    above: float
    below: float
    """How far a line that has it reaches from its baseline."""


class Run(NamedTuple):
    """Characters with one pen, font, script and direction."""

    start: int
    end: int
    pen: Pen
    font: Font
    script: str
    level: int
    spacing: float


class Shaped(NamedTuple):
    """A run's glyphs from left to right."""

    run: Run
    glyphs: list[int]
    characters: list[int]
    advances: list[float]
    x_offsets: list[int]
    y_offsets: list[int]
    """Both are before the run's scale."""


class Line(NamedTuple):
    runs: list[Shaped]
    """From left to right."""
    width: float
    right_to_left: bool


class Paragraph:
    def __init__(self, pieces: Sequence[tuple[str, Pen]], spacing: float, lang: str | None) -> None:
        self.text = "".join(text for text, _ in pieces)
        self.segments = Segments(self.text, lang)
        self._pens = [pen for _, pen in pieces]
        self._runs = list(self._itemize(list(accumulate(len(text) for text, _ in pieces)), spacing))
        self._run_ends = [run.end for run in self._runs]
        self._shaped = [self._shape(self.text, run) for run in self._runs]
        advances = [0.0] * len(self.text)
        for shaped in self._shaped:
            for character, advance in zip(shaped.characters, shaped.advances, strict=True):
                advances[character] += advance
        self._edges = [0.0, *accumulate(advances)]
        """How far along the unbroken paragraph each character begins."""

    def left_edge(self, start: int) -> float:
        """How far along the unbroken paragraph a line that starts here would have to begin."""
        if not self._reshapes(start):
            return self._edges[start]
        end = self._reach(start, 1)
        return self._edges[end] - _length(self._cut(start, end, self.text))

    def right_edge(self, start: int, end: int) -> float:
        """How far along it reaches if it ends here: with no space at its end, but with any hyphen."""
        end = self._trimmed(start, end)
        if end == start:
            return self.left_edge(start)
        run = self._runs[bisect_right(self._run_ends, end - 1)]
        if not (self._reshapes(end) or self._hyphenates(end, run)):
            return self._edges[end] - run.spacing
        start = self._reach(end, -1)
        return self._edges[start] + _length(self._ended(start, end)) - run.spacing

    def pens(self, start: int, end: int) -> list[Pen]:
        return [self._runs[at].pen for at in self._runs_in(start, end)] or self._pens

    def line(self, start: int, end: int) -> Line:
        return self._ordered(self._ended(start, self._trimmed(start, end)))

    def elided(self, start: int, end: int, length: float) -> Line:
        """With an ellipsis, for which it gives up as many of its last letters as `length` demands."""
        clusters = self.segments.cluster_ends
        ends = [start, *clusters[bisect_right(clusters, start) : bisect_right(clusters, end)]]
        left = self.left_edge(start)
        for end in dict.fromkeys(self._trimmed(start, each) for each in reversed(ends)):
            pen = self.pens(max(start, end - 1), end)[-1]
            run = Run(0, 1, pen, pen.fonts.font_for(_ELLIPSIS), "Latn", self.segments.right_to_left, 0)
            # The letter before the cut may take another form, such as an Arabic final one, so it is measured.
            text, near = self.text[:end], max(start, self._reach(end, -1))
            ending = [*self._cut(near, end, text), ellipsis := self._shape(_ELLIPSIS, run)]
            if (self._edges[near] - left if near > start else 0) + _length(ending) <= length:
                break
        return self._ordered([*self._cut(start, end, text), ellipsis])

    @cached_property
    def _ties(self) -> dict[int, bool]:
        """Where each cluster of glyphs begins, and whether its shape or place depends on the one before."""
        infos = ((run, info) for run in self._runs for info in self._buffer(self.text, run).glyph_infos)
        ties = {
            _origin(run) + info.cluster: hb.GlyphFlags.UNSAFE_TO_BREAK in info.flags for run, info in infos
        }
        return ties | dict.fromkeys((0, *self._run_ends), False)

    def _reshapes(self, at: int) -> bool:
        """Whether a cut here parts a ligature, joined letters or a kerned pair."""
        return 0 < at < len(self.text) and " " not in self.text[at - 1 : at + 1] and self._ties.get(at, True)

    def _reach(self, at: int, step: int) -> int:
        """The nearest place on one side that a cut here does not affect. Among joined letters, a far one."""
        starts = [place for place in range(at + step, at + step * _REACH, step) if place in self._ties]
        return next((place for place in starts if not self._ties[place]), starts[-1] if starts else at)

    def _ended(self, start: int, end: int) -> list[Shaped]:
        """As the end of a line, where a soft hyphen shows."""
        runs = self._cut(start, end, self.text)
        if runs and self._hyphenates(end, runs[-1].run):
            runs[-1] = self._shape(f"{self.text[: end - 1]}-", runs[-1].run)
        return runs

    def _runs_in(self, start: int, end: int) -> range:
        first, last = bisect_right(self._run_ends, start), bisect_right(self._run_ends, end - 1)
        return range(first, last + 1 if end > start else first)

    def _cut(self, start: int, end: int, text: str) -> list[Shaped]:
        """A run that is cut is shaped again, since kerning and ligatures must not cross the cut."""
        runs = [self._shaped[at] for at in self._runs_in(start, end)]
        for at in {0, len(runs) - 1} if runs else ():
            if (run := runs[at].run).start < start or end < run.end:
                runs[at] = self._shape(text, Run(max(run.start, start), min(run.end, end), *run[2:]))
        return runs

    def _ordered(self, runs: list[Shaped]) -> Line:
        runs = [runs[at] for at in visual_order([shaped.run.level for shaped in runs])]
        width = _length(runs) - (runs[-1].run.spacing if runs else 0)
        return Line(runs, width, self.segments.right_to_left)

    def _trimmed(self, start: int, end: int) -> int:
        return start + len(self.text[start:end].rstrip(_HANGING_SPACES))

    def _hyphenates(self, end: int, run: Run) -> bool:
        """Whether a soft hyphen shows if a line ends here."""
        return end < len(self.text) and self.text[end - 1] == _SOFT_HYPHEN and run.font.has("-")

    def _itemize(self, piece_ends: list[int], spacing: float) -> Iterator[Run]:
        text, segments = self.text, self.segments
        if len(self._pens) == 1 and len(segments.cluster_ends) == len(text) and not any(segments.levels):
            # Most text is one run, which its distinct characters show.
            distinct = dict.fromkeys(text)
            used, scripts = set(map(self._pens[0].fonts.font_for, distinct)), set(map(script_of, distinct))
            if len(used) == 1 and scripts <= {"Latn", None}:
                yield Run(0, len(text), self._pens[0], used.pop(), "Latn", 0, spacing)
                return
        starts = [0, *segments.cluster_ends]
        clusters = [text[start:end] for start, end in pairwise(starts)]
        pens = [self._pens[bisect_right(piece_ends, start)] for start in starts[:-1]]
        fonts: list[Font] = []
        for cluster, pen in zip(clusters, pens, strict=True):
            unseen = fonts and len(cluster) == 1 and not cluster.isascii() and is_ignorable(cluster)
            fonts.append(fonts[-1] if unseen else pen.fonts.font_for(cluster))
        levels = map(segments.levels.__getitem__, starts[:-1])
        first = 0
        for (pen, font, script, level), alike in groupby(
            zip(pens, fonts, scripts_of(clusters), levels, strict=True)
        ):
            last = first + len(list(alike))
            yield Run(
                starts[first],
                starts[last],
                pen,
                font,
                script,
                level,
                0 if script in _JOINED_SCRIPTS else spacing,
            )
            first = last

    def _buffer(self, text: str, run: Run) -> hb.Buffer:
        origin = _origin(run)
        buffer = hb.Buffer()
        buffer.add_codepoints(
            list(map(ord, text[origin : run.end + _CONTEXT])), run.start - origin, run.end - run.start
        )
        buffer.direction, buffer.script = "rtl" if run.level % 2 else "ltr", run.script
        if run.pen.style.lang:
            buffer.language = run.pen.style.lang
        buffer.flags = hb.BufferFlags.REMOVE_DEFAULT_IGNORABLES
        hb.shape(run.font.shaper, buffer, _NO_LIGATURES if run.spacing else None)
        return buffer

    def _shape(self, text: str, run: Run) -> Shaped:
        buffer, origin = self._buffer(text, run), _origin(run)
        infos, places, scale = buffer.glyph_infos, buffer.glyph_positions or (), run.pen.style.scale
        characters, advances = (
            [origin + info.cluster for info in infos],
            [place.x_advance * scale for place in places],
        )
        if run.spacing:
            for at, (character, following) in enumerate(pairwise([*characters, None])):
                advances[at] += run.spacing * (character != following)
        offsets = [place.x_offset for place in places], [place.y_offset for place in places]
        return Shaped(run, [info.codepoint for info in infos], characters, advances, *offsets)


def _origin(run: Run) -> int:
    """Where the text that HarfBuzz is given begins."""
    return max(0, run.start - _CONTEXT)


def _length(runs: list[Shaped]) -> float:
    return sum(sum(shaped.advances) for shaped in runs)
