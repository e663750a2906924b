"""Where a batch's rows come from: a table, a workbook, JSON Lines, a folder of images, or Python's dicts."""

import os
import re
import reprlib
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sized
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from compositor.assets.local import read_file
from compositor.batch import tables
from compositor.batch.columns import Columns, Values
from compositor.batch.sources import IMAGE_NAME, RowsInput, folder_of_images
from compositor.batch.workbooks import is_workbook, read_sheets
from compositor.errors import InvalidInput, LimitExceeded, MissingFile
from compositor.scene.document import Scene, walk
from compositor.scene.hints import did_you_mean
from compositor.scene.values import FileLike, Model
from compositor.templates.cells import decimal_mark

_MAX_TABLE_BYTES = 2**30
_CLUTTER = re.compile(r"\..*|thumbs\.db|desktop\.ini", re.IGNORECASE)


class Row(NamedTuple):
    number: int
    """As a spreadsheet or an editor shows it, or else its place from 1."""
    name: Callable[[], str]
    """What it wants its file to be called. This and `values` raise if the row is bad."""
    values: Callable[[], Values]
    named: Callable[[], bool]
    """Whether its name comes from its own cells, and not only from its position."""
    files: Callable[[], list[FileLike]]
    made_files: Callable[[Values], list[FileLike]]


class TableOptions(Model):
    encoding: str | None = None
    """That of a CSV file which is not Unicode."""
    sheet: str | None = None
    """By default the visible one whose header suits the scene best."""
    locale: str = "en-US"
    """How the numbers and dates of an .xlsx file are written."""


class Rows(NamedTuple):
    rows: Iterable[Row]
    total: int | None
    ignored: list[str]
    hidden: int = 0
    """How many of the rows their sheet hides, by a filter or by hand."""
    repeated: Container[FileLike] = ()
    """Files that several rows of a table name."""


class RowLimit(NamedTuple):
    rows: int
    setting: str

    def error(self) -> LimitExceeded:
        return LimitExceeded(f"the table has more than {self.rows:,} rows ({self.setting})")


def read_rows(
    source: RowsInput,
    columns: Columns,
    options: TableOptions,
    layer: str | None = None,
    fit: str | None = None,
) -> Rows:
    if isinstance(source, Mapping | bytes) or not isinstance(source, os.PathLike | Iterable):
        raise InvalidInput(f"the rows are a path or an iterable of dicts, not {type(source).__name__}")
    path = Path(source).absolute() if isinstance(source, str | os.PathLike) else None
    if path is not None and not os.path.lexists(path):
        raise MissingFile(f"cannot open {os.fspath(path)!r}: there is no such file or folder")
    if path is not None and folder_of_images(path):
        records, ignored = image_records(path, columns.scene, layer, fit)
        return Rows(_numbered(columns, enumerate(records, 1), dict), len(records), ignored)
    if layer is not None or fit is not None:
        cause = "applies only to a folder of images; a table names its layers and their fields"
        raise InvalidInput(cause, field="fit" if layer is None else "layer")
    if not isinstance(source, str | os.PathLike):
        total = len(source) if isinstance(source, Sized) else None
        return Rows(_numbered(columns, enumerate(source, 1), as_record), total, columns.ignored)

    return table_rows(read_file(Path(source), _MAX_TABLE_BYTES), Path(source).name, columns, options)


def table_rows(
    data: bytes, name: str, columns: Columns, options: TableOptions, limit: RowLimit | None = None
) -> Rows:
    if is_workbook(data):
        rows = _from_workbook(data, name, columns, options, limit)
    elif options.sheet is not None:
        raise InvalidInput("applies only to .xlsx and .ods files", field="sheet")
    elif tables.is_json_lines(text := tables.to_text(data, name, options.encoding), name):
        total = _count(tables.lines(text), limit)
        rows = Rows(_numbered(columns, tables.lines(text), tables.json_record), total, columns.ignored)
    else:
        table = tables.CsvTable(text, columns.relevance)
        rows = _from_table(table, columns, table.delimiter, limit)
    if not rows.total:
        raise InvalidInput(f"{name!r} has no rows")
    return rows


def _from_workbook(
    data: bytes, name: str, columns: Columns, options: TableOptions, limit: RowLimit | None
) -> Rows:
    sheets = read_sheets(data, name, options.locale, options.sheet, limit and limit.rows)
    if options.sheet not in (None, *sheets):
        raise InvalidInput(f"the sheets are {', '.join(map(repr, [*sheets][:100]))}", field="sheet")
    if not (sheets := {title: sheet for title, sheet in sheets.items() if sheet.rows}):
        raise InvalidInput(f"{name!r} has no rows")
    table = tables.SheetTable(sheets, columns.relevance)
    if limit and table.sheet.is_full:
        raise limit.error()
    columns.ignored += [f"sheet {title}" for title in sheets if title != table.title]
    table.sheet.take_in_pictures(table.header_row, columns.taking(Path, table.header))
    hidden = sum(number in table.sheet.hidden for number, _ in table)
    return _from_table(table, columns, None, limit)._replace(hidden=hidden)


def _from_table(table: tables.Table, columns: Columns, delimiter: str | None, limit: RowLimit | None) -> Rows:
    columns.check(table.header)
    total = _count(table, limit)
    columns.decimal_mark = decimal_mark(table.cells_in(columns.taking(float, table.header)), delimiter)
    files = Counter(table.cells_in(columns.taking(Path, table.header)))
    repeated = set[FileLike]()
    for cell in (cell for cell, count in files.items() if count > 1):
        with suppress(InvalidInput):  # Its rows report it.
            repeated.add(columns.file(str(cell)))
    return Rows(_numbered(columns, table, table.record), total, columns.ignored, repeated=repeated)


def _count(rows: Iterable[object], limit: RowLimit | None) -> int:
    total = sum(1 for _ in islice(rows, limit and limit.rows + 1))
    if limit and total > limit.rows:
        raise limit.error()
    return total


def _numbered(
    columns: Columns, records: Iterable[tuple[int, Any]], parse: Callable[[Any], Mapping[Any, Any]]
) -> Iterator[Row]:
    for place, (number, record) in enumerate(records, 1):
        try:
            cells = parse(record)
        except InvalidInput as error:
            cells = {None: error.cause}
        name = partial(columns.name, cells, f"{place:05}")
        values, named = partial(columns.values, cells), partial(columns.is_named, cells)
        yield Row(number, name, values, named, partial(columns.files, cells), columns.made_files)


def as_record(record: Any) -> dict[str, Any]:
    try:
        return dict(record)
    except (TypeError, ValueError):
        raise InvalidInput(f"a row is a dict of columns and cells, not {reprlib.repr(record)}") from None


def _slot(scene: Scene, layer: str | None) -> str:
    choices = [each.name for each in walk(scene.layers) if each.image is not None]
    slots = [
        each.name for each in walk(scene.layers) if each.image is not None and each.corners and each.visible
    ]
    if layer is None and len(slots or choices) == 1:
        (layer,) = slots or choices
    if layer is None or layer not in choices:
        listed = ", ".join(map(repr, [*dict.fromkeys(slots + choices)][:30])) or "but it has none"
        cause = f"say with --layer which of the scene's image layers gets the images: {listed}"
        if layer is not None:
            cause = f"{layer!r} is not among the scene's image layers: {listed}{did_you_mean(layer, choices)}"
        raise InvalidInput(cause, field="layer")
    return layer


def image_records(
    path: Path, scene: Scene, layer: str | None, fit: str | None
) -> tuple[list[dict[str, Any]], list[str]]:
    """Of a folder's images, or a single one; and its other files. A name may use `{file}`, which is the image's."""
    layer = _slot(scene, layer)
    folder, found = (path, os.listdir(path)) if path.is_dir() else (path.parent, [path.name])  # noqa: PTH208
    entries = sorted(entry for entry in found if not _CLUTTER.fullmatch(entry))
    images = [entry for entry in entries if IMAGE_NAME.fullmatch(entry)]
    if not images:
        raise InvalidInput(f"{os.fspath(folder)!r} holds no images")

    stems = Counter(Path(image).stem.casefold() for image in images)

    def record(image: str) -> dict[str, Any]:
        stem, suffix = Path(image).stem, Path(image).suffix[1:]
        file = stem if stems[stem.casefold()] == 1 else f"{stem}-{suffix}"
        return {"file": file, f"{layer}.image": folder / image, f"{layer}.fit": fit}

    return list(map(record, images)), [entry for entry in entries if not IMAGE_NAME.fullmatch(entry)]
