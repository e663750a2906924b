"""CSV as spreadsheets save it, and JSON Lines."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

from compositor.assets.local import read_file
from compositor.errors import InvalidInput, Unreadable

_MAX_BYTES = 2**30
_HEADER_WITHIN = 50
# The first never occurs, and wins a tie: spreadsheets do not quote a lone column's commas or semicolons.
_DELIMITERS = "\0,;\t|"
_WORKBOOKS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")


def read_text(path: Path, encoding: str | None) -> str:
    """A legacy code page cannot be told from the others for sure, so it has to be named."""
    data = read_file(path, _MAX_BYTES)
    if data.startswith(_WORKBOOKS):
        raise Unreadable(f"{path.name!r} is a workbook: save its sheet as CSV UTF-8")
    try:
        text = data.decode(encoding or json.detect_encoding(data)).lstrip("\ufeff")
    except LookupError:
        raise InvalidInput(f"there is no encoding called {encoding!r}", field="encoding") from None
    except UnicodeDecodeError as error:
        line = len((data[: error.start] + b".").splitlines())
        raise Unreadable(
            f"line {line} of {path.name!r} is not {error.encoding.upper()}: save it as CSV UTF-8, or name "
            "its encoding, such as --encoding cp1252 for Excel in western Europe and the Americas"
        ) from None
    if not text.strip():
        raise Unreadable(f"{path.name!r} is empty")
    return re.sub(r"\A\s*```\w*|```\s*\Z", "", text)  # A table copied from Markdown brings its fence.


def is_json_lines(text: str, path: Path) -> bool:
    if re.match(r"\s*\[\s*\{", text):
        raise Unreadable("this is a JSON array: write JSON Lines, one object on each line")
    return path.suffix.lower() in (".jsonl", ".ndjson") or re.match(r'\s*\{\s*["}]', text) is not None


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
    """The header is the row, and the delimiter the one, that give the most `relevance` to a row's cells."""

    def __init__(self, text: str, relevance: Callable[[str], int]) -> None:
        self._text = text
        best, self.delimiter, self._header_row = 0, ",", 0
        self.header: list[str] = []
        for delimiter in _DELIMITERS:
            with suppress(Unreadable):  # With the wrong delimiter, quotes seem to be misplaced.
                for number, cells in islice(self._rows(delimiter, _HEADER_WITHIN), _HEADER_WITHIN):
                    score = sum(map(relevance, cells))
                    if (score, -number) > (best, -self._header_row):
                        best, self.delimiter, self._header_row, self.header = score, delimiter, number, cells

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        """The rows below the header, with their numbers. Joined tables repeat the header."""
        rows = self._rows(self.delimiter, self._header_row)
        return (row for row in rows if row[0] > self._header_row and (row[1] != self.header or self._alone))

    def record(self, cells: list[str]) -> dict[str, str]:
        named = list(zip_longest(self.header, cells, fillvalue=""))
        if strays := [cell for _, cell in named[len(self.header) :] if cell]:
            cause = f"{strays[0][:50]!r} lies past the last column: quote cells that hold {self.delimiter!r}"
            raise InvalidInput(cause)
        return {title: cell for title, cell in named if title}

    @property
    def _alone(self) -> bool:
        return len(self.header) == 1

    def _rows(self, delimiter: str, lenient_rows: int) -> Iterator[tuple[int, list[str]]]:
        """Strict, or an open quote would swallow the rows after it; but a title may hold anything."""
        read = partial(csv.reader, _lines(self._text), delimiter=delimiter, skipinitialspace=True)
        reader = chain(islice(read(), lenient_rows), read(strict=True))
        number = 0
        try:
            for number, cells in enumerate(reader, 1):
                if any(cells := [cell.strip() for cell in cells]):
                    yield number, cells
        except csv.Error as error:
            raise Unreadable(
                f"row {number + 1} has a quote that is not closed or doubled ({error})"
            ) from None


def _lines(text: str) -> Iterator[str]:
    return io.StringIO(text, newline=None)
