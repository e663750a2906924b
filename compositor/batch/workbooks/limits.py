"""How much a workbook may hold. A small file can describe any amount."""

from compositor.errors import LimitExceeded

_MAX_CELLS = 5_000_000
_CELLS_PER_ROW = 50
_LEAST_CELLS = 500_000


class Allowance:
    def __init__(self, limit: int, unit: str, advice: str) -> None:
        self._left = limit
        self._complaint = f"the workbook has more than {limit:,} {unit}: {advice}"

    def spend(self, amount: int) -> None:
        self._left -= amount
        if self._left < 0:
            raise LimitExceeded(self._complaint)


class Budget:
    """Whoever takes only `max_rows` rows, as the service does, gets limits to match."""

    def __init__(self, max_rows: int | None) -> None:
        self.max_rows = max_rows
        cells = min(_MAX_CELLS, max(_LEAST_CELLS, _CELLS_PER_ROW * (max_rows or _MAX_CELLS)))
        advice = "save the table as CSV UTF-8" + ", or raise max_variants" * (cells < _MAX_CELLS)
        self.cells = Allowance(cells, "cells", advice)
        self.tags = Allowance(4 * cells, "XML tags (a cell takes about four)", advice)
        self.characters = Allowance(32 * cells, "characters in its cells", advice)
        self.bytes = Allowance(128 * cells, "bytes of XML", advice)
        # A batch holds few rows at a time, but the service answers with the pictures of all.
        self.pictures = Allowance(128 * cells, "bytes of pictures", "run a batch") if max_rows else None
