"""Functions of one colour value, from 0 to 1, and how a scene holds them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.floating[Any]]
Step = dict[str, Any]

LEVELS = np.linspace(0, 1, 256)


def curve(outputs: Values, channel: str = "rgb") -> Step:
    """The step that takes `LEVELS` to `outputs`."""
    points = [[level, round(float(output) * 255, 3)] for level, output in enumerate(outputs.clip(0, 1))]
    return {"curves": {channel: points}}


def hermite(along: Values, start: Any, end: Any, start_slope: Any, end_slope: Any) -> Values:
    """The cubic with these ends, as `along` goes from 0 to 1."""
    rest = 1 - along
    ends = start + (end - start) * along * along * (3 - 2 * along)
    return np.asarray(ends + along * rest * (start_slope * rest - end_slope * along))
