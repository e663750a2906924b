"""Tables with a header, CSV as spreadsheets save it, and JSON Lines."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import chain, islice, zip_longest
from typing import Any

from compositor.errors import InvalidInput, Unreadable

_HEADER_WITHIN = 50
# The first never occurs, and wins a tie: spreadsheets do not quote a lone column's commas or semicolons.
_DELIMITERS = "\0,;\t|"

Reading = Callable[[int], Iterable[tuple[int, list[str]]]]
"""Gives the rows that hold anything, with their numbers. Its argument says how many at the top may be titles."""


def to_text(data: bytes, name: str, encoding: str | None) -> str:
    """A legacy code page cannot be told from the others for sure, so it has to be named."""
    try:
        text = data.decode(encoding or json.detect_encoding(data)).lstrip("\ufeff")
    except LookupError:
        raise InvalidInput(f"there is no encoding called {encoding!r}", field="encoding") from None
    except UnicodeDecodeError as error:
        line = len((data[: error.start] + b".").splitlines())
        raise Unreadable(
            f"line {line} of {name!r} is not {error.encoding.upper()}: save it as CSV UTF-8, or name "
            "its encoding, such as --encoding cp1252 for Excel in western Europe and the Americas"
        ) from None
    if not text.strip():
        raise Unreadable(f"{name!r} is empty")
    return re.sub(r"\A\s*```\w*|```\s*\Z", "", text)  # A table copied from Markdown brings its fence.


def is_json_lines(text: str, name: str) -> bool:
    if re.match(r"\s*\[\s*\{", text):
        raise Unreadable("this is a JSON array: write JSON Lines, one object on each line")
    return name.lower().endswith((".jsonl", ".ndjson")) or re.match(r'\s*\{\s*["}]', text) is not None


def lines(text: str) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in enumerate(_lines(text), 1) if line.strip())


def json_record(line: str) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"the line is not one JSON object: {getattr(error, 'msg', error)}") from None
    if not isinstance(record, dict):
        raise InvalidInput("the line must be a JSON object, in { }")
    return record


class Table:
    """The header is the row, among the first of any of the `readings`, whose cells have the most `relevance`.

    The readings of a CSV file are by each delimiter, and those of a workbook are its sheets.
    """

    def __init__(self, readings: Mapping[str, Reading], relevance: Callable[[str], int]) -> None:
        self._readings = readings
        best, self.chosen, self._header_row = 0, next(iter(readings)), 0
        self.header: list[str] = []
        for key, reading in readings.items():
            with suppress(Unreadable):  # With the wrong delimiter, quotes seem to be misplaced.
                for number, cells in islice(reading(_HEADER_WITHIN), _HEADER_WITHIN):
                    score = sum(map(relevance, cells))
                    if (score, -number) > (best, -self._header_row):
                        best, self.chosen, self._header_row, self.header = score, key, number, cells

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        """The rows below the header, with their numbers. Joined tables repeat the header."""
        rows, alone = self._readings[self.chosen](self._header_row), len(self.header) == 1
        return (row for row in rows if row[0] > self._header_row and (row[1] != self.header or alone))

    def record(self, cells: list[str]) -> dict[Any, str]:
        return {title: cell for title, cell in zip_longest(self.header, cells, fillvalue="") if title}


class CsvTable(Table):
    def __init__(self, text: str, relevance: Callable[[str], int]) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # A cell may hold a data: URL.
        super().__init__({each: partial(_rows, text, each) for each in _DELIMITERS}, relevance)

    def record(self, cells: list[str]) -> dict[Any, str]:
        """What is wrong with the row stands under None."""
        record = super().record(cells)
        if stray := next(filter(None, cells[len(self.header) :]), None):
            record[None] = f"{stray[:50]!r} lies past the last column: quote cells that hold {self.chosen!r}"
        return record


def _rows(text: str, delimiter: str, lenient_rows: int) -> Iterator[tuple[int, list[str]]]:
    """Strict, or an open quote would swallow the rows after it; but a title may hold anything."""
    read = partial(csv.reader, _lines(text), delimiter=delimiter, skipinitialspace=True)
    reader = chain(islice(read(), lenient_rows), read(strict=True))
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            if any(cells := [cell.strip() for cell in cells]):
                yield number, cells
    except csv.Error as error:
        raise Unreadable(f"row {number + 1} has a quote that is not closed or doubled ({error})") from None


def _lines(text: str) -> Iterator[str]:
    return io.StringIO(text, newline=None)
