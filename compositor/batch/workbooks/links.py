"""Where a cell leads, by a hyperlink or by a formula such as `=HYPERLINK("https://shop.example/"&A2, "Buy")`."""

import re
from functools import lru_cache, partial
from urllib.parse import unquote

from compositor.batch.workbooks.sheet import Sheet
from compositor.errors import InvalidInput
from compositor.templates.sheet_cells import HOLDS_PICTURE, Date, Faulty, Linked, Number, Picture, as_shown

_LONGEST = 8192  # Of Excel's formulas. Its addresses are shorter.
_CALL = re.compile(r"\b(HYPERLINK|IMAGE)\(", re.IGNORECASE)
# A text in quotes, or a cell of the same sheet, which .ods files write as [.A2].
_TERM = r'\s*(?:"((?:[^"]|"")*)"|(?:\[\.)?(\$?)([A-Z]{1,3})(\$?)([0-9]{1,7})\]?)\s*'
_FIRST_ARGUMENT = re.compile(rf"(?:\w+:)?=?(?:_xlfn\.)?\w+\((?P<terms>{_TERM}(?:&{_TERM})*)[,;)]")
_WEB = re.compile(r"https?://", re.IGNORECASE)
_SCHEME = re.compile(r"(?!file:)[a-z][a-z0-9+.-]+:", re.IGNORECASE)


@lru_cache(16_384)
def column_number(letters: str) -> int:
    """From 0 for A."""
    if not re.fullmatch("[A-Z]{1,3}", letters):
        raise ValueError(f"{letters!r} is not a column")
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def with_link(cell: str, address: str) -> str:
    """A link to a place in the workbook leaves the cell as it is."""
    if not cell or isinstance(cell, Picture) or address[:1] in ("", "#"):
        return cell
    return Linked(cell, partial(_target, cell, address))


def is_link(formula: str) -> bool:
    return _CALL.search(formula) is not None


def with_formula(cell: str, formula: str, sheet: Sheet, moved: tuple[int, int] = (0, 0)) -> str:
    """The formula `is_link`, and was filled in from a cell that lies `moved` rows and columns back."""
    if "IMAGE(" in formula[:20].upper():
        cell = HOLDS_PICTURE

    def follow() -> str:
        address = _first_argument(formula, sheet, moved)
        if address is None and not _WEB.match(cell):
            raise InvalidInput(
                "its formula's address cannot be worked out: put the address in a cell of its own"
            )
        return _target(cell, address) if address and address[0] != "#" else cell

    return Linked(cell, follow) if cell else cell


def _target(shown: str, address: str) -> str:
    if len(address) > _LONGEST:
        raise InvalidInput(f"its link has more than {_LONGEST:,} characters")
    # Editing such a cell leaves its old link behind.
    if _WEB.match(shown) and not unquote(address).lower().startswith(unquote(shown).lower().rstrip("/.…")):
        raise InvalidInput(f"the cell shows {shown[:100]!r} but links to {address[:100]!r}: remove the link")
    if _SCHEME.match(address):
        return address
    return unquote(re.sub(r"^file:(///(?=[a-z]:|\\)|//(?=/))?", "", address, flags=re.IGNORECASE))


def _first_argument(formula: str, sheet: Sheet, moved: tuple[int, int]) -> str | None:
    """If the formula is one call, and that argument only joins texts and cells."""
    found = len(formula) <= _LONGEST and _FIRST_ARGUMENT.match(formula)
    if not found or not _CALL.search(formula[: found.start("terms")]):
        return None
    address = ""
    for text, fixed_column, letters, fixed_row, row in re.findall(_TERM, found["terms"]):
        text = text.replace('""', '"')
        if letters:
            column = column_number(letters) + moved[1] * (not fixed_column)
            text = as_shown(sheet.get(int(row) + moved[0] * (not fixed_row), column))
        if isinstance(text, Faulty | Date) or len(address) + len(text) > _LONGEST:
            return None
        address += f"{text.value:.15g}" if isinstance(text, Number) else text
    return address
