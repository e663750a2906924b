"""Tables with a header, CSV as spreadsheets save it, and JSON Lines."""

import csv
import io
import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import chain, islice, pairwise, zip_longest
from typing import Any

from compositor.batch.headers import HEADER_WITHIN, Line, Relevance, check_header, first_header, top_lines
from compositor.batch.workbooks.sheet import Sheet
from compositor.errors import InvalidInput, Unreadable

# The first never occurs, and wins a tie: spreadsheets do not quote a lone column's commas or semicolons.
_DELIMITERS = "\0,;\t|"


def to_text(data: bytes, name: str, encoding: str | None) -> str:
    """A legacy code page cannot be told from the others for sure, so it has to be named."""
    try:
        text = data.decode(encoding or json.detect_encoding(data)).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        line = len((data[: error.start] + b".").splitlines())
        raise Unreadable(
            f"line {line} of {name!r} is not {error.encoding.upper()}: save it as CSV UTF-8, or name "
            "its encoding, such as --encoding cp1252 for Excel in western Europe and the Americas"
        ) from None
    except (LookupError, ValueError):
        raise InvalidInput(f"there is no encoding called {encoding!r}", field="encoding") from None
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
    """`read` gives the rows that hold anything, with their numbers."""

    def __init__(self, header: Line, read: Callable[[], Iterable[tuple[int, list[str]]]]) -> None:
        self.header, self.header_row, self._read = header.cells, header.number, read

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        """The rows below the header. Joined tables repeat the header."""
        alone = sum(map(bool, self.header)) == 1
        return (row for row in self._read() if row[0] > self.header_row and (row[1] != self.header or alone))

    def cells_in(self, columns: Collection[int]) -> Iterator[str]:
        return (cells[at] for _, cells in (self if columns else ()) for at in columns if at < len(cells))

    def record(self, cells: list[str]) -> dict[Any, str]:
        return {title: cell for title, cell in zip_longest(self.header, cells, fillvalue="") if title}


class SheetTable(Table):
    """Of the sheet whose header has the most `relevance`."""

    def __init__(self, sheets: Mapping[str, Sheet], relevance: Callable[[str], Relevance]) -> None:
        tops = {title: list(top_lines(sheet, relevance)) for title, sheet in sheets.items()}
        self.title = max(tops, key=lambda title: first_header(tops[title]).score)
        self.sheet = sheets[self.title]
        check_header(header := first_header(tops[self.title]), tops[self.title])
        super().__init__(header, self.sheet.__iter__)


class CsvTable(Table):
    """Its delimiter is the one that makes the most of the header."""

    def __init__(self, text: str, relevance: Callable[[str], Relevance]) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # A cell may hold a data: URL.
        tops: dict[str, list[Line]] = {each: [] for each in _DELIMITERS}
        best: dict[int, Line] = {}
        for each, top in tops.items():
            with suppress(Unreadable):  # With the wrong delimiter, quotes seem to be misplaced.
                for line in top_lines(_rows(text, each, HEADER_WITHIN), relevance):
                    top.append(line)
                    if line.number not in best or line.score > best[line.number].score:
                        best[line.number] = line
        header = first_header(sorted(best.values()))
        self.delimiter = next((each for each, top in tops.items() if header in top), _DELIMITERS[0])
        # What another delimiter makes of a row counts if it splits the next one alike.
        others = (a for top in tops.values() for a, b in pairwise(top) if len(a.cells) == len(b.cells) > 1)
        check_header(header, [*others, *tops[self.delimiter]])
        super().__init__(header, partial(_rows, text, self.delimiter, header.number))

    def record(self, cells: list[str]) -> dict[Any, str]:
        """What is wrong with the row stands under None."""
        record = super().record(cells)
        if stray := next(filter(None, cells[len(self.header) :]), None):
            record[None] = (
                f"{stray[:50]!r} lies past the last column: quote cells that hold {self.delimiter!r}"
            )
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
