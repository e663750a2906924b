"""Cuts draws into batches that each read one set of textures, now that it is known where their bitmaps lie."""

from collections.abc import Hashable, Mapping
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from compositor.assets.bitmap import Bitmap
from compositor.gpu.atlas import Page, Place
from compositor.plan.geometry import size_of
from compositor.plan.steps import INPUTS, PLIES, QUAD, Draw, PlyTable, StackDraw, Surface

Source = Page | Surface | None
Places = Mapping[Hashable, Place]

# NumPy would copy a structured array field by field, but copies plain bytes at once.
RAW_QUAD = np.dtype((np.void, QUAD.itemsize))


class Batch(NamedTuple):
    sources: tuple[Source, ...]
    """In the order of INPUTS."""
    size: int


class PlacedTable(NamedTuple):
    rows: NDArray[np.float32]
    pages: list[Source]
    page_of: NDArray[np.intp]


def quad_batches(draw: Draw, places: Places) -> list[Batch]:
    """Quads keep their order, so a draw is cut wherever its bitmaps change pages."""
    paint, *others = _inputs(draw, places)
    if not draw.bitmaps:
        return [Batch((paint, *others), len(draw.quads))]
    runs = groupby(draw.bitmaps, lambda pair: places[pair[0].key].page)
    return [Batch((page, *others), sum(count for _, count in run)) for page, run in runs]


def placed_quads(draws: list[Draw], places: Places) -> NDArray[np.float32]:
    rects, counts = [], []
    for draw in draws:
        rects += [places[bitmap.key].rect for bitmap, _ in draw.bitmaps] or [(0, 0, 0, 0)]
        counts += [count for _, count in draw.bitmaps] or [len(draw.quads)]
    quads = np.concatenate([draw.quads.view(RAW_QUAD) for draw in draws])
    quads.view(QUAD)["bitmap"] = np.repeat(np.array(rects, np.float32), counts, 0)
    return quads.view(np.float32)


def placed_table(table: PlyTable, places: Places) -> PlacedTable:
    found = [
        places[each.key] if isinstance(each, Bitmap) else (each, (0, 0, *size_of(each.rect)))
        for each in table.sources
    ]
    # A ply that reads nothing can do with any page, and that of the nearest sprite is likely to be bound already.
    pages: dict[Source, int] = {found[-1][0] if found and isinstance(found[-1][0], Page) else None: 0}
    page_of = [*(pages.setdefault(page, len(pages)) for page, _ in found), 0]
    rows = table.rows.view(RAW_QUAD).copy().view(QUAD)
    rows["bitmap"] = np.array([*(rect for _, rect in found), (0, 0, 1, 1)])[table.source_of]
    return PlacedTable(rows.view(np.float32).reshape(-1, 4), list(pages), np.take(page_of, table.source_of))


def stack_batches(
    draw: StackDraw, table: PlacedTable, places: Places
) -> tuple[NDArray[np.uint32], list[Batch]]:
    """The stacks, sorted by the pages that they read, and the batches of that order."""
    words = draw.stacks.view(np.uint32).reshape(len(draw.stacks), -1)
    pages = table.page_of[words[:, -PLIES:] >> 8]
    keys = pages @ len(table.pages) ** np.arange(PLIES)
    order = keys.argsort(kind="stable")
    keys = keys[order]
    starts = [0, *(np.flatnonzero(keys[1:] != keys[:-1]) + 1).tolist()]
    others = _inputs(draw, places)[PLIES:]
    return words.take(order, 0), [
        Batch((*(table.pages[page] for page in own), *others), end - start)
        for own, start, end in zip(
            pages[order[starts]].tolist(), starts, [*starts[1:], len(keys)], strict=True
        )
    ]


def _inputs(draw: Draw | StackDraw, places: Places) -> list[Source]:
    sources = map(draw.inputs.get, INPUTS)
    return [places[source.key].page if isinstance(source, Bitmap) else source for source in sources]
