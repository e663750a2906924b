"""A layer's spans and markup, as pieces of text that each have one style."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from compositor.assets.source import Source
from compositor.scene.content import Fonts, Span
from compositor.scene.document import Layer
from compositor.text.markup import BOLD, ITALIC, STRUCK, marked_up
from compositor.text.paint import Paint, paint_of

TINY = 1e-6  # Keeps quotients finite.


class Style(NamedTuple):
    fonts: tuple[str, ...]
    """The ids of their sources."""
    weight: float | None
    italic: bool
    scale: float
    """Its size over the layer's."""
    color: Paint
    underline: bool
    strike: bool
    background: Paint | None


Piece = tuple[str, Style]


def styled(layer: Layer, find: Callable[[Fonts | None], list[Source]]) -> tuple[Style, tuple[Piece, ...]]:
    """The layer's own style, and its text."""
    fonts, color = tuple(source.id for source in find(layer.font)), paint_of(layer.color)
    own = Style(fonts, layer.weight, layer.italic, 1, color, layer.underline, layer.strike, None)

    def piece(span: str | Span) -> Piece:
        if isinstance(span, str):
            return span, own
        return span.text, Style(
            (*(source.id for source in find(span.font)), *fonts),
            span.weight or own.weight,
            own.italic if span.italic is None else span.italic,
            (span.size or layer.size) / max(layer.size, TINY),
            color if span.color is None else paint_of(span.color),
            own.underline if span.underline is None else span.underline,
            own.strike if span.strike is None else span.strike,
            None if span.background is None else paint_of(span.background),
        )

    pieces = map(piece, layer.spans)
    return own, tuple([part for each in pieces for part in _marked(*each)] if layer.markup else pieces)


def _marked(text: str, style: Style) -> Iterator[Piece]:
    bolder = 700 if (style.weight or 400) < 550 else max(900, style.weight or 0)  # As in CSS.
    for part, marks in marked_up(text):
        weight = bolder if BOLD in marks else style.weight
        italic, strike = style.italic or ITALIC in marks, style.strike or STRUCK in marks
        yield part, style._replace(weight=weight, italic=italic, strike=strike) if marks else style
