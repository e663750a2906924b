"""Excel's workbooks, which store values, and codes that say how to show them (ECMA-376, 18)."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from itertools import islice, product
from typing import NamedTuple
from xml.etree.ElementTree import Element

from compositor.batch.workbooks.builtin import builtin_code
from compositor.batch.workbooks.formats import DAY_ZERO, DAYS_TO_1904, show_number, show_text
from compositor.batch.workbooks.links import column_number, is_link, with_formula, with_link
from compositor.batch.workbooks.locales import Locale, locale_of
from compositor.batch.workbooks.package import Elements, Package
from compositor.batch.workbooks.pictures import float_pictures, placed_pictures
from compositor.batch.workbooks.sheet import Sheet
from compositor.errors import InvalidInput
from compositor.templates.sheet_cells import UNCALCULATED, Faulty, Number
from compositor.util.watch import checkpoint

_TRUE = ("1", "true")
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")


class _Change(NamedTuple):
    """What becomes of the cells of a range that hold anything, after the first `skipped`."""

    cells: str
    skipped: int
    change: Callable[[str], str]


def read_xlsx(package: Package, only: str | None, locale: str) -> dict[str, Sheet]:
    main = dict(package.relationships("").values())["officeDocument"]
    related = package.relationships(main)
    sheets: dict[str, Sheet] = {}
    settings: dict[str, str] = {}
    unread = []
    for _, each in package.elements(main, bare={"sheet", "workbookPr", "calcPr"}):
        if each.tag != "sheet":
            settings |= each.attrib
        elif (part := related.get(each.get("id", ""))) and part.kind == "worksheet":
            sheet = sheets[title := each.get("name", "")] = Sheet(package.budget)
            if title == only or (only is None and each.get("state", "visible") == "visible"):
                # All are measured before any is parsed.
                elements = package.elements(part.target, {"row"}, {"mergeCell", "hyperlink", "drawing"})
                unread.append((sheet, part.target, elements))
    values = _Values(package, dict(related.values()), settings, locale_of(locale))
    for sheet, name, elements in unread:
        _SheetReader(package, values, sheet).read(name, elements)
    return sheets


class _Values:
    """What all sheets need to show a cell."""

    def __init__(
        self, package: Package, parts: dict[str, str], settings: dict[str, str], locale: Locale
    ) -> None:
        strings = package.elements(parts.get("sharedStrings"), {"si"})
        styles = package.elements(parts.get("styles"), bare={"numFmt", "xf"})
        self._pictures = placed_pictures(package, parts)
        self._strings = [_text(each) for _, each in strings]
        self._codes: dict[int, str] = {}
        self._formats: list[int] = []
        for parent, each in styles:
            if parent == "numFmts":
                self._codes[int(each.get("numFmtId", 0))] = _unescaped(each.get("formatCode", ""))
            elif parent == "cellXfs":
                self._formats.append(int(each.get("numFmtId", 0)))
        self._locale = locale
        self._epoch = DAYS_TO_1904 * (settings.get("date1904") in _TRUE)
        # Programs that cannot calculate store 0 as each result, and say that the results are out of date.
        self.is_stale = (
            settings.get("fullCalcOnLoad") in _TRUE or settings.get("calcOnSave", "1") not in _TRUE
        )

    def shown(self, cell: Element) -> str:
        kind, stored = cell.get("t", "n"), cell.findtext("v") or ""
        if kind == "e":
            return self._pictures.get(cell.get("vm", "")) or Faulty(f"the cell shows {stored}")
        if kind == "inlineStr" and (inline := cell.find("is")) is not None:
            stored = _text(inline)
        elif kind == "s" and stored:
            stored = self._strings[int(stored)]
        elif kind == "str":
            stored = _unescaped(stored)
        if not stored:
            return ""
        if kind == "b":
            return str(stored in _TRUE).upper()
        style = int(cell.get("s", 0))
        number = self._formats[style] if style < len(self._formats) else 0
        try:
            if kind not in ("n", "d"):  # No built-in format changes a text.
                return show_text(stored, self._codes.get(number, "@"))
            value = _days(stored, self._epoch) if kind == "d" else float(stored)
            code = self._codes.get(number) or builtin_code(number, self._locale)
            return show_number(value, code, self._locale, self._epoch)
        except InvalidInput as error:
            return Faulty(error.cause)


class _SheetReader:
    def __init__(self, package: Package, values: _Values, sheet: Sheet) -> None:
        self._package, self._values, self._sheet = package, values, sheet
        self._changes: list[_Change] = []
        self._shared: dict[str, tuple[str, int, int]] = {}
        """The formulas of links that were filled into other cells, each with its first row and column."""

    def read(self, name: str, elements: Elements) -> None:
        related, number = self._package.relationships(name), 0
        for _, each in elements:
            if self._sheet.is_full:
                return
            if each.tag == "row":
                self._row(each, number := int(each.get("r", number + 1)))
            elif each.tag == "mergeCell":  # The first cell covers the others.
                self._changes.append(_Change(each.get("ref", ""), 1, lambda _: ""))
            elif (part := related.get(each.get("id", ""))) and each.tag == "drawing":
                float_pictures(self._package, part.target, self._sheet)
            elif part:
                address = part.target + (f"#{each.get('location')}" if each.get("location") else "")
                self._package.budget.characters.spend(len(address))
                self._changes.append(_Change(each.get("ref", ""), 0, partial(with_link, address=address)))
        self._change_ranges()

    def _row(self, row: Element, number: int) -> None:
        if row.get("hidden") in _TRUE:
            self._sheet.hidden.add(number)
        column = -1
        for element in row.findall("c"):
            place = element.get("r")
            column = column_number(place.rstrip("0123456789")) if place else column + 1
            cell = self._values.shown(element)
            if (formula := element.find("f")) is not None:
                cell = self._result(cell, element, formula, number, column)
            if cell or isinstance(cell, Number):
                self._sheet.put(number, column, cell)

    def _result(self, cell: str, element: Element, formula: Element, row: int, column: int) -> str:
        stored = element.findtext("v")
        is_text = element.get("t") == "inlineStr" or (element.get("t") == "str" and stored is not None)
        if not (stored or is_text) or (stored == "0" and self._values.is_stale):
            cell = UNCALCULATED
            if formula.get("t") == "array":  # The rest of its range holds only results.
                self._changes.append(_Change(formula.get("ref", ""), 1, lambda _: UNCALCULATED))
        if formula.text and is_link(formula.text):
            if formula.get("t") == "shared":
                self._shared[formula.get("si", "")] = formula.text, row, column
            return with_formula(cell, formula.text, self._sheet)
        if first := self._shared.get(formula.get("si", "?")):
            return with_formula(cell, first[0], self._sheet, (row - first[1], column - first[2]))
        return cell

    def _change_ranges(self) -> None:
        sheet = self._sheet
        bottom, right = max(sheet.rows, default=0) + 1, max(map(len, sheet.rows.values()), default=0)
        ranges = [_range(each.cells, bottom, right) for each in self._changes]
        self._package.budget.cells.spend(sum(len(rows) * len(columns) for rows, columns in ranges))
        for (_, skipped, change), (rows, columns) in zip(self._changes, ranges, strict=True):
            checkpoint()
            if rows and columns:
                for row, column in islice(product(rows, columns), skipped, None):
                    if cell := sheet.get(row, column):
                        sheet.put(row, column, change(cell))


def _range(cells: str, bottom: int, right: int) -> tuple[range, range]:
    """The rows and the columns of a range such as A1:B2, short of `bottom` and `right`."""
    corners = re.findall(r"([A-Z]{1,3})\$?([0-9]{1,7})", cells[:30])
    (left, top), (last_column, last_row) = corners[0], corners[-1]
    rows = range(int(top), min(int(last_row) + 1, bottom))
    return rows, range(column_number(left), min(column_number(last_column) + 1, right))


def _text(string: Element) -> str:
    """Its runs, without the guides to their pronunciation."""
    runs = (each if each.tag == "t" else each.find("t") for each in string if each.tag != "rPh")
    return _unescaped("".join(run.text or "" for run in runs if run is not None)).strip()


def _unescaped(text: str) -> str:
    """Each escape is a unit of UTF-16."""
    if "_x" not in text:
        return text
    units = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _days(stored: str, epoch: int) -> float:
    """Of a date or a time in ISO 8601."""
    zero = DAY_ZERO + timedelta(epoch)
    moment = datetime.fromisoformat(stored if "-" in stored[:5] else f"{zero.date()}T{stored.lstrip('T')}")
    return (moment.replace(tzinfo=None) - zero) / timedelta(1)
