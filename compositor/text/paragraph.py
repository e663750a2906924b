"""A paragraph, shaped and measured. Lengths are in `EM` units, so that one shaping serves every size."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain, groupby, pairwise
from typing import NamedTuple

import uharfbuzz as hb

from compositor.text.bidi import visual_order
from compositor.text.fallback import Fallback
from compositor.text.font import Font
from compositor.text.fonts import is_ignorable
from compositor.text.segments import clusters_of, levels_of, script_of, scripts_of
from compositor.text.styles import Style

_SOFT_HYPHEN, _ELLIPSIS = "\xad", "…"
_HANGING_SPACES = " \u3000\u200b"
# Letter spacing would tear these scripts' joins apart.
_JOINED_SCRIPTS = {"Adlm", "Arab", "Beng", "Deva", "Guru", "Mand", "Mong", "Nkoo", "Phag", "Rohg", "Syrc"}
_NO_LIGATURES = {"liga": 0, "clig": 0}
_FLAGS = hb.BufferFlags.REMOVE_DEFAULT_IGNORABLES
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
    glyphs: list[hb.GlyphInfo]
    positions: list[hb.GlyphPosition]
    """Before the run's scale."""
    characters: list[int]
    advances: list[float]


class Line(NamedTuple):
    runs: list[Shaped]
    """From left to right."""
    width: float
    right_to_left: bool


class Paragraph:
    def __init__(self, pieces: Sequence[tuple[str, Pen]], spacing: float, lang: str | None) -> None:
        texts, self._pens = zip(*pieces, strict=True)
        self.text, self.lang = "".join(texts), lang
        self._clusters, (levels, self._level) = clusters_of(self.text), levels_of(self.text)
        self._runs = list(self._itemize(texts, levels, spacing))
        self._run_ends = [run.end for run in self._runs]
        self._shaped = [_shape(self.text, run) for run in self._runs]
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

    def pens(self, start: int, end: int) -> Sequence[Pen]:
        return [self._runs[at].pen for at in self._runs_in(start, end)] or self._pens

    def line(self, start: int, end: int) -> Line:
        return self._ordered(self._ended(start, self._trimmed(start, end)))

    def elided(self, start: int, end: int, length: float) -> Line:
        """With an ellipsis, for which it gives up as many of its last letters as `length` demands."""
        clusters = self.cluster_ends
        ends = [start, *clusters[bisect_right(clusters, start) : bisect_right(clusters, end)]]
        left = self.left_edge(start)
        for end in dict.fromkeys(self._trimmed(start, each) for each in reversed(ends)):
            pen = self.pens(max(start, end - 1), end)[-1]
            run = Run(0, 1, pen, pen.fonts.font_for(_ELLIPSIS), "Latn", self._level, 0)
            # The letter before the cut may take another form, such as an Arabic final one, so it is measured.
            text, near = self.text[:end], max(start, self._reach(end, -1))
            ending = [*self._cut(near, end, text), ellipsis := _shape(_ELLIPSIS, run)]
            if (self._edges[near] - left if near > start else 0) + _length(ending) <= length:
                break
        return self._ordered([*self._cut(start, end, text), ellipsis])

    @cached_property
    def cluster_ends(self) -> list[int]:
        return list(accumulate(map(len, self._clusters)))

    @cached_property
    def _glyph_at(self) -> dict[int, hb.GlyphInfo | None]:
        """Where each cluster of glyphs begins. None is at the edge of a run."""
        glyphs = chain.from_iterable(zip(each.characters, each.glyphs, strict=True) for each in self._shaped)
        return dict(glyphs) | dict.fromkeys((0, *self._run_ends))

    def _is_tied(self, at: int) -> bool:
        """Whether a cut here parts a ligature, joined letters or a kerned pair."""
        if glyph := self._glyph_at.get(at):
            return hb.GlyphFlags.UNSAFE_TO_BREAK in glyph.flags
        return at not in self._glyph_at

    def _reshapes(self, at: int) -> bool:
        """Beside a space, the change is too small to count when lines are measured."""
        return 0 < at < len(self.text) and " " not in self.text[at - 1 : at + 1] and self._is_tied(at)

    def _reach(self, at: int, side: int) -> int:
        """The nearest place on one side that a cut here does not affect. Among joined letters, a far one."""
        starts = [place for place in range(at + side, at + side * _REACH, side) if place in self._glyph_at]
        return next((place for place in starts if not self._is_tied(place)), starts[-1] if starts else at)

    def _ended(self, start: int, end: int) -> list[Shaped]:
        """As the end of a line, where a soft hyphen shows."""
        runs = self._cut(start, end, self.text)
        if runs and self._hyphenates(end, runs[-1].run):
            runs[-1] = _shape(f"{self.text[: end - 1]}-", runs[-1].run)
        return runs

    def _runs_in(self, start: int, end: int) -> range:
        first, last = bisect_right(self._run_ends, start), bisect_right(self._run_ends, end - 1)
        return range(first, last + 1 if end > start else first)

    def _cut(self, start: int, end: int, text: str) -> list[Shaped]:
        return [self._part(self._shaped[at], start, end, text) for at in self._runs_in(start, end)]

    def _part(self, whole: Shaped, start: int, end: int, text: str) -> Shaped:
        """Kerning and ligatures must not cross a cut, so it may have to be shaped again."""
        if start <= (run := whole.run).start and run.end <= end:
            return whole
        run = Run(max(run.start, start), min(run.end, end), *run[2:])
        if run.level % 2 or self._is_tied(run.start) or self._is_tied(run.end):
            return _shape(text, run)
        part = slice(bisect_left(whole.characters, start), bisect_left(whole.characters, end))
        return Shaped(
            run, whole.glyphs[part], whole.positions[part], whole.characters[part], whole.advances[part]
        )

    def _ordered(self, runs: list[Shaped]) -> Line:
        if len(runs) > 1:
            runs = [runs[at] for at in visual_order([shaped.run.level for shaped in runs])]
        return Line(runs, _length(runs) - (runs[-1].run.spacing if runs else 0), bool(self._level))

    def _trimmed(self, start: int, end: int) -> int:
        return start + len(self.text[start:end].rstrip(_HANGING_SPACES))

    def _hyphenates(self, end: int, run: Run) -> bool:
        """Whether a soft hyphen shows if a line ends here."""
        return end < len(self.text) and self.text[end - 1] == _SOFT_HYPHEN and run.font.has("-")

    def _itemize(self, texts: Sequence[str], levels: list[int], spacing: float) -> Iterator[Run]:
        clusters = self._clusters
        if len(texts) == 1 and not any(levels):
            # Most text is one run, which its distinct clusters show.
            distinct, (pen,) = dict.fromkeys(clusters), self._pens
            used, scripts = set(map(pen.fonts.font_for, distinct)), set(map(script_of, distinct))
            if len(used) == 1 and scripts <= {"Latn", None}:
                yield Run(0, len(self.text), pen, used.pop(), "Latn", 0, spacing)
                return
        starts, piece_ends = [0, *self.cluster_ends][:-1], list(accumulate(map(len, texts)))
        pens = [self._pens[bisect_right(piece_ends, start)] for start in starts]
        fonts: list[Font] = []
        for cluster, pen in zip(clusters, pens, strict=True):
            unseen = fonts and len(cluster) == 1 and not cluster.isascii() and is_ignorable(cluster)
            fonts.append(fonts[-1] if unseen else pen.fonts.font_for(cluster))
        kinds = zip(pens, fonts, scripts_of(clusters), map(levels.__getitem__, starts), strict=True)
        count = 0
        for (pen, font, script, level), alike in groupby(kinds):
            start, count = starts[count], count + len(list(alike))
            own_spacing = 0 if script in _JOINED_SCRIPTS else spacing
            yield Run(start, self.cluster_ends[count - 1], pen, font, script, level, own_spacing)


def _shape(text: str, run: Run) -> Shaped:
    origin, buffer, style = max(0, run.start - _CONTEXT), hb.Buffer(), run.pen.style
    buffer.add_str(text[origin : run.end + _CONTEXT], run.start - origin, run.end - run.start)
    buffer.direction, buffer.script = "rtl" if run.level % 2 else "ltr", run.script
    if style.lang:
        buffer.language = style.lang
    buffer.flags = _FLAGS
    features = (_NO_LIGATURES if run.spacing else {}) | dict(map(_feature, style.features))
    hb.shape(run.font.shaper, buffer, features or None)
    glyphs, positions, scale = buffer.glyph_infos, buffer.glyph_positions or [], style.scale
    characters = [origin + glyph.cluster for glyph in glyphs]
    advances = [position.x_advance * scale for position in positions]
    if run.spacing:
        for at, (character, following) in enumerate(pairwise([*characters, None])):
            advances[at] += run.spacing * (character != following)
    return Shaped(run, glyphs, positions, characters, advances)


def _feature(written: str) -> tuple[str, int]:
    tag, _, value = written.removeprefix("-").partition("=")
    return tag, int(value or not written.startswith("-"))


def _length(runs: list[Shaped]) -> float:
    return sum(sum(shaped.advances) for shaped in runs)
