"""Makes each picture of a template from an earlier one, by drawing only the tiles in which their parts differ."""

from collections.abc import Hashable
from operator import attrgetter, ne
from struct import Struct
from typing import NamedTuple

from compositor.devices.declarations import WGSL
from compositor.devices.protocol import Texels, Words
from compositor.encode.bands import Bands
from compositor.render.execution.drawing import Drawing
from compositor.render.prepared.bound import Bound
from compositor.scene.tree import places
from compositor.util.cache import ByteCache
from compositor.util.rects import Rect, area_of, in_blocks, of_blocks, overlap, union

Reaches = dict[Hashable, bytes]
"""Of a picture's parts, in the scene's order and by their looks."""

_RECT = Struct("4i")
_MOST_RECTS = 32
# Drawing a rectangle apart costs as much as so many pixels.
_RECT_PIXELS = 10_000


class _Picture(NamedTuple):
    canvas: Hashable
    reaches: Reaches
    pixels: Texels
    bands: Bands

    @property
    def nbytes(self) -> int:
        return self.pixels.nbytes + self.bands.nbytes + 150 * len(self.reaches)


def redrawn(bound: Bound, drawing: Drawing, cache: ByteCache, template: Hashable) -> tuple[Words, Bands]:
    """A template keeps its last picture, and the last on each backdrop that has come twice.

    While one thread has that, another draws the whole.
    """
    spare, own = ("picture", template), ("picture", template, _backdrop(bound))
    kept: _Picture | None = cache.take(own)
    has_come = kept is not None or ("seen", own) in cache
    last: _Picture | None = kept or cache.take(spare)
    reaches: Reaches = dict(map(attrgetter("look", "reach"), bound.parts))
    if last and last.canvas is bound.canvas:
        damage = _tiles_under(_differences(last.reaches, reaches), bound.rect)
        pixels, bands = last.pixels, last.bands.without(damage)
    else:
        damage, pixels, bands = [bound.rect], Texels.empty(bound.rect), Bands()
    if damage:
        bound.draw(drawing, pixels, damage)
    words = pixels.words.copy()
    if not has_come:
        cache.put(("seen", own), None)
    cache.put(own if has_come else spare, _Picture(bound.canvas, reaches, pixels, bands))
    return words, bands


def _backdrop(bound: Bound) -> int:
    """A hash of the parts that span most of the picture. It only chooses the picture to start from."""
    sides = bound.reaches[:, 2:].astype(float) - bound.reaches[:, :2]
    large = (sides.clip(0, bound.rect[2:]).prod(1) > 0.6 * area_of(bound.rect)).nonzero()[0]
    return hash(tuple(bound.parts[at].key for at in large.tolist()))


def _differences(before: Reaches, after: Reaches) -> list[Rect]:
    """The reaches of the parts that have come, gone, or passed others."""
    changed = [after.get(look) or before[look] for look in before.keys() ^ after.keys()]
    old, new = list(filter(after.__contains__, before)), list(filter(before.__contains__, after))
    if moved := list(places(map(ne, old, new))):
        old, new = (each[moved[0] : moved[-1] + 1] for each in (old, new))
        passing = old[:1] if old[1:] == new[:-1] else new[:1] if new[1:] == old[:-1] else new
        changed += map(after.__getitem__, passing)
    return sorted(map(_RECT.unpack, changed))


def _tiles_under(reaches: list[Rect], view: Rect) -> list[Rect]:
    """As rectangles. Two become one where that is no more work."""
    tile = WGSL.TILE, WGSL.TILE
    tiles = (of_blocks(in_blocks(each, *tile), *tile) for each in reaches if overlap(each, view))
    rects = [part for each in tiles if (part := overlap(each, view))]
    if len(rects) > _MOST_RECTS:
        return [union(rects)]
    apart: list[Rect] = []
    for rect in rects:
        for other in apart.copy():
            if area_of(both := union((rect, other))) <= area_of(rect) + area_of(other) + _RECT_PIXELS:
                apart.remove(other)
                rect = both
        apart.append(rect)
    return apart
