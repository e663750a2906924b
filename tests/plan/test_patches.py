"""The tables that tiles are judged by, against plain counting."""

import numpy as np
import pytest

from compositor.assets.cells import NOT_CLEAR, NOT_OPAQUE, classify
from compositor.plan.grid import Grid
from tests.engine import art


@pytest.mark.parametrize("seed", range(4))
def test_cells_count_what_a_rectangle_holds(seed):
    random = np.random.default_rng(seed)
    pixels = art.patchwork(seed, *random.integers(50, 1200, 2), patch=37)
    cells = classify(pixels)
    for _ in range(200):
        (top, bottom), (left, right) = (
            np.sort(random.choice(side, 2, replace=False)) for side in cells.sums.shape
        )
        corners = cells.sums[[bottom, bottom, top, top], [right, left, right, left]].astype(int)
        counts = corners @ (1, -1, -1, 1)
        alpha = pixels[top * cells.side : bottom * cells.side, left * cells.side : right * cells.side, 3]
        assert (bool(counts & NOT_OPAQUE), bool(counts & NOT_CLEAR)) == (alpha.min() < 255, alpha.max() > 0)


@pytest.mark.parametrize("seed", range(4))
def test_runs_cover_the_tiles_under_rectangles_and_no_others(seed):
    random = np.random.default_rng(seed)
    grid = Grid((-45, 7, 1100, 300), 32)
    corners = random.integers((-100, -50), (1100, 300), (30, 2))
    rects = np.hstack([corners, corners + random.integers(1, 200, (30, 2))])
    owner, tile = grid.under(grid.spans(rects))
    first, runs = grid.runs(tile, owner[1:] != owner[:-1])
    for at, rect in enumerate(rects):
        low, high = np.maximum(grid.rects[:2].T, rect[:2]), np.minimum(grid.rects[2:].T, rect[2:])
        touched = np.flatnonzero((high > low).all(1))
        assert tile[owner == at].tolist() == touched.tolist()
        own = runs[owner[first] == at]
        assert (own[:, 2:] - own[:, :2]).prod(1).sum() == (2 * grid.discs[2:, touched]).prod(0).sum()
