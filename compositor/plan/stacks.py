"""Groups each tile's patches into stacks of up to four, which one run of wgsl/laminate.wgsl blends."""

from typing import NamedTuple

import numpy as np

from compositor.plan.grid import Flags, Rows, counting
from compositor.plan.patches import Patches
from compositor.plan.steps import PLIES


class Stacks(NamedTuple):
    """In the order of their tiles."""

    tile: Rows
    level: Rows
    """How many stacks of its tile lie on top of it."""
    is_lowest: Flags
    size: Rows
    patch: Rows
    """Stack × place, from far to near: an index into the patches, or -1."""


def stacks_of(patches: Patches, everywhere: bool) -> Stacks:
    """With `everywhere`, a tile that has no patch gets an empty stack."""
    count = patches.grid.count
    order = np.argsort(patches.tile.astype(np.min_scalar_type(count)), kind="stable")  # A radix sort.
    depths = np.bincount(patches.tile, minlength=count)
    levels = np.maximum(-(-depths // PLIES), everywhere)
    tile, level = np.arange(count).repeat(levels), counting(levels)

    beneath = depths[tile] - PLIES * level
    sizes = np.minimum(beneath, PLIES)
    first = (depths.cumsum() - depths)[tile] + beneath - sizes
    places = np.arange(PLIES)
    patch = np.append(order, -1)[np.where(places < sizes[:, None], first[:, None] + places, -1)]
    return Stacks(tile, level, beneath <= PLIES, sizes, patch)
