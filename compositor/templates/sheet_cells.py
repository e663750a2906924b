"""The cells of a sheet that are more than text."""

from collections.abc import Callable
from typing import NoReturn, Self

from compositor.errors import InvalidInput


class Number(str):
    """Its text may be rounded or have a unit, so fields that take numbers use `value`."""

    __slots__ = ("value",)
    value: float

    def __new__(cls, text: str, value: float) -> Self:
        cell = super().__new__(cls, text)
        cell.value = value
        return cell


class Date(str):
    """Or a time. A formula that uses it gets a number of days instead."""

    _iso: str | None

    def __new__(cls, text: str, iso: str | None = None) -> Self:
        cell = super().__new__(cls, text)
        cell._iso = iso
        return cell

    def isoformat(self) -> str:
        """Its text, if it has no day."""
        return self._iso or str(self)


class Faulty(str):
    """Says why the cell has no value. It fails its row if its column is used."""

    def fail(self) -> NoReturn:
        raise InvalidInput(str(self))


class Linked(str):
    """A QR code or a file is what it leads to. Other fields take the cell as it is `shown`."""

    shown: str
    follow: Callable[[], str | bytes]

    def __new__(cls, shown: str, follow: Callable[[], str | bytes]) -> Self:
        cell = super().__new__(cls, shown)
        cell.shown, cell.follow = as_shown(shown), follow
        return cell


class Picture(Linked):
    """It leads to the bytes of a file."""


UNCALCULATED = Faulty("its formula has no result yet: recalculate the file in a spreadsheet, and save it")
HOLDS_PICTURE = Faulty("the cell holds a picture")


def as_shown(cell: str) -> str:
    return cell.shown if isinstance(cell, Linked) else cell
