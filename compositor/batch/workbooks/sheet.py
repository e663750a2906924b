"""A sheet's cells, as its reader gathers them."""

from collections.abc import Callable, Collection, Iterator

from compositor.batch.workbooks.limits import Budget
from compositor.templates.sheet_cells import HOLDS_PICTURE, Faulty, Picture

_CELLS_PER_ROW = 4  # A row takes as much memory, however short it is.
_SPARE_ROWS = 100  # For the header and the titles above it.
_SEVERAL = Faulty("several pictures lie over the cell")
_ALTERED = Faulty("its picture is cropped, turned or flipped: insert it as it should look")
_ASTRAY = Faulty("its picture may belong to the row below: move it to the top of its cell")


class Sheet:
    """Rows count from 1, and columns from 0."""

    def __init__(self, budget: Budget) -> None:
        self.rows: dict[int, list[str]] = {}
        self.hidden: set[int] = set()
        self._floating: dict[tuple[int, int], Picture] = {}
        self._budget = budget

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        """The rows that hold anything, with their numbers."""
        return ((number, self.rows[number]) for number in sorted(self.rows) if any(self.rows[number]))

    @property
    def is_full(self) -> bool:
        """It has more rows than were asked for, so the rest need not be read."""
        return self._budget.max_rows is not None and len(self.rows) > self._budget.max_rows + _SPARE_ROWS

    def get(self, row: int, column: int) -> str:
        cells = self.rows.get(row, ())
        return cells[column] if 0 <= column < len(cells) else ""

    def put(self, row: int, column: int, cell: str, columns: int = 1) -> None:
        if (cells := self.rows.get(row)) is None:
            self._budget.cells.spend(_CELLS_PER_ROW)
            cells = self.rows[row] = [""] * _CELLS_PER_ROW
        if (missing := column + columns - len(cells)) > 0:
            self._budget.cells.spend(missing)
            cells += [""] * missing
        self._budget.characters.spend(len(cell) * columns)
        cells[column : column + columns] = [cell] * columns

    def repeat(self, row: int, times: int) -> None:
        """Below itself."""
        cells, below = self.rows[row], range(row + 1, row + 1 + times)
        self._budget.cells.spend(len(cells) * times)
        self._budget.characters.spend(sum(map(len, cells)) * times)
        self.rows |= dict.fromkeys(below, cells)
        if row in self.hidden:
            self.hidden.update(below)

    def float_picture(
        self, row: int, column: int, read: Callable[[], bytes], is_altered: bool, is_astray: bool
    ) -> None:
        """Over the cell of its top left corner. It is astray if it starts low there, and may end in the next row."""
        faults = {_SEVERAL: (row, column) in self._floating, _ALTERED: is_altered, _ASTRAY: is_astray}
        follow = next((fault.fail for fault, holds in faults.items() if holds), read)
        self._floating[row, column] = Picture(HOLDS_PICTURE, follow)

    def take_in_pictures(self, below: int, columns: Collection[int]) -> None:
        """Into the empty cells that they float over. Elsewhere, they only adorn the sheet."""
        for (row, column), picture in self._floating.items():
            if row > below and column in columns and not self.get(row, column):
                if row in self.rows:  # Repeated rows share their cells.
                    self.rows[row] = self.rows[row].copy()
                self.put(row, column, picture)
