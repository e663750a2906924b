"""Excel's workbooks, which store values, and codes that say how to show them."""

import io
import warnings
from datetime import date, time, timedelta
from functools import cache
from typing import Any

from openpyxl import load_workbook
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils.datetime import to_excel
from openpyxl.utils.escape import unescape

from compositor.batch.workbooks.cells import Budget, Faulty, Number, Sheet
from compositor.batch.workbooks.codes import show
from compositor.batch.workbooks.customs import Customs, customs_of

_UNCALCULATED = Faulty("its formula has no result yet: open the file in a spreadsheet, and save it")


def read_xlsx(data: bytes, locale: str) -> dict[str, Sheet]:
    customs, budget = customs_of(locale), Budget()

    @cache
    def formulas(title: str) -> set[str]:
        """openpyxl reads either them or their results."""
        rows = _rows(load_workbook(io.BytesIO(data), read_only=True, keep_links=False)[title])
        return {cell.coordinate for row in rows for cell in row if cell.data_type == "f"}

    def cell_text(cell: Any, title: str) -> str:
        if cell.value is not None:
            return _shown(cell, customs)
        bare = cell is not EMPTY_CELL and cell.data_type == "n"
        return _UNCALCULATED if bare and cell.coordinate in formulas(title) else ""

    sheets: dict[str, Sheet] = {}
    with warnings.catch_warnings(action="ignore"):  # Of the features that it could not save again.
        for sheet in load_workbook(
            io.BytesIO(data), read_only=True, data_only=True, keep_links=False
        ).worksheets:
            if sheet.sheet_state == "visible":
                sheets[sheet.title] = []
                for number, row in enumerate(_rows(sheet), 1):
                    budget.spend(1 + len(row))
                    if any(cells := [cell_text(cell, sheet.title) for cell in row]):
                        sheets[sheet.title].append((number, cells))
    return sheets


def _rows(sheet: Any) -> Any:
    sheet.reset_dimensions()  # Some programs state wrong ones.
    return sheet.iter_rows()


def _shown(cell: Any, customs: Customs) -> str:
    value = cell.value
    if cell.data_type == "e":
        return Faulty(f"the cell shows {value}")
    if isinstance(value, str):
        return show(unescape(value), cell.number_format, customs).strip()
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, date | time | timedelta):
        return show(to_excel(value), cell.number_format, customs).strip()
    return Number(show(value, cell.number_format, customs).strip(), value)
