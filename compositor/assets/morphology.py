"""Neighbourhoods and connected regions of H×W arrays."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Value = TypeVar("Value", np.bool_, np.uint8)


def grown(values: NDArray[Value], radius: int) -> NDArray[Value]:
    """The greatest within that many pixels each way."""
    result = values.copy()
    for view in result, result.T:
        reach = 0
        while step := min(reach + 1, radius - reach):
            before = view.copy(order="K")
            np.maximum(view[step:], before[:-step], out=view[step:])
            np.maximum(view[:-step], before[step:], out=view[:-step])
            reach += step
    return result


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
