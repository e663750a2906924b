"""COCO's compressed run-length encoding, at a cost that follows a mask's box and not the picture's size.

Runs go down the columns and alternate, starting with a clear one. From the fourth on, each is written as its
difference from the run two before. A number is signed, in digits of five bits with the lowest first; a digit
has 32 added if another follows, and 48 to make it printable.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from compositor.labels.objects import Footprint

_NEEDS_ANOTHER_DIGIT = 16 << 5 * np.arange(8)


def encode(footprints: Sequence[Footprint], width: int, height: int) -> list[str]:
    """All of a picture's masks at once: one alone has too few runs to be worth NumPy's calls."""
    if not footprints:
        return []
    each = [_run_ends(footprint, width, height) for footprint in footprints]
    ends, counts = np.concatenate(each), np.array(list(map(len, each)))
    firsts = counts.cumsum() - counts
    runs = np.diff(ends, prepend=0)
    runs[firsts] = ends[firsts]
    numbers = runs - np.roll(runs, 2) * (np.arange(len(runs)) - firsts.repeat(counts) > 2)

    lengths = _NEEDS_ANOTHER_DIGIT.searchsorted(numbers ^ (numbers >> 63), "right") + 1
    starts = lengths.cumsum() - lengths
    places = np.arange(lengths.sum()) - starts.repeat(lengths)
    digits = ((numbers.repeat(lengths) >> 5 * places) & 31).astype(np.uint8) + (48 + 32)
    digits[starts + lengths - 1] -= 32
    text = digits.tobytes().decode()
    return [text[start:end] for start, end in pairwise([*starts[firsts].tolist(), len(text)])]


def decode(counts: str, box: tuple[int, int, int, int], height: int) -> Footprint:
    """`box` is the mask's: left, top, width and height."""
    digits = np.frombuffer(counts.encode(), np.uint8).astype(np.int64) - 48
    is_last = digits < 32
    firsts = np.flatnonzero(np.r_[True, is_last[:-1]])
    places = np.arange(len(digits)) - firsts.repeat(np.diff(firsts, append=len(digits)))
    runs = np.add.reduceat(((digits & 31) - 32 * (is_last & (digits >= 16))) << 5 * places, firsts)
    runs[1::2], runs[2::2] = runs[1::2].cumsum(), runs[2::2].cumsum()

    left, top, box_width, box_height = box
    ends = (runs.cumsum() - left * height).clip(0, box_width * height)
    columns = (np.arange(len(runs)) % 2 == 1).repeat(np.diff(ends, prepend=0)).reshape(box_width, height)
    return Footprint.around(columns[:, top : top + box_height].T, left, top)


def _run_ends(footprint: Footprint, width: int, height: int) -> NDArray[np.int64]:
    if not footprint.area:
        return np.array([width * height])
    columns, rows = np.divmod(footprint.flips, footprint.height + 1)
    ends: NDArray[np.int64] = columns * height + rows + (footprint.left * height + footprint.top)
    if footprint.height == height:  # A run may go on from the foot of one column to the head of the next.
        ends, times = np.unique(ends, return_counts=True)
        ends = ends[times == 1]
    return ends if len(ends) and ends[-1] == width * height else np.append(ends, width * height)
