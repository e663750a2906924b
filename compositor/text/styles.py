"""A layer's spans and markup, as pieces of text that each have one style."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from compositor.scene.content import Fonts, Span
from compositor.scene.document import Layer
from compositor.scene.paint import Gradient
from compositor.scene.values import Rgba, parse_color
from compositor.text.font import Variations
from compositor.text.markup import BOLD, ITALIC, STRUCK, marked_up
from compositor.util.casing import Case, cased

TINY = 1e-6  # Keeps quotients finite.
_LINE_BREAK = re.compile("\r\n|[\v\f\r\x1c-\x1e\x85\u2028\u2029]")


@dataclass(frozen=True)
class Ramp:
    """A gradient that can be part of a key."""

    key: str
    gradient: Gradient = field(compare=False)
    first_color: Rgba
    """Opaque. It is all that colour glyphs take."""


Paint = Rgba | Ramp


def paint_of(color: str | Gradient) -> Paint:
    if isinstance(color, str):
        return parse_color(color)
    red, green, blue, _ = parse_color(color.placed_stops[0][1])
    return Ramp(color.model_dump_json(), color.model_copy(deep=True), (red, green, blue, 1))


class FontId(NamedTuple):
    file: str
    """The id of its source."""
    face: int | None = None
    """By default the style and the language choose among a collection's."""
    family: str | None = None
    """The name that it was asked for by."""


class Style(NamedTuple):
    fonts: tuple[FontId, ...]
    weight: float | None
    italic: bool
    scale: float
    """Its size over the layer's."""
    color: Paint
    underline: bool
    strike: bool
    background: Paint | None
    lang: str | None
    features: tuple[str, ...]
    variations: Variations
    stand_ins: tuple[FontId, ...] = ()
    """For the characters that those fonts and the built-in ones lack."""


Piece = tuple[str, Style]


def styled(
    layer: Layer, find: Callable[[Fonts | None], tuple[FontId, ...]]
) -> tuple[Style, tuple[Piece, ...]]:
    """The layer's own style, and its text."""
    fonts, color = find(layer.font), paint_of(layer.color)
    opentype = tuple(layer.features or ()), tuple((layer.variations or {}).items())
    rules = layer.underline, layer.strike
    own = Style(fonts, layer.weight, layer.italic, 1, color, *rules, None, layer.lang, *opentype)

    def piece(span: str | Span) -> Piece:
        if isinstance(span, str):
            return span, own
        return span.text, Style(
            (*find(span.font), *fonts),
            span.weight or own.weight,
            own.italic if span.italic is None else span.italic,
            (span.size or layer.size) / max(layer.size, TINY),
            color if span.color is None else paint_of(span.color),
            own.underline if span.underline is None else span.underline,
            own.strike if span.strike is None else span.strike,
            None if span.background is None else paint_of(span.background),
            span.lang or layer.lang,
            *opentype,
        )

    pieces: Iterable[Piece] = map(piece, layer.spans)
    if layer.markup:
        pieces = (part for each in pieces for part in _marked(*each))
    pieces = _cased(pieces, layer.case) if layer.case else pieces
    return own, tuple([(_LINE_BREAK.sub("\n", text).replace("\t", " "), style) for text, style in pieces])


def _cased(pieces: Iterable[Piece], case: Case) -> Iterator[Piece]:
    """A letter's case depends on its place in the word, which may run through several styles."""
    for lang, alike in groupby(pieces, lambda piece: piece[1].lang):
        *others, last = together = list(alike)
        whole, start = cased("".join(text for text, _ in together), case, lang), 0
        for text, style in others:
            yield whole[start : (start := start + len(cased(text, case, lang)))], style
        yield whole[start:], last[1]


def _marked(text: str, style: Style) -> Iterator[Piece]:
    bolder = 700 if (style.weight or 400) < 550 else max(900, style.weight or 0)  # As in CSS.
    for part, marks in marked_up(text):
        weight = bolder if BOLD in marks else style.weight
        italic, strike = style.italic or ITALIC in marks, style.strike or STRUCK in marks
        yield part, style._replace(weight=weight, italic=italic, strike=strike) if marks else style
