"""OpenDocument spreadsheets, which store the text that each cell shows."""

import re
from functools import partial
from xml.etree.ElementTree import Element

from compositor.batch.workbooks.links import is_link, with_formula, with_link
from compositor.batch.workbooks.package import Package
from compositor.batch.workbooks.sheet import Sheet
from compositor.templates.sheet_cells import UNCALCULATED, Date, Faulty, Linked, Number

_BLANKS = {"s": " ", "tab": "\t", "line-break": "\n"}
_VALUES = ("string-value", "date-value", "time-value", "boolean-value", "value")
_POINTS = {"in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4, "pt": 1, "pc": 12, "px": 0.75}
_SEVERAL_LINKS = Faulty("the cell has several links")


def read_ods(package: Package, only: str | None) -> dict[str, Sheet]:
    return _Reader(package).sheets(only)


class _Reader:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._hiding: set[str | None] = set()
        self._altering: set[str | None] = set()
        """The names of the styles that hide a sheet, and that crop or flip a picture."""

    def sheets(self, only: str | None) -> dict[str, Sheet]:
        sheets: dict[str, Sheet] = {}
        sheet, number = None, 1
        for parent, element in self._package.elements("content.xml", {"style", "table-row"}, {"table"}):
            if element.tag == "style":
                self._style(element)
            elif element.tag == "table":
                sheet, number, title = None, 1, element.get("name", "")
                if parent != "dde-link":  # That is a copy of another file's cells.
                    sheets[title] = Sheet(self._package.budget)
                    if title == only or (only is None and element.get("style-name") not in self._hiding):
                        sheet = sheets[title]
            elif sheet is not None and not sheet.is_full:
                number += self._row(element, sheet, number)
        return sheets

    def _style(self, style: Element) -> None:
        for properties in style:
            if properties.tag == "table-properties" and properties.get("display") == "false":
                self._hiding.add(style.get("name", ""))
            if re.search("[1-9]", properties.get("clip", "")) or properties.get("mirror", "none") != "none":
                self._altering.add(style.get("name", ""))

    def _row(self, row: Element, sheet: Sheet, number: int) -> int:
        """How many rows it stands for."""
        column, has_picture = 0, False
        for element in row:
            repeats = max(1, int(element.get("number-columns-repeated", 1)))
            if element.tag == "table-cell":  # Others are covered by a merged cell.
                if (cell := self._cell(element, sheet)) or isinstance(cell, Number):
                    sheet.put(number, column, cell, repeats)
                for frame in element.iter("frame"):
                    has_picture |= self._float(frame, sheet, number, column)
            column += repeats
        repeats = max(1, int(row.get("number-rows-repeated", 1)))
        if row.get("visibility", "visible") != "visible" and (has_picture or number in sheet.rows):
            sheet.hidden.add(number)
        if repeats > 1 and number in sheet.rows:
            sheet.repeat(number, repeats - 1)
        return repeats

    def _cell(self, element: Element, sheet: Sheet) -> str:
        paragraphs, formula = element.findall("p"), element.get("formula", "")
        if paragraphs:
            cell = "\n".join(map(self._text, paragraphs)).strip()
        else:  # Programs may leave it to the spreadsheet to write the value out, and to calculate it.
            cell = next((element.attrib[key].strip() for key in _VALUES if key in element.attrib), "")
        if formula and not paragraphs and cell in ("", "0") and "string-value" not in element.attrib:
            cell = UNCALCULATED
        elif element.get("value-type") == "error":
            cell = Faulty(f"the cell shows {cell}")
        elif element.get("value-type") in ("date", "time"):
            cell = Date(cell, element.get("date-value"))
        elif value := element.get("value"):
            cell = Number(cell, float(value))
        if formula and is_link(formula):
            return with_formula(cell, formula, sheet)
        addresses = {link.get("href", "") for each in paragraphs for link in each.iter("a")}
        if len(addresses) > 1:
            return Linked(cell, _SEVERAL_LINKS.fail)
        # Paths start inside the file, as if it were a folder.
        return with_link(cell, addresses.pop().removeprefix("../")) if addresses else cell

    def _text(self, element: Element) -> str:
        if element.tag in _BLANKS:
            count = max(0, int(element.get("c", 1)))
            self._package.budget.characters.spend(count)
            return _BLANKS[element.tag] * count
        return (element.text or "") + "".join(self._text(child) + (child.tail or "") for child in element)

    def _float(self, frame: Element, sheet: Sheet, row: int, column: int) -> bool:
        """Whether it is a picture. A chart has one too, as its preview."""
        if (
            not len(frame)
            or frame[0].tag != "image"
            or (part := frame[0].get("href", "")) not in self._package
        ):
            return False
        is_altered = "transform" in frame.attrib or frame.get("style-name") in self._altering
        ends_here = re.search(rf"[A-Z$]{row}$", frame.get("end-cell-address", ""))
        is_astray = not ends_here and _points(frame.get("y", "0pt")) > _points(frame.get("height", "0pt")) / 2
        sheet.float_picture(row, column, partial(self._package.picture, part), is_altered, is_astray)
        return True


def _points(length: str) -> float:
    return float(length[:-2]) * _POINTS[length[-2:]]
