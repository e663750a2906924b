"""Neighbourhoods and connected regions of H×W arrays."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Window = tuple[slice, slice]
"""Rows and columns."""
Value = TypeVar("Value", np.bool_, np.uint8)


def grown(values: NDArray[Value], radius: int) -> NDArray[Value]:
    """The greatest within that many pixels each way."""
    result = np.zeros((values.shape[0] + 2 * radius, values.shape[1] + 2 * radius), values.dtype)
    result[radius:, radius:][: values.shape[0], : values.shape[1]] = values
    span = 1
    while step := min(span, 2 * radius + 1 - span):
        result = np.maximum(result[step:], result[:-step])
        result = np.maximum(result[:, step:], result[:, :-step])
        span += step
    return result


def window_of(mask: Mask, margin: int = 0) -> Window | None:
    """The rows and columns that hold all of it. None if it is empty."""
    if not len(rows := np.flatnonzero(mask.any(1))):
        return None
    columns = np.flatnonzero(mask[rows[0] : rows[-1] + 1].any(0))
    down, across = (
        slice(max(int(held[0]) - margin, 0), min(int(held[-1]) + 1 + margin, side))
        for held, side in zip((rows, columns), mask.shape, strict=True)
    )
    return down, across


def connected(mask: Mask, seeds: Mask) -> Mask:
    """The regions of the mask that hold a seed. It joins runs of pixels, so its cost goes by their number."""
    height, width = mask.shape
    lined = np.zeros((height, width + 1), bool)  # So that no run goes on into the next row.
    lined[:, 1:] = mask
    flat = np.append(lined, False)
    edges = np.flatnonzero(flat[1:] != flat[:-1]) + 1
    starts, ends = edges[::2], edges[1::2]

    first = np.searchsorted(ends, starts + width + 1, "right")
    counts = np.searchsorted(starts, ends + width + 1) - first
    upper = np.repeat(np.arange(len(starts)), counts)
    lower = np.arange(len(upper)) + np.repeat(first - counts.cumsum() + counts, counts)
    roots = _roots(len(starts), upper, lower)

    lined[:, 1:] &= seeds
    is_seeded = np.zeros(len(starts), bool)
    is_seeded[roots[np.logical_or.reduceat(lined.ravel(), starts)]] = True
    values = np.zeros(len(edges) + 1, bool)
    values[1::2] = is_seeded[roots]
    return np.repeat(values, np.diff(edges, prepend=0, append=lined.size)).reshape(lined.shape)[:, 1:]


def _roots(count: int, one: NDArray[np.intp], other: NDArray[np.intp]) -> NDArray[np.intp]:
    """For each of so many nodes, the least that the pairs join it to."""
    roots = np.arange(count)
    while len(one):
        np.minimum.at(roots, np.maximum(one, other), np.minimum(one, other))
        while not np.array_equal(jumped := roots[roots], roots):
            roots = jumped
        apart = roots[one] != roots[other]
        one, other = roots[one[apart]], roots[other[apart]]
    return roots
