"""A paragraph, shaped and measured. Lengths are in `EM` units, so that one shaping serves every size."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

import uharfbuzz as hb

from compositor.assets.fonts import is_ignorable
from compositor.text.font import Font
from compositor.text.segments import scripts_of, segment, visual_order

_SOFT_HYPHEN = "\xad"
_HANGING_SPACES = " \u3000\u200b"
# Letter spacing would tear these scripts' joins apart.
_JOINED_SCRIPTS = {"Adlm", "Arab", "Beng", "Deva", "Guru", "Mand", "Mong", "Nkoo", "Phag", "Rohg", "Syrc"}
_NO_LIGATURES = {"liga": False, "clig": False}
_CONTEXT = 5  # HarfBuzz looks at this many characters on each side of a run.


class Run(NamedTuple):
    """Characters with one font, script and direction."""

    start: int
    end: int
    font: Font
    script: str
    level: int
    spacing: float


class Shaped(NamedTuple):
    glyph: int
    character: int
    advance: float
    x_offset: int
    y_offset: int


class Line(NamedTuple):
    glyphs: list[tuple[Font, int, float, float]]
    """Each one's font, number, x from the line's left, and y up from its baseline."""
    width: float
    right_to_left: bool


class Paragraph:
    def __init__(self, text: str, choose_font: Callable[[str], Font], spacing: float) -> None:
        self.text = text
        self.segments = segment(text)
        self._runs = list(self._itemize(choose_font, spacing))
        self._run_ends = [run.end for run in self._runs]
        self._shaped = {run: _shape(text, run) for run in self._runs}
        advances = [0.0] * len(text)
        for glyphs in self._shaped.values():
            for glyph in glyphs:
                advances[glyph.character] += glyph.advance
        self._x = [0.0, *accumulate(advances)]

    def left_edge(self, start: int) -> float:
        """How far along the unbroken paragraph a line that starts here begins."""
        return self._x[start]

    def right_edge(self, start: int, end: int) -> float:
        """How far along it reaches if it ends here: with no space at its end, but with any hyphen."""
        end = self._trimmed(start, end)
        if end == start:
            return self._x[start]
        run = self._runs[bisect_right(self._run_ends, end - 1)]
        hyphen = self._hyphen(end, run)
        return self._x[end] + (run.font.shaper.get_glyph_h_advance(hyphen) if hyphen else -run.spacing)

    def line(self, start: int, end: int) -> Line:
        end = self._trimmed(start, end)
        first, last = bisect_right(self._run_ends, start), bisect_right(self._run_ends, end - 1)
        runs = [
            run._replace(start=max(run.start, start), end=min(run.end, end))
            for run in (self._runs[first : last + 1] if end > start else [])
        ]
        text = self.text
        if runs and self._hyphen(end, runs[-1]):
            text = f"{text[: end - 1]}-"
        placed, x, spacing = [], 0.0, 0.0
        for index in visual_order([run.level for run in runs]):
            run = runs[index]
            # A run that was cut is shaped again, since kerning and ligatures must not cross the cut.
            for glyph in (text is self.text and self._shaped.get(run)) or _shape(text, run):
                placed.append((run.font, glyph.glyph, x + glyph.x_offset, float(glyph.y_offset)))
                x += glyph.advance
            spacing = run.spacing
        return Line(placed, x - spacing, self.segments.right_to_left)

    def _trimmed(self, start: int, end: int) -> int:
        return start + len(self.text[start:end].rstrip(_HANGING_SPACES))

    def _hyphen(self, end: int, run: Run) -> int | None:
        """The glyph that a soft hyphen shows if a line ends here."""
        shows = end < len(self.text) and self.text[end - 1] == _SOFT_HYPHEN
        return run.font.shaper.get_nominal_glyph(ord("-")) if shows else None

    def _itemize(self, choose_font: Callable[[str], Font], spacing: float) -> Iterator[Run]:
        spans = list(pairwise([0, *self.segments.cluster_ends]))
        clusters = [self.text[start:end] for start, end in spans]
        fonts: list[Font] = []
        for cluster in clusters:
            unseen = fonts and len(cluster) == 1 and not cluster.isascii() and is_ignorable(cluster)
            fonts.append(fonts[-1] if unseen else choose_font(cluster))
        styles = zip(fonts, scripts_of(clusters), (self.segments.levels[at] for at, _ in spans), strict=True)
        for (font, script, level), alike in groupby(zip(styles, spans, strict=True), lambda pair: pair[0]):
            covered = [span for _, span in alike]
            gap = 0 if script in _JOINED_SCRIPTS else spacing
            yield Run(covered[0][0], covered[-1][1], font, script, level, gap)


def _shape(text: str, run: Run) -> list[Shaped]:
    """From left to right."""
    origin = max(0, run.start - _CONTEXT)
    buffer = hb.Buffer()
    buffer.add_codepoints(
        list(map(ord, text[origin : run.end + _CONTEXT])), run.start - origin, run.end - run.start
    )
    buffer.direction, buffer.script = "rtl" if run.level % 2 else "ltr", run.script
    buffer.flags = hb.BufferFlags.REMOVE_DEFAULT_IGNORABLES
    hb.shape(run.font.shaper, buffer, _NO_LIGATURES if run.spacing else None)
    infos = buffer.glyph_infos
    clusters = [info.cluster for info in infos] + [None]
    return [
        Shaped(
            info.codepoint,
            origin + info.cluster,
            place.x_advance + (run.spacing if info.cluster != following else 0),
            place.x_offset,
            place.y_offset,
        )
        for info, place, following in zip(infos, buffer.glyph_positions or (), clusters[1:], strict=True)
    ]
