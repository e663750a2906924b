"""Makes each picture of a template from a kept one, by drawing only the tiles in which their parts differ.

Parts that change from each picture to the next are left out of the one that is kept, and drawn over a copy of it. So
they never have to be erased, and only the pixels that they touch are drawn.
"""

from collections.abc import Container, Hashable, Iterable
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


class _Kept(NamedTuple):
    canvas: Hashable
    reaches: Reaches
    pixels: Texels
    bands: Bands
    newest: Container[Hashable]
    """The looks that the last picture had, and the one before it lacked."""
    crossing: set[Hashable]

    @property
    def nbytes(self) -> int:
        return self.pixels.nbytes + self.bands.nbytes + 150 * len(self.reaches)


def redrawn(bound: Bound, drawing: Drawing, cache: ByteCache, template: Hashable) -> tuple[Words, Bands]:
    """A template keeps one picture, and one more on each backdrop that has come twice.

    While one thread has that, another draws the whole.
    """
    backdrop = list(filter(attrgetter("is_large"), bound.parts))
    spare, own = ("picture", template), ("picture", template, hash(tuple(part.key for part in backdrop)))
    has_come = own in cache or ("seen", own) in cache
    kept: _Kept | None = cache.take(own) or cache.take(spare)
    reaches: Reaches = dict(map(attrgetter("look", "reach"), bound.parts))
    overlay: Reaches = {}
    if kept and kept.canvas is bound.canvas:
        gone, come = kept.reaches.keys() - reaches.keys(), reaches.keys() - kept.reaches.keys()
        newest: Container[Hashable] = {look for look in come if look not in kept.newest}
        if all(look in kept.newest for look in gone) and not any(part.look in come for part in backdrop):
            overlay = {look: reaches.pop(look) for look in come if look in newest}
        changed = [*map(kept.reaches.get, gone), *map(reaches.get, come), *_reordered(kept.reaches, reaches)]
        # In a cluster, a part may round in another way.
        changed += map(reaches.get, kept.crossing ^ bound.crossing)
        damage = _tiles_under(filter(None, changed), bound.rect)
        pixels, bands = kept.pixels, kept.bands.without(damage)
    else:
        damage, pixels, bands, newest = [bound.rect], bound.blank(), Bands(), ()
    if damage:
        bound.draw(drawing, pixels, damage, left_out=overlay)
    words = pixels.words.copy()
    if not has_come:
        cache.put(("seen", own), None)
    cache.put(own if has_come else spare, _Kept(bound.canvas, reaches, pixels, bands, newest, bound.crossing))
    if damage := _tiles_under(overlay.values(), bound.rect):
        bound.draw(drawing, Texels(bound.rect, words), damage, added=overlay)
    return words, Bands(bands, damage)


def _reordered(before: Reaches, after: Reaches) -> Iterable[bytes]:
    """The reaches of the parts that have passed others."""
    old, new = list(filter(after.__contains__, before)), list(filter(before.__contains__, after))
    if not (moved := list(places(map(ne, old, new)))):
        return ()
    old, new = (each[moved[0] : moved[-1] + 1] for each in (old, new))
    return map(after.__getitem__, old[:1] if old[1:] == new[:-1] else new[:1] if new[1:] == old[:-1] else new)


def _tiles_under(reaches: Iterable[bytes], view: Rect) -> list[Rect]:
    """As rectangles. Two become one where that is no more work."""
    tile, rects = (WGSL.TILE, WGSL.TILE), list[Rect]()
    for reach in sorted(map(_RECT.unpack, reaches)):
        if overlap(reach, view):
            rects.append(overlap(of_blocks(in_blocks(reach, *tile), *tile), view) or view)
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
