"""The cells of a sheet that are more than text."""

from typing import Self

from compositor.errors import LimitExceeded
from compositor.util.watch import checkpoint

Sheet = list[tuple[int, list[str]]]
"""The rows that hold anything, with their numbers."""

_MAX_CELLS = 20_000_000


class Number(str):
    """Its text may be rounded or have a unit, so fields that take numbers use `value`."""

    value: float

    def __new__(cls, text: str, value: float) -> Self:
        cell = super().__new__(cls, text)
        cell.value = value
        return cell


class Faulty(str):
    """Says why the cell has no value. It fails its row if its column is used."""


class Budget:
    """A small file can describe any number of repeated or empty cells."""

    def __init__(self) -> None:
        self._left = _MAX_CELLS

    def spend(self, cells: int) -> None:
        checkpoint()
        self._left -= cells
        if self._left < 0:
            raise LimitExceeded(f"the workbook has more than {_MAX_CELLS:,} cells")
