"""Masks as their runs down the columns, many masks at once: one alone has too few to be worth NumPy's calls."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.signedinteger[Any]]


class Runs(NamedTuple):
    table: NDArray[np.int32]
    """Three rows: each run's column, its top, and the line just past it. Mask by mask, then from the top left."""
    firsts: Integers
    """Where each mask's runs begin, and where the last one's end."""

    @classmethod
    def side_by_side(cls, strips: Sequence[Self]) -> Self:
        """Each has some columns of the same masks."""
        if len(strips) == 1:
            return strips[0]
        masks = [np.arange(len(each.firsts) - 1).repeat(np.diff(each.firsts)) for each in strips]
        table = np.hstack([each.table for each in strips]).take(np.hstack(masks).argsort(kind="stable"), 1)
        return cls(table, np.sum([each.firsts for each in strips], 0))

    def within(self, width: int, height: int) -> Self:
        columns, tops, bottoms = self.table
        (kept,) = ((columns.view(np.uint32) < width) & (tops < height) & (bottoms > 0)).nonzero()
        table = self.table.take(kept, 1)
        np.maximum(table[1], 0, out=table[1])
        np.minimum(table[2], height, out=table[2])
        return type(self)(table, kept.searchsorted(self.firsts))

    def areas(self) -> Integers:
        return self._each(np.add, np.subtract(self.table[2], self.table[1], dtype=np.int64))

    def boxes(self) -> list[Integers]:
        """Lefts, tops, rights and bottoms, all 0 for an empty mask."""
        columns, tops, bottoms = self.table
        low, high = np.minimum, np.maximum
        return list(map(self._each, (low, low, high, high), (columns, tops, columns + 1, bottoms)))

    def _each(self, reduction: np.ufunc, values: Integers) -> Integers:
        some = self.firsts[1:] > self.firsts[:-1]
        found = np.zeros(len(some), values.dtype)
        found[some] = reduction.reduceat(values, self.firsts[:-1][some])
        return found


def runs_of_bits(
    words: NDArray[np.uint32], starts: Integers, heights: Integers, lefts: Integers, tops: Integers
) -> list[Runs]:
    """The masks in the low halves of the words, and those in the high halves.

    A mask's words begin at its start and go down its columns, `height` to each. Every column ends in a clear bit.
    """
    changes = words << 1
    changes &= 0xFFFEFFFE
    changes ^= words
    changes[1:] ^= (words[:-1] >> 15) & 0x10001
    (places,) = (changes != 0).nonzero()
    firsts = np.append(places.searchsorted(starts), len(places))
    start, height, left, top = np.array([starts, heights, lefts, tops], np.int32).repeat(np.diff(firsts), 1)
    columns, bands = np.divmod(places.astype(np.int32) - start, height)
    columns += left
    heads, changes, found = 16 * bands + top, changes[places], []
    for half in changes, changes >> 16:
        (bits,) = np.unpackbits(half.astype("<u2").view(np.uint8), bitorder="little").view(bool).nonzero()
        word = bits >> 4
        lines, table = heads[word] + (bits & 15), np.empty((3, len(bits) // 2), np.int32)
        table[0], table[1], table[2] = columns[word[::2]], lines[::2], lines[1::2]
        found.append(Runs(table, word.searchsorted(firsts) // 2))
    return found
