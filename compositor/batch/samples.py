"""A table read with no scene: each column as a variable, whose type its cells show."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from typing import Any

from pydantic import TypeAdapter, ValidationError

from compositor.batch import tables
from compositor.batch.headers import Relevance
from compositor.batch.rows import TableOptions
from compositor.batch.workbooks import is_workbook, read_sheets
from compositor.errors import InvalidInput
from compositor.scene.data import Samples
from compositor.scene.files import EACH
from compositor.templates.cells import decimal_mark, is_empty
from compositor.templates.sheet_cells import Faulty, as_shown
from compositor.templates.variables import Type, conformed
from compositor.util.watch import checkpoint

_ROWS_READ = 200
_CODE = re.compile(r"[0+][0-9]+|[0-9]{16,}")  # As a number it would lose digits.
_LIST = re.compile(r".*\|.*|\[.*\]", re.DOTALL)


def samples_of(data: bytes, name: str, options: TableOptions, most_rows: int) -> dict[str, Any]:
    records, delimiter = _records(data, name, options, most_rows)
    columns: dict[str, list[Any]] = {}
    for record in records:
        for title, cell in record.items():
            cells = columns.setdefault("_".join(title.lower().split()), []) if title else []
            if not is_empty(cell := as_shown(cell)) and not isinstance(cell, Faulty):
                cells.append(cell)
    samples, check = dict[str, Any](), TypeAdapter[dict[str, Any]](Samples).validate_python
    for variable, cells in columns.items():
        checkpoint()
        with suppress(ValidationError):
            samples |= check({variable: _sample(cells, delimiter) if cells else ""})
    return samples


def _records(
    data: bytes, name: str, options: TableOptions, most_rows: int
) -> tuple[Iterable[dict[Any, Any]], str | None]:
    """The first rows, and a CSV file's delimiter."""
    sheets, text = {}, ""
    if is_workbook(data):
        sheets = read_sheets(data, name, options.locale, options.sheet, most_rows)
        if not (sheets := {title: sheet for title, sheet in sheets.items() if sheet.rows}):
            raise InvalidInput(f"{name!r} has no rows")
    elif tables.is_json_lines(text := tables.to_text(data, name, options.encoding), name):
        return (tables.json_record(line) for _, line in islice(tables.lines(text), _ROWS_READ)), ","

    def read(each: Relevance) -> tables.Table:
        return tables.SheetTable(sheets, lambda _: each) if sheets else tables.CsvTable(text, lambda _: each)

    table = read(Relevance.FIELD)  # The first row is the header, unless it is a title over a wider table.
    if sum(map(bool, table.header)) == 1:
        with suppress(InvalidInput):
            wider = read(Relevance.NAME)
            if {len(cells) for _, cells in islice(wider, _ROWS_READ)} == {len(wider.header)}:
                table = wider
    return (table.record(cells) for _, cells in islice(table, _ROWS_READ)), getattr(table, "delimiter", None)


def _sample(cells: list[Any], delimiter: str | None) -> Any:
    """The first, as the narrowest type that all of them fit."""
    if not all(isinstance(cell, str) for cell in cells):
        return next(cell for cell in cells if not isinstance(cell, str))
    if any(map(_LIST.fullmatch, cells)):
        kinds = [Type("array", {EACH: Type("string")})]
    else:
        kinds = [] if any(map(_CODE.fullmatch, cells)) else [*map(Type, ("date", "number", "boolean"))]
    mark = decimal_mark(cells, delimiter)
    for kind in kinds:
        with suppress(InvalidInput):
            first, *_ = (conformed(cell, kind, decimal_mark=mark) for cell in cells)
            return first
    return str(cells[0])
