"""Blurs a graphic by discs whose radius follows its depth: see wgsl/filters/lens.wgsl.

Each level of the pyramid has a quarter of the texels of the last, and takes radii about twice as great. So the cost
barely grows with the radius.
"""

from dataclasses import replace
from functools import cache
from math import hypot, sqrt
from typing import NamedTuple

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.render.display_list.builder import OFFSCREEN_WORK, Builder, Node
from compositor.render.display_list.lists import Filter, Offscreen, filtered, table_of
from compositor.render.effects.disc import coverage
from compositor.render.layout.geometry import Floats
from compositor.util.rects import FAR, NOWHERE, Rect, area_of, grown, in_blocks, overlap, union

DEFOCUS_WORK = 24
NO_CUT = 2.0
# The greatest radius on each level, in its texels. The last holds for all further levels. In front of the focus a
# blurred rim lies over sharp detail, where texels would show sooner.
_FAR_RADII, _NEAR_RADII = (3, 5, 6), (6,)
_REACH = max(*_FAR_RADII, *_NEAR_RADII)
# The bilinear reads of all finer levels together reach so many texels.
_RIM = 2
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

    @property
    def reach(self) -> float:
        return reach_of(max(map(abs, self.radii)))


class _Band(NamedTuple):
    side: int
    """Of its texels, in pixels."""
    least: float
    most: float
    """Its radii in pixels, without their sign."""


def blur_of(node: Node) -> float:
    """The radius in output pixels, at one whole unit from the focus."""
    return node.lens.blur * sqrt(np.prod(node.placed.zoom_in(node.parent))) if node.lens else 0


def reach_of(radius: float) -> float:
    """How far a lens spreads a pixel of so great a radius, with the texels of its level."""
    return radius + 4 * max((band.side for band in _bands(radius, _FAR_RADII)), default=0) + 1


def with_sharp_steps(depths: Offscreen, blur: float) -> Offscreen:
    return _derived(depths, Filter("sharpen_steps", depths.rect, 2, (blur, 0, 0, 0)))


class Pyramid:
    """Of a picture in eight bits of straight sRGB, or in planes of linear light. Nothing is known beyond its depths.

    Above its foot, it is laid out on the canvas, so that every region has the same texels.
    """

    def __init__(
        self,
        builder: Builder,
        picture: Offscreen,
        depths: Offscreen,
        optics: Optics,
        rect: Rect,
        shares: bool,
    ) -> None:
        """With `shares`, the result has its own alpha, and one more plane for the share of the pixel that has it."""
        builder.spend(OFFSCREEN_WORK + DEFOCUS_WORK * area_of(rect))
        self._optics, self._rect, self._known = optics, rect, depths.rect
        self._origin, self._result_planes = builder.content.placed.origin, picture.planes + shares
        self._planes = 3 + shares if picture.planes == 1 else 7
        self._read = overlap(grown(rect, optics.reach), depths.rect) or rect
        cells = in_blocks(depths.rect, _CELL, _CELL)
        self._cells = _derived(depths, Filter("ranges_in_cells", cells, 2, (_CELL, 0, 0, 0)))
        self._ranges: dict[int, Offscreen] = {}
        samples = Filter("lens_samples", self._sampled(1), self._planes, table=self._table(known=depths.rect))
        self._foot = filtered([picture, depths], [samples])

    def blurred(self) -> Offscreen:
        """In sRGB, and in as many planes as the picture has."""
        least, most = self._optics.radii
        far, near = _bands(most, _FAR_RADII), _bands(-least, _NEAR_RADII)
        limits = -_NEAR_RADII[0], _FAR_RADII[0]
        band = limits[0] if near else -FAR, limits[1] if far else FAR
        side = near[-1].side if near else 1
        table = self._table(band, limits=limits, origin=self._origin)
        focus = Filter("gather_focus", self._rect, self._result_planes, (bool(far), side, 0, 0), table)
        levels = [self._far(self._foot, far), self._ranges_on(side), self._near(self._foot, near)]
        fill = self._fill(near[-1]) if near else self._foot
        return filtered([self._foot, self._ranges_on(1), *levels, fill], [focus])

    def _far(self, finer: Offscreen, bands: list[_Band]) -> Offscreen:
        """With no bands, it gives a stand-in that is not read."""
        if not bands:
            return finer
        (side, least, most), *farther = bands
        samples = self._shrunk(finer, side, (least, FAR))
        table = self._table((least, most if farther else FAR), None, (least, most), _to_texels(bands[0]))
        gather = Filter("gather_far", self._gathered(side), self._planes, (bool(farther), 0, 0, 0), table)
        return filtered([samples, self._ranges_on(side), self._far(samples, farther)], [gather])

    def _near(self, finer: Offscreen, bands: list[_Band]) -> Offscreen:
        if not bands:
            return finer
        ((side, least, most), *nearer), (scale, offset) = bands, _to_texels(bands[0])
        samples = self._shrunk(finer, side, (-FAR, -least), endless=True)
        table = self._table((-most if nearer else -FAR, -least), None, (-most, -least), (-scale, offset))
        gather = Filter(
            "gather_near", self._gathered(side), self._planes, (0, bands[-1].side / side, 0, 0), table
        )
        levels = [self._near(samples, nearer), self._ranges_on(bands[-1].side)]
        return filtered([samples, self._ranges_on(side), *levels], [gather])

    def _fill(self, nearest: _Band) -> Offscreen:
        """All but the near bands, spread as far as those can be, and only around their edges."""
        edge, radius, side = -_NEAR_RADII[0], -self._optics.radii[0], nearest.side
        samples = self._shrunk(self._foot, side, (edge, FAR), (edge, edge))
        table = self._table(_ALL, (edge, edge), (radius, radius), _to_texels(nearest))
        gather = Filter("gather_far", self._gathered(side), self._planes, table=table)
        return filtered([samples, self._ranges_on(side), samples], [gather])

    def _shrunk(
        self, finer: Offscreen, side: int, band: Span, wanted: Span | None = None, endless: bool = False
    ) -> Offscreen:
        """The edge of what is known goes on if it is `endless`, so that a veil does not thin out there."""
        if finer is self._foot:
            known = self._read if endless else finer.rect
            block, table = side, self._table(band, wanted, known=known, origin=self._origin)
        else:
            block, table = 2, self._table(band, wanted, known=finer.rect)
        shrink = Filter("shrink_samples", self._sampled(side), self._planes, (block, 0, 0, 0), table)
        return filtered([finer, self._ranges_on(side)], [shrink])

    def _origin_of(self, side: int) -> tuple[int, int]:
        return self._origin if side > 1 else (0, 0)

    def _on_level(self, rect: Rect, side: int) -> Rect:
        (left, top, right, bottom), (x, y) = rect, self._origin_of(side)
        return grown(in_blocks((left + x, top + y, right + x, bottom + y), side, side), _RIM)

    def _gathered(self, side: int) -> Rect:
        return self._on_level(self._rect, side)

    def _sampled(self, side: int) -> Rect:
        """No tap leaves it."""
        return union([grown(self._gathered(side), _REACH), self._on_level(self._read, side)])

    def _ranges_on(self, side: int) -> Offscreen:
        """Of the depths that bear on each tile of a level."""
        if side not in self._ranges:
            margin = (_REACH + _RIM) * side if side > 1 else _REACH
            tiles = in_blocks(self._sampled(side), WGSL.TILE, WGSL.TILE)
            params, table = (
                (*self._origin_of(side), WGSL.TILE * side, margin),
                table_of(self._known, [_CELL] * 4),
            )
            self._ranges[side] = _derived(self._cells, Filter("ranges_around", tiles, 2, params, table))
        return self._ranges[side]

    def _table(
        self,
        band: Span = _ALL,
        wanted: Span | None = None,
        limits: Span = _ALL,
        to_texels: Span = (1, 0),
        known: Rect = NOWHERE,
        origin: tuple[int, int] = (0, 0),
    ) -> Floats:
        """A tile is worked on if the radii around it touch those that are `wanted`, by default the band's."""
        blur, focus, _, _, cut = self._optics
        rows = (
            (blur, focus, cut, 0),
            (*band, *(wanted or band)),
            (*limits, *to_texels),
            known,
            (*origin, 0, 0),
        )
        return table_of(rows, _taps())


def _derived(source: Offscreen, step: Filter) -> Offscreen:
    """It is cached if its source is. The filter's table must follow from that source."""
    return replace(filtered([source], [step]), key=source.key and (source.key, *step[:4]))


def _bands(radius: float, greatest: tuple[int, ...]) -> list[_Band]:
    """Those beyond the band of the focus, up to a radius."""
    bands, least = list[_Band](), greatest[0]
    while least < radius:
        level = len(bands) + 1
        bands.append(_Band(1 << level, least, least := greatest[min(level, len(greatest) - 1)] << level))
    return bands


@cache
def _to_texels(band: _Band) -> Span:
    """A scale and an offset for its radii. Shrinking and magnifying blur a little themselves."""
    radii = np.linspace(band.least, band.most, 8)
    scale, offset = np.polyfit(radii, np.sqrt(radii**2 - 5 / 3 * (band.side**2 - 1)) / band.side, 1)
    return scale, offset


@cache
def _taps() -> Floats:
    """A disc's share of a texel is taken to grow evenly, and is exact at the whole radius that is nearest."""
    quarter = [(x, y, round(hypot(x, y))) for x in range(1, _REACH + 1) for y in range(_REACH + 1)]
    taps = np.array([(x, y, whole - coverage(whole, _REACH)[x, y], 0) for x, y, whole in quarter])
    return np.vstack([taps[taps[:, 2].argsort(kind="stable")], np.array((0, 0, np.finfo("f4").max, 0))])
