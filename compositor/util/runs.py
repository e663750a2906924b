"""Masks as their runs down the columns, many masks at once: one alone has too few to be worth NumPy's calls."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.signedinteger[Any]]

# A run's ends are keys, so that one sort puts all in order. These are the fields above the line.
_COLUMN, _MASK, _HALF = 23, 46, 62
_IN_BLOCK = np.add.outer(np.arange(16) << _COLUMN, (0, 1 << _HALF)).ravel()
# Masks may begin above and to the left of the picture.
_BIAS = 1 << 16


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

    def of(self, mask: int) -> NDArray[np.int32]:
        return self.table[:, self.firsts[mask] : self.firsts[mask + 1]]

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


def touch(runs: NDArray[np.int32], xs: Integers, ys: Integers) -> NDArray[np.bool_]:
    """Which pixels are in a mask. Its runs are in order, so an odd number of their ends come before such a pixel."""
    ends = (runs[0].astype(np.int64) << 32) + runs[1:]
    inside: NDArray[np.bool_] = ends.T.ravel().searchsorted((xs << 32) + ys, "right") % 2 == 1
    return inside


def pixels_in(runs: NDArray[np.int32]) -> tuple[Integers, Integers]:
    """The x and the y of each of a mask's."""
    columns, tops, bottoms = runs.astype(np.int64)
    return columns.repeat(bottoms - tops), _stepped(tops, bottoms - tops, 1)


def runs_of_bits(
    words: NDArray[np.uint32], heights: Integers, widths: Integers, corners: Integers
) -> list[Runs]:
    """The masks in the low halves of the words, and those in the high halves. A bit is a line of a word's column.

    Blocks of 16 words go down from a mask's corner for its height, and so on across. Columns end in a clear bit.
    """
    halves = words.astype("<u4", copy=False).view("<u2")
    changes = halves + halves
    changes ^= halves
    changes[32:] ^= halves[:-32] >= 0x8000
    (places,) = (changes != 0).nonzero()

    masks = np.arange(len(heights) + 1) << _MASK
    tops = _stepped(masks[:-1] + (corners + _BIAS) @ (1 << _COLUMN, 1), widths, 16 << _COLUMN)
    blocks = _stepped(tops, heights.repeat(widths), 16)
    keys = _plus_each_bit(blocks.take(places >> 5) + _IN_BLOCK.take(places & 31), changes.take(places))
    keys.sort()
    table = np.empty((3, len(keys) // 2), np.int32)
    table[0], table[1], table[2] = keys[::2] >> _COLUMN, keys[::2], keys[1::2]
    table &= (1 << _COLUMN) - 1
    table -= _BIAS
    split = int(keys.searchsorted(1 << _HALF))
    low, high = keys[:split].searchsorted(masks) // 2, keys[split:].searchsorted(masks | 1 << _HALF) // 2
    return [Runs(table[:, : split // 2], low), Runs(table[:, split // 2 :], high)]


def _plus_each_bit(values: Integers, bits: NDArray[np.uint16]) -> Integers:
    """Each value plus the place of each of its bits, in no order. Most have one."""
    found = [values[:0]]
    while len(values):
        rest = bits & (bits - 1)
        found.append(values + np.bitwise_count((bits ^ rest) - 1))
        (more,) = (rest != 0).nonzero()
        values, bits = values.take(more), rest.take(more)
    return np.concatenate(found)


def _stepped(starts: Integers, counts: Integers, step: int) -> Integers:
    """From each start, so many values that are a step apart."""
    values: Integers = (starts - step * (counts.cumsum() - counts)).repeat(counts)
    values += np.arange(0, step * len(values), step)
    return values
