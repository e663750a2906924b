"""Which sprites can be seen in which tiles. A patch is one sprite in one tile.

Sprites are taken from near to far, a batch at a time. A tile's place in the sprite says whether it is clear,
opaque or mixed there. A clear patch is dropped, and an opaque one closes its tile to all that lies behind, so a
hidden image is not even decoded. The cost is a few dozen array operations on the patches of open tiles.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from compositor.assets.bitmap import Bitmap
from compositor.assets.cells import NOT_CLEAR, NOT_OPAQUE
from compositor.plan.geometry import as_matrix, onto
from compositor.plan.grid import Flags, Grid, Rows
from compositor.plan.sprite import Sprite
from compositor.plan.stage import SPRITE_WORK, Stage
from compositor.util import watch
from compositor.util.bands import in_parallel

Floats = NDArray[np.float64]

_FIRST_BATCH, _LARGEST_BATCH = 1 << 14, 1 << 17
# A tile is taken as this much smaller, in pixels, so that it is not on both sides of an edge that it ends at.
_SLACK_PX = 1e-4
# What a bilinear read reaches, in texels.
_FILTER_REACH = 0.501


class Patches(NamedTuple):
    """In the order of their sprites, and then of their tiles."""

    grid: Grid
    owner: Rows
    tile: Rows
    opaque: Flags
    """Whether it hides all that is behind it."""

    def only(self, kept: Flags | Rows | slice) -> "Patches":
        return Patches(self.grid, self.owner[kept], self.tile[kept], self.opaque[kept])

    def of(self, first: int, end: int) -> "Patches":
        """Those of a run of sprites."""
        return self.only(slice(*self.owner.searchsorted((first, end)).tolist()))

    def compacted(self) -> tuple[list[int], "Patches"]:
        """The sprites that have any, and the patches with those numbered anew."""
        shows = np.bincount(self.owner) > 0
        return np.flatnonzero(shows).tolist(), self._replace(owner=(shows.cumsum() - 1)[self.owner])

    def deepest(self, weights: Sequence[int]) -> int:
        """The greatest sum in any tile of the sprites' weights."""
        return int(np.bincount(self.tile, np.take(weights, self.owner)).max(initial=0))


def patches_of(
    stage: Stage, sprites: Sequence[Sprite], may_hide: Sequence[bool], grid: Grid, apart: bool = False
) -> Patches:
    """The sprites are in order from far to near. If they are to be drawn `apart`, opaque patches hide nothing."""
    stage.spend(SPRITE_WORK * len(sprites))
    spans = grid.spans(np.array([sprite.bounds for sprite in sprites], np.intp).reshape(-1, 4))
    closed = np.zeros(grid.count, bool)
    found = [(spans[:0, 0], spans[:0, 0], closed[:0])]
    for first, end in _batches(spans[:, 1] * spans[:, 2]):
        owner, tile = grid.under(spans[first:end])
        hidden = closed[tile]
        shown, batch = Patches(grid, owner + first, tile, hidden).only(~hidden).compacted()
        if shown:
            own = [sprites[at] for at in shown]
            batch = _judged(own, [may_hide[at] for at in shown], batch, apart)
            stage.spend(grid.size**2 * np.take([sprite.look.work for sprite in own], batch.owner).sum())
            owner = np.take(shown, batch.owner)
            closed[batch.tile[batch.opaque]] = not apart
            found.append((owner, batch.tile, batch.opaque))
    return Patches(grid, *map(np.concatenate, zip(*reversed(found), strict=True)))


def _batches(sizes: Rows) -> Iterator[tuple[int, int]]:
    """From the near end, and growing, since fewer and fewer tiles are open."""
    before = sizes.cumsum() - sizes
    end, wanted = len(sizes), _FIRST_BATCH
    while end:
        first = int(before.searchsorted(before[end - 1] - wanted))
        yield first, end
        end, wanted = first, min(2 * wanted, _LARGEST_BATCH)


def _judged(sprites: Sequence[Sprite], may_hide: Sequence[bool], patches: Patches, apart: bool) -> Patches:
    """Without those that are clear or hidden, and with the opaque ones marked."""
    table = np.array([_outline(sprite, hides) for sprite, hides in zip(sprites, may_hide, strict=True)])
    to_unit = np.linalg.inv(table[:, :9].reshape(-1, 3, 3))
    low, high = _unit_ranges(to_unit, patches)
    inner = table[:, 9:].T.take(patches.owner, 1)
    patches = patches._replace(opaque=np.logical_and(*(low >= inner[:2]) & (high <= inner[2:])))

    # First by shape alone, which needs no image to be decoded.
    cutters = [
        [each for each in sprite.cutters if not each[0].surely_opaque] * bool(sprite.pixel)
        for sprite in sprites
    ]
    uncut = np.take([not own for own in cutters], patches.owner)
    kept = np.flatnonzero(
        ((high > 0) & (low < 1)).all(0) & _unhidden(patches, patches.opaque & uncut & (not apart))
    )
    patches, low, high = patches.only(kept), low.take(kept, 1), high.take(kept, 1)
    if uncut.all():
        return patches

    sizes = np.bincount(patches.owner, minlength=len(sprites))
    cutters = [own if size else [] for own, size in zip(cutters, sizes.tolist(), strict=True)]
    if fresh := {bitmap for own in cutters for bitmap, _ in own if not bitmap.is_classified}:
        with watch.stage("decode"):
            in_parallel(Bitmap.cells, list(fresh), pool="decode")
    shows = np.ones(len(kept), bool)
    for place in range(max(map(len, cutters))):
        counts = _cell_counts([own[place] if place < len(own) else None for own in cutters], sizes, low, high)
        shows &= (counts & NOT_CLEAR) != 0
        patches.opaque[(counts & NOT_OPAQUE) != 0] = False
    return patches.only(shows & _unhidden(patches, patches.opaque & (not apart)))


def _outline(sprite: Sprite, may_hide: bool) -> tuple[float, ...]:
    """The map of a square that holds it, and the part of that square where it may be opaque."""
    if sprite.pixel is None:
        return *as_matrix(onto(sprite.bounds)), 1, 1, 0, 0
    if not (may_hide and sprite.solid and sprite.opacity == 1):
        return *sprite.frame, 1, 1, 0, 0
    left, top, right, bottom = sprite.inner
    return *sprite.frame, max(left, 0), max(top, 0), min(right, 1), min(bottom, 1)


def _unit_ranges(to_unit: Floats, patches: Patches) -> tuple[Floats, Floats]:
    """A box around each patch's tile in its sprite's unit square: the low and the high corner, as axis × patch."""
    x, y, across, down = patches.grid.discs.take(patches.tile, 1)
    across, down = across - _SLACK_PX, down - _SLACK_PX
    sizes = np.bincount(patches.owner, minlength=len(to_unit))
    a, b, c = to_unit[:, :2].T.repeat(sizes, 2)
    middle, scale = a * x + b * y + c, 1.0
    if to_unit[:, 2, :2].any():
        g, h, i = to_unit[:, 2].T.repeat(sizes, 1)
        w = np.maximum(g * x + h * y + i, 1e-12)
        middle /= w
        a, b = a - middle * g, b - middle * h
        scale = 1 / np.maximum(w - abs(g) * across - abs(h) * down, 1e-30)  # Endless at the horizon.
    reach = (abs(a) * across + abs(b) * down) * scale
    return middle - reach, middle + reach


def _unhidden(patches: Patches, hiding: Flags) -> Flags:
    floors = np.zeros(patches.grid.count, np.intp)
    floors[patches.tile[hiding]] = patches.owner[hiding]  # The last, which is the nearest, stays.
    return patches.owner >= floors[patches.tile]


def _cell_counts(
    textures: Sequence[tuple[Bitmap, tuple[float, ...]] | None], sizes: Rows, low: Floats, high: Floats
) -> NDArray[np.uint32]:
    """What each patch reads of its sprite's texture, which has so many patches in a row: see assets/cells.py."""
    known = {texture[0]: texture[0].cells() for texture in textures if texture}
    tables = [texture and known[texture[0]] for texture in textures]
    rows = [
        (*texture[1], 1 / cells.side, *cells.sums.shape[::-1]) if texture and cells else (0, 0, 0, 0, 0, 2, 2)
        for texture, cells in zip(textures, tables, strict=True)
    ]
    each = np.array(rows).T.repeat(sizes, 1)
    scale, offset, per_texel, last = each[:2], each[2:4], each[4], each[5:] - 2
    ends = low * scale + offset, high * scale + offset
    left, top = ((np.minimum(*ends) - _FILTER_REACH) * per_texel).clip(0, last).astype(np.intp)
    right, bottom = ((np.maximum(*ends) + _FILTER_REACH) * per_texel).clip(0, last).astype(np.intp) + 1
    top, bottom = (row * each[5].astype(np.intp) for row in (top, bottom))
    corners = np.stack([bottom + right, bottom + left, top + right, top + left], 1)

    sums = np.full(corners.shape, (NOT_CLEAR, 0, 0, 0), np.uint32)
    for cells, size, end in zip(tables, sizes.tolist(), sizes.cumsum().tolist(), strict=True):
        if cells:
            cells.sums.take(corners[end - size : end], out=sums[end - size : end], mode="clip")
    return sums[:, 0] - sums[:, 1] - sums[:, 2] + sums[:, 3]
