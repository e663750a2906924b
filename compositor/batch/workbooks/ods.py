"""OpenDocument spreadsheets, which store the text that each cell shows."""

from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from compositor.batch.workbooks.cells import Budget, Faulty, Number, Sheet

_OFFICE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "table", "text")
)
_CALC_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_BLANKS = {f"{_TEXT}s": " ", f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}
_LONGEST_BLANK = 1000


def read_ods(archive: ZipFile) -> dict[str, Sheet]:
    sheets: dict[str, Sheet] = {}
    sheet: Sheet = []
    number, budget = 1, Budget()
    with archive.open("content.xml") as content:
        for _, element in iterparse(content):
            if element.tag == f"{_TABLE}table-row":
                repeats = int(element.get(f"{_TABLE}number-rows-repeated", 1))
                if cells := _row(element, budget):
                    budget.spend(len(cells) * (repeats - 1))
                    sheet += [(each, cells) for each in range(number, number + repeats)]
                number += repeats
                element.clear()
            elif element.tag == f"{_TABLE}table":
                sheets[element.get(f"{_TABLE}name", "")], sheet, number = sheet, [], 1
    return sheets


def _row(row: Element, budget: Budget) -> list[str]:
    cells: list[str] = []
    column = 0
    for element in row:
        repeats = max(1, int(element.get(f"{_TABLE}number-columns-repeated", 1)))
        if cell := _cell(element):
            budget.spend(column - len(cells) + repeats)
            cells += [""] * (column - len(cells)) + [cell] * repeats
        column += repeats
    return cells


def _cell(cell: Element) -> str:
    shown = "\n".join(map(_text, cell.findall(f"{_TEXT}p"))).strip()
    if cell.get(_CALC_TYPE) == "error":
        return Faulty(f"the cell shows {shown}")
    if (value := cell.get(f"{_OFFICE}value")) is not None:
        return Number(shown if len(cell) else value, float(value))
    return shown


def _text(element: Element) -> str:
    if element.tag in _BLANKS:
        return _BLANKS[element.tag] * min(int(element.get(f"{_TEXT}c", 1)), _LONGEST_BLANK)
    return (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)
