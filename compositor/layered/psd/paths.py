"""A vector mask's Bézier paths as coverage."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from psd_tools.psd.vector import InitialFillRule, Knot, Subpath

from compositor.layered.psd.channels import Box
from compositor.layered.psd.document import Document
from compositor.util.pixels import Pixels

_CONTINUES, _EXCLUDE, _COMBINE, _SUBTRACT, _INTERSECT = range(-1, 4)
_NONZERO = 2
_CHORDS = 48
"""To a curve."""


def path_coverage(document: Document, vector_mask: Any, box: Box) -> Pixels:
    components: list[list[Subpath]] = []
    for subpath in (record for record in vector_mask.path if isinstance(record, Subpath)):
        if subpath.operation == _CONTINUES and components:
            components[-1].append(subpath)
        else:
            components.append([subpath])
    if components:
        starts_full = components[0][0].operation in (_SUBTRACT, _INTERSECT)
    else:
        starts_full = any(isinstance(record, InitialFillRule) and record.value for record in vector_mask.path)

    total = np.full(box.size[::-1], starts_full, np.float32)
    for subpaths in components:
        lines = np.concatenate([_lines(subpath, document.canvas.size) for subpath in subpaths]) - box[:2]
        if not len(lines):
            continue
        operation = subpaths[0].operation
        low, high = (
            np.floor(lines.min((0, 1))).clip(0, box.size),
            np.ceil(lines.max((0, 1))).clip(0, box.size),
        )
        (left, top), (right, bottom) = (
            ((0, 0), box.size) if operation == _INTERSECT else np.array([low, high], int)
        )
        before = total[top:bottom, left:right]
        document.draft.spend(before.size + 8 * int(np.abs(np.diff(lines, axis=1)).sum()) + 16 * len(lines))
        winding = np.abs(_winding(lines - (left, top), right - left, bottom - top))
        inside = np.minimum(winding, 1) if subpaths[0]._unknown1 == _NONZERO else 1 - np.abs(winding % 2 - 1)
        if operation == _INTERSECT:
            before *= inside
        elif operation == _SUBTRACT:
            before *= 1 - inside
        else:
            before += inside * (1 - before * (2 if operation == _EXCLUDE else 1))
    return np.asarray((1 - total if vector_mask.invert else total) * 255 + 0.5, np.uint8)


def path_bounds(vector_mask: Any, canvas: Box) -> Box:
    lines = [_lines(record, canvas.size) for record in vector_mask.path if isinstance(record, Subpath)]
    points = np.concatenate([np.empty((0, 2, 2)), *lines])[:, 0]
    return Box(*map(round, (*points.min(0), *points.max(0)))) if len(points) else canvas


def _lines(subpath: Subpath, canvas: tuple[int, int]) -> NDArray[np.float64]:
    """N × 2 ends × (x, y), closed. Knots are stored as (y, x), in fractions of the canvas."""
    knots = [(knot.preceding, knot.anchor, knot.leaving) for knot in subpath if isinstance(knot, Knot)]
    arriving, anchors, leaving = np.reshape(knots, (-1, 3, 2)).transpose(1, 0, 2)[..., ::-1] * canvas
    if not subpath.is_closed():
        leaving[-1:], arriving[:1] = anchors[-1:], anchors[:1]
    controls = np.stack([anchors, leaving, np.roll(arriving, -1, 0), np.roll(anchors, -1, 0)], axis=1)
    t = np.arange(_CHORDS)[:, None] / _CHORDS
    points = ((1, 3, 3, 1) * t ** np.arange(4) * (1 - t) ** np.arange(3, -1, -1) @ controls).reshape(-1, 2)
    return np.stack([points, np.roll(points, -1, 0)], axis=1)


def _winding(lines: NDArray[np.float64], width: int, height: int) -> NDArray[np.float32]:
    """The winding number, averaged over each pixel.

    Lines are cut at every pixel's edge. A piece then adds its height to all that lies to its right.
    """
    start, step = lines[:, 0], lines[:, 1] - lines[:, 0]
    owners, cuts = [np.arange(len(lines))] * 2, [np.zeros(len(lines)), np.ones(len(lines))]
    for axis, side in enumerate((width, height)):
        first, last = np.ceil(np.sort(lines[..., axis], axis=1).clip(0, side + 1)).astype(int).T
        owner = np.repeat(np.arange(len(lines)), last - first)
        edge = np.arange(len(owner)) - (np.cumsum(last - first) - last)[owner]
        owners.append(owner)
        cuts.append((edge - start[owner, axis]) / step[owner, axis])
    owner, cut = np.concatenate(owners), np.concatenate(cuts)
    order = np.lexsort((cut, owner))
    owner, cut = owner[order], cut[order]
    points = (start[owner] + step[owner] * cut[:, None]).clip(0, (width, height))
    rise = np.diff(points[:, 1]) * (np.diff(owner) == 0)
    x, y = (points[1:] + points[:-1]).T / 2
    column, row = x.astype(int), y.astype(int)
    changes = np.zeros((height + 1, width + 2), np.float32)
    np.add.at(changes, (row, column), rise * (column + 1 - x))
    np.add.at(changes, (row, column + 1), rise * (x - column))
    return np.asarray(changes.cumsum(axis=1)[:height, :width])
