"""The easing functions of CSS, from the share of the time that has passed to the share of the way."""

import math
import re
from bisect import bisect_right
from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

Easing = Callable[[float], float]

_NAMED = {
    "linear": "linear(0, 1)",
    "ease": "cubic-bezier(0.25, 0.1, 0.25, 1)",
    "ease-in": "cubic-bezier(0.42, 0, 1, 1)",
    "ease-out": "cubic-bezier(0, 0, 0.58, 1)",
    "ease-in-out": "cubic-bezier(0.42, 0, 0.58, 1)",
    "step-start": "steps(1, start)",
    "step-end": "steps(1, end)",
}
# Whether there is a jump at the start, and how many more jumps there are than steps.
_JUMPS = {"start": (1, 0), "end": (0, 0), "both": (1, 1), "none": (0, -1)}
_HALVINGS = 40
_HAIR = 1e-9  # So that a frame which falls on a step has taken it.
_FARTHEST = 1e6


@lru_cache(maxsize=1024)
def parse_easing(css: str) -> Easing:
    name = css.strip().lower()
    if call := re.fullmatch(r"(cubic-bezier|steps|linear)\((.*)\)", _NAMED.get(name, name)):
        parse = {"cubic-bezier": _cubic_bezier, "steps": _steps, "linear": _linear}[call[1]]
        try:
            return parse([argument.strip() for argument in call[2].split(",")])
        except (ValueError, KeyError):
            pass
    raise ValueError(f"{css!r} is not a CSS easing, such as ease-out, cubic-bezier(0.3, 0, 0, 1) or steps(4)")


def _number(text: str) -> float:
    if not abs(number := float(text)) <= _FARTHEST:
        raise ValueError
    return number


def _cubic_bezier(arguments: list[str]) -> Easing:
    x1, y1, x2, y2 = map(_number, arguments)
    if not (0 <= x1 <= 1 and 0 <= x2 <= 1):
        raise ValueError

    def curve(first: float, second: float, at: float) -> float:
        return 3 * at * (1 - at) * ((1 - at) * first + at * second) + at**3

    def eased(share: float) -> float:
        low, high = 0.0, 1.0
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            low, high = (middle, high) if curve(x1, x2, middle) < share else (low, middle)
        return curve(y1, y2, low)

    return eased


def _steps(arguments: list[str]) -> Easing:
    count, position = arguments if len(arguments) > 1 else (*arguments, "end")
    steps, (first, more) = int(count), _JUMPS[position.removeprefix("jump-")]
    if not 1 <= min(steps, steps + more) <= _FARTHEST:
        raise ValueError
    return lambda share: min((math.floor(share * steps + _HAIR) + first) / (steps + more), 1)


def _linear(arguments: list[str]) -> Easing:
    """Each stop is a value with up to two percentages. Those with none lie evenly between the others."""
    values: list[float] = []
    places: dict[int, float] = {}
    for stop in arguments:
        value, *percentages = sorted(stop.split(), key=lambda word: word.endswith("%"))
        if len(arguments) < 2 or len(percentages) > 2 or not all(each.endswith("%") for each in percentages):
            raise ValueError
        for percentage in percentages or [""]:
            if percentage:
                places[len(values)] = _number(percentage[:-1]) / 100
            values.append(_number(value))
    known = dict(sorted(({0: 0.0, len(values) - 1: 1.0} | places).items()))
    shares = np.interp(range(len(values)), list(known), np.maximum.accumulate(list(known.values())))
    return partial(_along, shares.tolist(), values)


def _along(shares: list[float], values: list[float], share: float) -> float:
    after = min(max(bisect_right(shares, share), 1), len(shares) - 1)
    (start, end), (first, last) = shares[after - 1 : after + 1], values[after - 1 : after + 1]
    return last if start == end else first + (last - first) * (share - start) / (end - start)
