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


def encode(footprints: Sequence[Footprint], width: int, height: int) -> list[str]:
    """All of a picture's masks at once: one alone has too few runs to be worth NumPy's calls."""
    if not footprints:
        return []
    ends, firsts = _run_ends(footprints, width, height)
    runs = ends.copy()
    runs[1:] -= ends[:-1]
    runs[firsts] = ends[firsts]
    numbers = runs.copy()
    numbers[2:] -= runs[:-2]
    plain = np.minimum(firsts[:, None] + (0, 1, 2), len(runs) - 1)
    numbers[plain] = runs[plain]

    # Most numbers have one digit. The others' further digits go in after it.
    digits, places = [], []
    which = np.arange(len(numbers))
    while len(numbers):
        (longer,) = ((numbers + 16).view(np.uint64) > 31).nonzero()
        digits.append((numbers.astype(np.uint8) & 31) + 48)
        digits[-1][longer] += 32
        places.append(which)
        numbers, which = numbers[longer] >> 5, which[longer]
    lengths = np.ones(len(runs), np.intp)
    for each in places[1:]:
        lengths[each] += 1
    starts = lengths.cumsum() - lengths
    text = np.empty(starts[-1] + lengths[-1], np.uint8)
    for place, (some, each) in enumerate(zip(digits, places, strict=True)):
        text[starts[each] + place if place else starts] = some
    whole = text.tobytes().decode()
    return [whole[start:end] for start, end in pairwise([*starts[firsts].tolist(), len(whole)])]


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


def _run_ends(
    footprints: Sequence[Footprint], width: int, height: int
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Counted through the picture, for one mask after the other; and where each mask's begin."""
    # Each gets one more run, past the picture, of which only the start is kept.
    past = np.array([[width], [0], [-1]], np.int32)
    columns, tops, bottoms = np.concatenate([part for each in footprints for part in (each.runs, past)], 1)
    heads, ends = columns * np.int64(height), np.empty(2 * len(columns), np.int64)
    ends[::2], ends[1::2] = heads + tops, heads + bottoms
    stops = 2 * np.cumsum([each.runs.shape[1] + 1 for each in footprints])
    kept = np.ones(len(ends), bool)
    kept[stops - 1] = False
    # A run may go on from the foot of one column to the head of the next, or end with the picture.
    joins = (ends[1:-1:2] == ends[2::2]).nonzero()[0] * 2 + 1
    joins = joins[kept[joins]]
    kept[joins] = False
    kept[joins[ends[joins] < width * height] + 1] = False
    dropped = (~kept).nonzero()[0]
    return ends[kept], np.append(0, (stops - dropped.searchsorted(stops))[:-1])
