"""The mean of a graphic along a straight line through each pixel.

A short line is one convolution. A long one is a short line repeated by a comb, and that by a wider comb, so its cost
grows only with the logarithm of its length.
"""

from math import ceil, hypot, log

import numpy as np

from compositor.render.display_list.builder import Node
from compositor.render.display_list.draws import Draw, Graphic
from compositor.render.display_list.lists import Filter, Offscreen, filtered, table_of
from compositor.render.effects.borders import spread
from compositor.render.layout.geometry import Floats, turned
from compositor.util.rects import Rect, grown, overlap

_LONGEST_PIECE, _MOST_TEETH = 16, 6
_SAMPLES_IN_PIECE = 256


def motion_blurred(node: Node, below: Graphic, rect: Rect) -> Draw | None:
    if not (line := _line_of(node)).any():
        return below(rect)
    passes = list(map(_taps_at, _passes(line)))
    reaches = np.array([abs(taps[:, :2]).max(0) for taps in passes])

    def streaked(source: Offscreen, within: Rect, endless: bool) -> Draw | None:
        part, filters = source.rect, []
        if endless:
            filters.append(Filter("repeat_edges", part := grown(within, *reaches.sum(0)), 4))
        for taps, reach, to_come in zip(passes, reaches, reaches.sum(0) - reaches.cumsum(0), strict=True):
            part = overlap(grown(part, *reach), wanted := grown(within, *to_come)) or wanted
            filters.append(Filter("convolve_taps", part, 4, (len(taps), 0, 0, 0), table_of(taps)))
        return node.showing(filtered([source], filters), within)

    return spread(node, below, rect, reaches.sum(0), streaked)


def margin_of(node: Node) -> float:
    """Each pass can round up by a pixel."""
    line = _line_of(node)
    return float(abs(line).max() / 2 + 1 + _combs_for(line))


def _line_of(node: Node) -> Floats:
    """From one end to the other, in output pixels."""
    given = node.layer.motion_blur
    assert given
    direction = turned(given.angle)
    line = given.length * np.multiply(node.zoom, (direction.real, direction.imag))
    node.check_reach(round(hypot(*line), 6), "motion_blur.length")
    return np.asarray(line)


def _combs_for(line: Floats) -> int:
    return ceil(log(max(hypot(*line) / _LONGEST_PIECE, 1), _MOST_TEETH))


def _passes(line: Floats) -> list[Floats]:
    """For each, the offsets whose mean it takes."""
    combs = _combs_for(line)
    teeth = ceil((hypot(*line) / _LONGEST_PIECE) ** (1 / combs)) if combs else 1
    counts = _SAMPLES_IN_PIECE, *[teeth] * combs
    return [
        np.outer((np.arange(count) + 0.5) / count - 0.5, line / teeth ** (combs - n))
        for n, count in enumerate(counts)
    ]


def _taps_at(offsets: Floats) -> Floats:
    """The pixels that bilinear reads there take in, each with its weight."""
    x, y = (np.arange(-reach, reach + 1) for reach in np.ceil(abs(offsets).max(0)))
    across, down = (np.maximum(1 - abs(own - offsets[:, [axis]]), 0) for axis, own in enumerate((x, y)))
    weights = down.T @ across / len(offsets)
    row, column = weights.nonzero()
    return np.column_stack([x[column], y[row], weights[row, column], np.zeros(len(row))])
