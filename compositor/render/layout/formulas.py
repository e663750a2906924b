"""Runs arithmetic that is written for one layer on all of them: in columns, or for a few, one by one.

A NumPy call costs as much as thirty operations on floats. Both ways must give the same bits, so a formula may use only
what IEEE 754 rounds correctly: no sine, and no power.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

Number = Any
"""A float, or a column of them."""
Math = Any
"""NumPy, or the few of its functions that formulas use, for floats."""

_FEW = 10
_FOR_FLOATS = SimpleNamespace(
    minimum=lambda a, b: a if a < b else b,
    maximum=lambda a, b: a if a > b else b,
    where=lambda condition, a, b: a if condition else b,
    floor=math.floor,
    ceil=math.ceil,
    sqrt=math.sqrt,
)


def applied(
    formula: Callable[..., Sequence[Number]], *inputs: NDArray[Any] | list[Any]
) -> NDArray[np.float64]:
    """The formula takes a `Math` and a layer's entry of each input, be that a number, a span or a matrix."""
    if 0 < (count := len(inputs[0])) <= _FEW:
        with suppress(ArithmeticError, ValueError):  # Where NumPy gives an infinity.
            lists = [each if isinstance(each, list) else each.tolist() for each in inputs]
            return np.array([formula(_FOR_FLOATS, *own) for own in zip(*lists, strict=True)], float)
    arrays = map(np.asarray, inputs)
    columns = formula(np, *[np.ascontiguousarray(each.transpose(*range(1, each.ndim), 0)) for each in arrays])
    table = np.empty((len(columns), count))
    for at, column in enumerate(columns):
        table[at] = column
    return table.T
