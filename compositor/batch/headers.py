"""Which row of a table is its header: the first that names a layer. Titles may stand above it."""

from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from compositor.errors import InvalidInput, LimitExceeded

HEADER_WITHIN = 50
_MAX_COLUMNS = 16_384  # As in spreadsheets.


class Relevance(IntEnum):
    """How surely a cell belongs to the header."""

    NONE = 0
    MISSPELT = 1
    NAME = 2
    """A layer's id alone. Any cell may happen to hold that."""
    FILE = 3
    """A column that names the picture."""
    FIELD = 4


class Line(NamedTuple):
    """One of the first rows that hold anything."""

    number: int
    cells: list[str]
    relevances: list[Relevance]
    """Of the cells that are filled."""

    @property
    def score(self) -> int:
        return sum(self.relevances)


def top_lines(rows: Iterable[tuple[int, list[str]]], relevance: Callable[[str], Relevance]) -> Iterable[Line]:
    for number, cells in islice(rows, HEADER_WITHIN):
        yield Line(number, cells, [relevance(cell) for cell in cells[:_MAX_COLUMNS] if cell])


def first_header(lines: Sequence[Line]) -> Line:
    """Of no cells, if there is none. A row right above a likelier header is a title."""
    for line, below in zip(lines, [*lines[1:], None], strict=False):
        if line.score and not (below and _rivals(below, line)):
            return line
    return Line(0, [], [])


def check_header(header: Line, lines: Sequence[Line]) -> None:
    """Refuses one that may as well be a title, or a row of a table whose header names nothing."""
    if len(header.cells) > _MAX_COLUMNS:
        raise LimitExceeded(f"the table has more than {_MAX_COLUMNS:,} columns")
    advice = "remove the rows above the header, and write one of its columns in full, as in title.text"
    below = sorted(line for line in lines if line.number > header.number)
    for line in below:
        if _rivals(line, header) or (line.number == below[0].number and _is_set_apart(line, header)):
            raise InvalidInput(f"row {header.number} or row {line.number} could be the header: {advice}")
    if header.score in (Relevance.NAME, Relevance.FILE):
        widths = {line.number: len(line.relevances) for line in lines}
        if all(widths.get(header.number - up) == len(header.relevances) for up in (1, 2)):
            raise InvalidInput(
                f"row {header.number} is the first that names a layer, but looks like those above it: {advice}"
            )


def _rivals(later: Line, first: Line) -> bool:
    """Whether it is unlike any row that `first` could have below it."""
    if later.score <= first.score or Relevance.FIELD in first.relevances:
        return False
    is_surer = max(later.relevances) > max(Relevance.NAME, *first.relevances)
    return is_surer or len(later.relevances) > len(first.relevances)


def _is_set_apart(following: Line, first: Line) -> bool:
    """Whether it has as good a claim, and follows an empty row as a header follows its title."""
    has_claim = following.score >= first.score == Relevance.NAME and following.cells != first.cells
    return has_claim and following.number > first.number + 1
