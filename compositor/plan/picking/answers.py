"""Reads what the pick passes wrote."""

import numpy as np
from numpy.typing import NDArray

from compositor.plan.nodes import Tree
from compositor.sdk.queries import Hit

Words = NDArray[np.uint32]

_NUMBER_BITS = 0xFFFF
_SIGN_BIT = np.uint32(1 << 31)


def number_in(details: Words) -> int:
    return int(details[0]) & _NUMBER_BITS


def read_hit(tree: Tree, details: Words) -> Hit:
    """Twin: DETAILS in wgsl/pick.wgsl."""
    node = tree.leaves[number_in(details) - 1]
    _, depth, *unit = details.view(np.float32).tolist()
    size = (node.image.info.width, node.image.info.height) if node.image else node.box[:2]
    u, v = (
        min(max(unit[axis] * node.to_source[axis] + node.to_source[2 + axis], 0), size[axis])
        for axis in (0, 1)
    )
    return Hit(
        layer=node.layer.name,
        groups=[group.layer.name for group in node.groups],
        depth=round(abs(depth), 6),
        alpha=round((int(details[0]) >> 16) / 0xFFFF, 4),
        u=round(u, 3),
        v=round(v, 3),
    )


def read_depths(words: Words) -> NDArray[np.float32]:
    return np.where(words == 0, np.float32(1), (words & ~_SIGN_BIT).view(np.float32))


def closest_hit(details: Words, x: int, y: int, radius: float) -> tuple[int, int] | None:
    """The column and row of the pixel with a hit that is closest to one pixel."""
    if details[y, x, 0]:
        return x, y
    rows, columns = np.nonzero(details[..., 0])
    distances = np.hypot(columns - x, rows - y)
    if not len(distances) or distances.min() > radius:
        return None
    return int(columns[distances.argmin()]), int(rows[distances.argmin()])
