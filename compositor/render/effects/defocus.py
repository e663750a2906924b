"""Blurs a graphic by discs whose radius follows its depth: see wgsl/filters/lens.wgsl.

Each level of the pyramid has a quarter of the texels of the last, and takes radii twice as great. So the cost barely
grows with the radius.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import count
from math import ceil, hypot, sqrt
from typing import NamedTuple

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.render.display_list.builder import OFFSCREEN_WORK, Builder, Node
from compositor.render.display_list.lists import Filter, Offscreen, filtered, table_of
from compositor.render.effects.disc import coverage
from compositor.render.layout.geometry import Floats, as_rect
from compositor.util.rects import FAR, Rect, area_of, grown, in_blocks, of_blocks, overlap, union

DEFOCUS_WORK = 20
NO_CUT = 2.0
# The greatest radius on each level, in its texels. The last holds for all further ones. In front of the focus a blurred
# rim lies over sharp detail, where blocks would show sooner.
_FAR_RADII, _NEAR_RADII = (3, 5, 6), (6, 6)
_REACH = max(*_FAR_RADII, *_NEAR_RADII)
_CELL = 8

Span = tuple[float, float]
_ALL = -FAR, FAR


class Optics(NamedTuple):
    blur: float
    focus: float
    near: float
    far: float
    """The graphic's range of depth."""
    cut: float = NO_CUT
    """All that lies beyond it is left out."""

    @property
    def radii(self) -> Span:
        """The least and the greatest, which are below zero in front of the focus."""
        return self.blur * (self.near - self.focus), self.blur * (min(self.far, self.cut) - self.focus)


class _Band(NamedTuple):
    side: int
    """Of its texels, in pixels."""
    least: float
    most: float
    """Its radii in pixels, without their sign."""
    is_last: bool


def blur_of(node: Node) -> float:
    """The radius in output pixels, at one whole unit from the focus."""
    return node.lens.blur * sqrt(np.prod(node.placed.zoom_in(node.parent))) if node.lens else 0


def reach_of(radius: float) -> float:
    """How far a lens spreads a pixel of so great a radius, with the texels of its level."""
    return radius + 4 * max((band.side for band in _bands(radius, _FAR_RADII)), default=0) + 1


def with_sharp_steps(depths: Offscreen, blur: float) -> Offscreen:
    sharpened = filtered([depths], [Filter("sharpen_steps", depths.rect, 2, (blur, 0, 0, 0))])
    return replace(sharpened, key=depths.key and (depths.key, "sharp steps", blur))


def defocused(
    builder: Builder, picture: Offscreen, depths: Offscreen, optics: Optics, rect: Rect, planes: int
) -> Offscreen:
    """Both the picture and the result are straight sRGB in eight bits. Nothing is known beyond the depths.

    With two planes the result has its own alpha, and then the share of the pixel that has it.
    """
    return _Pyramid(builder, picture, depths, optics, rect, 2 + planes).focused(planes)


class _Pyramid:
    """Its levels are laid out on the canvas, so that every region has the same texels."""

    def __init__(
        self, builder: Builder, picture: Offscreen, depths: Offscreen, optics: Optics, rect: Rect, planes: int
    ) -> None:
        self._planes = planes
        self._builder, self._optics, self._rect = builder, optics, rect
        self._origin = builder.content.placed.origin
        self._known = depths.rect
        cells = Filter("ranges_in_cells", in_blocks(depths.rect, _CELL, _CELL), 2, (_CELL, 0, 0, 0))
        self._cells = replace(filtered([depths], [cells]), key=depths.key and (depths.key, "cells"))
        self._ranges: dict[int, Offscreen] = {}
        builder.spend(OFFSCREEN_WORK + DEFOCUS_WORK * area_of(rect))
        reach = reach_of(max(map(abs, optics.radii)))
        read = overlap(grown(rect, reach), depths.rect) or rect
        samples = Filter(
            "lens_samples",
            union([grown(rect, _REACH), grown(read, 2)]),
            self._planes,
            table=self._table(known=depths.rect),
        )
        self._foot, self._read = filtered([picture, depths], [samples]), read

    def focused(self, planes: int) -> Offscreen:
        least, most = self._optics.radii
        far_bands, near_bands = list(_bands(most, _FAR_RADII)), list(_bands(-least, _NEAR_RADII))
        band = -_NEAR_RADII[0] if near_bands else -FAR, _FAR_RADII[0] if far_bands else FAR
        far = self._far(self._foot, far_bands)
        near = self._near(self._foot, near_bands)
        fill = self._fill(near_bands[-1]) if near_bands else None
        table = self._table(band, drawn=(-_NEAR_RADII[0], _FAR_RADII[0]), offset=self._origin)
        sides = bool(far), near_bands[-1].side if near_bands else 1, 0, 0
        focus = Filter("gather_focus", self._rect, planes, sides, table)
        ranges = self._ranges_for(1)
        return filtered([self._foot, ranges, far or ranges, near or ranges, fill or ranges, self._ranges_for(sides[1])], [focus])

    def _far(self, finer: Offscreen, bands: list[_Band]) -> Offscreen | None:
        if not bands:
            return None
        band = bands[0]
        samples = self._shrunk(finer, band.side, (band.least, FAR))
        own = band.least, FAR if band.is_last else band.most
        table = self._table(own, drawn=(band.least, band.most), to_texels=_to_texels(band))
        hidden = min(band.least + band.side, band.most)
        gather = Filter("gather_far", self._texels(band.side), self._planes, (not band.is_last, hidden, 0, 0), table)
        return filtered([samples, self._ranges_for(band.side), self._far(samples, bands[1:]) or samples], [gather])

    def _near(self, finer: Offscreen, bands: list[_Band]) -> Offscreen | None:
        if not bands:
            return None
        band = bands[0]
        samples = self._shrunk(finer, band.side, (-FAR, -band.least), endless=True)
        own, (scale, offset) = (-FAR if band.is_last else -band.most, -band.least), _to_texels(band)
        table = self._table(own, drawn=(-band.most, -band.least), to_texels=(-scale, offset))
        gather = Filter("gather_near", self._texels(band.side), self._planes, (not band.is_last, 0, 0, 0), table)
        return filtered([samples, self._ranges_for(band.side), self._near(samples, bands[1:]) or samples], [gather])

    def _fill(self, band: _Band) -> Offscreen:
        """All but the near bands, spread as far as those are."""
        edge, radius = (-_NEAR_RADII[0],) * 2, -self._optics.radii[0]
        samples = self._shrunk(self._foot, band.side, (edge[0], FAR), edge)
        table = self._table(_ALL, edge, (radius, radius), _to_texels(band))
        gather = Filter("gather_far", self._texels(band.side), self._planes, (0, radius, 0, 0), table)
        return filtered([samples, self._ranges_for(band.side), samples], [gather])

    def _shrunk(
        self, finer: Offscreen, side: int, band: Span, wanted: Span | None = None, endless: bool = False
    ) -> Offscreen:
        is_foot = finer is self._foot
        known = self._read if is_foot and endless else finer.rect
        table = self._table(band, wanted, known=known, offset=self._origin if is_foot else (0, 0))
        shrink = Filter(
            "shrink_samples", self._samples(side), self._planes, (side if is_foot else 2, 0, 0, 0), table
        )
        return filtered([finer, self._ranges_for(side)], [shrink])

    def _on_level(self, rect: Rect, side: int) -> Rect:
        return in_blocks(as_rect(np.add(rect, self._origin * 2)), side, side)

    def _texels(self, side: int) -> Rect:
        """Those that are gathered, for the finer levels to read bilinearly."""
        return grown(self._on_level(self._rect, side), 2)

    def _samples(self, side: int) -> Rect:
        return union([grown(self._texels(side), _REACH), grown(self._on_level(self._read, side), 2)])

    def _ranges_for(self, side: int) -> Offscreen:
        if side not in self._ranges:
            tiles = in_blocks(self._samples(side) if side > 1 else self._rect, WGSL.TILE, WGSL.TILE)
            x, y = self._origin if side > 1 else (0, 0)
            params = x, y, WGSL.TILE * side, (_REACH + 2) * side + WGSL.TILE if side > 1 else _REACH
            around = Filter("ranges_around", tiles, 2, params, table_of(self._known, (_CELL, 0, 0, 0)))
            key = self._cells.key and (self._cells.key, tiles, params)
            self._ranges[side] = replace(filtered([self._cells], [around]), key=key)
        return self._ranges[side]

    def _table(
        self,
        band: Span = _ALL,
        wanted: Span | None = None,
        drawn: Span = _ALL,
        to_texels: Span = (1, 0),
        known: Rect = (0, 0, 0, 0),
        offset: tuple[int, int] = (0, 0),
    ) -> Floats:
        blur, focus, _, _, cut = self._optics
        rows = (blur, focus, cut, 0), (*band, *(wanted or band)), (*drawn, *to_texels), known, (*offset, 0, 0)
        return table_of(rows, _taps())


def _bands(radius: float, greatest: tuple[int, ...]) -> Iterator[_Band]:
    """Those beyond the band of the focus, up to a radius."""
    least = greatest[0]
    for level in count(1):
        if radius <= least:
            return
        most = greatest[min(level, len(greatest) - 1)] << level
        yield _Band(1 << level, least, most, radius <= most)
        least = most


def _to_texels(band: _Band) -> Span:
    """A scale and an offset for its radii. Shrinking and magnifying blur a little themselves."""
    least, most = (sqrt(end**2 - 5 / 3 * (band.side**2 - 1)) / band.side for end in (band.least, band.most))
    scale = (most - least) / (band.most - band.least)
    return scale, least - scale * band.least


@cache
def _taps() -> Floats:
    """A disc's share of a texel is taken to grow evenly, and is exact at the whole radius that is nearest."""
    quarter = [(x, y, round(hypot(x, y))) for x in range(1, _REACH + 1) for y in range(_REACH + 1)]
    taps = np.array([(x, y, whole - coverage(whole, _REACH)[x, y], 0) for x, y, whole in quarter])
    return np.vstack([taps[taps[:, 2].argsort(kind="stable")], (0, 0, FAR, 0)])
