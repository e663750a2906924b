"""A sprite is what one draw can paint: a unit square, placed in the output and filled by the sprite shader."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cache, cached_property
from typing import Any, Self

from compositor.assets.bitmap import Bitmap
from compositor.plan.geometry import (
    IDENTITY,
    SAME,
    Bounds,
    Matrix,
    Point,
    Rect,
    Span,
    inverse,
    is_affine,
    overlap,
    reach,
)
from compositor.plan.nodes import Node
from compositor.plan.steps import Param, Surface
from compositor.plan.warp import Mesh
from compositor.scene.values import Rgba, parse_color

CLEAR: Rgba = (0, 0, 0, 0)
WHITE: Rgba = (1, 1, 1, 1)


class Paint(IntEnum):
    """Twin: PAINT in wgsl/lib/shade.wgsl."""

    SOLID = 0
    NEAREST = 1
    BILINEAR = 2
    FOOTPRINT = 3
    LINEAR_GRADIENT = 4
    RADIAL_GRADIENT = 5
    SURFACE = 6
    WIDE_SURFACE = 7
    MOVED_SURFACE = 8
    BACKDROP = 9
    SHADE = 10


_BARE = frozenset({"PAINT", "PROJECTIVE", "BOUNDED"})
_ONLY_CUT = _BARE | {"ROUNDED", "MASKED"}
_PLY_PAINTS = Paint.SOLID, Paint.NEAREST, Paint.BILINEAR, Paint.LINEAR_GRADIENT


@dataclass(frozen=True, eq=False)
class Look:
    """What a draw sets once for all its quads. Neighbours with the very same look share a draw."""

    switches: Mapping[str, int]
    inputs: Mapping[str, Surface | Bitmap] = field(default_factory=dict)
    params: Mapping[str, Param] = field(default_factory=dict)
    work: float = 1
    """The cost of a pixel."""

    @cached_property
    def ply(self) -> int:
        """Its paint, if wgsl/laminate.wgsl can read that with no help from the sprite shader; or else -1."""
        if self.switches.keys() != _BARE:
            return -1
        return Paint.SURFACE if self.switches["PAINT"] == Paint.SURFACE else self.ply_where_opaque

    @cached_property
    def ply_where_opaque(self) -> int:
        paint = self.switches["PAINT"]
        simple = self.switches.keys() <= _ONLY_CUT and not self.switches["PROJECTIVE"]
        return paint if simple and paint in _PLY_PAINTS else -1

    @cached_property
    def needs_backdrop(self) -> bool:
        return (
            self.switches["PAINT"] == Paint.BACKDROP
            or "KNOCKOUT" in self.switches
            or "FILLED" in self.switches
        )

    def plus(
        self,
        inputs: Mapping[str, Surface | Bitmap] | None = None,
        params: Mapping[str, Param] | None = None,
        work: float = 0,
        **switches: int,
    ) -> "Look":
        return Look(
            {**self.switches, **switches},
            {**self.inputs, **(inputs or {})},
            {**self.params, **(params or {})},
            self.work + work,
        )


@cache
def plain(paint: Paint, projective: bool = False, bounded: bool = True) -> Look:
    switches = {"PAINT": paint, "PROJECTIVE": projective, "BOUNDED": bounded}
    return Look(switches, work=4 if paint == Paint.FOOTPRINT else 1)


@dataclass(slots=True, eq=False)
class Sprite:
    look: Look
    frame: Matrix
    """From its unit square to output pixels."""
    bounds: Rect
    """The pixels to draw. Outside them it is clear, or not wanted."""
    node: Node | None = None
    """The layer whose frame it has, and whose next effects it can take on."""
    pixel: Point | None = None
    """The most that a pixel measures in the unit square. With None, all of `bounds` is drawn instead."""
    soft: bool = False
    """Whether the square's edges cut through pixels."""
    solid: bool = False
    """Whether it is opaque all over `inner`, but for what its `cutters` take."""
    cutters: Sequence[tuple[Bitmap, Span]] = ()
    """The bitmaps whose alpha shapes it, with the way from the unit square to their texels."""
    bitmap: Bitmap | None = None
    to_texel: Span = SAME
    color: Rgba = CLEAR
    """Premultiplied sRGB."""
    opacity: float = 1
    inner: Bounds = (0, 0, 1, 1)
    mesh: Mesh | None = None
    number: int = 0
    depth: float = 0

    @property
    def is_opaque(self) -> bool:
        """But for its edges."""
        return self.solid and self.opacity == 1 and all(bitmap.cells() is None for bitmap, _ in self.cutters)

    def but(self, **changes: Any) -> Self:
        return replace(self, **changes)

    def faded(self, opacity: float) -> Self:
        return self.but(opacity=self.opacity * opacity)

    def tinted(self, css: str) -> Self:
        return self.but(look=self.look.plus(TINTED=True), color=premultiplied(css), node=None)

    def within(self, matte: Surface | None) -> Self:
        """Only as far as the matte has alpha."""
        if matte is None:
            return self
        return self.but(look=self.look.plus({"matte": matte}, work=0.5, MATTE=True), solid=False, node=None)


# A layer's picture so far: sprites from far to near that are right within the rectangle asked for.
Picture = Callable[[Rect], list[Sprite]]


def premultiplied(css: str) -> Rgba:
    red, green, blue, alpha = parse_color(css)
    return red * alpha, green * alpha, blue * alpha, alpha


def edgeless(paint: Paint, bounds: Rect, node: Node | None = None, color: Rgba = CLEAR) -> Sprite:
    """A sprite that fills its bounds. It has the node's frame only for masks and maps to lie in."""
    frame = node.frame if node else IDENTITY
    return Sprite(plain(paint, not is_affine(frame), bounded=False), frame, bounds, node, color=color)


def showing(surface: Surface, node: Node | None = None) -> Sprite:
    words = "uint" in surface.format
    sprite = edgeless(Paint.WIDE_SURFACE if words else Paint.SURFACE, surface.rect, node)
    sprite.look = sprite.look.plus({"data" if words else "paint": surface})
    return sprite


def moving(surface: Surface, matrix: Matrix, rect: Rect, node: Node | None = None) -> list[Sprite]:
    """A surface under an affine map, read bilinearly."""
    left, top, right, bottom = surface.rect
    bounds = overlap(reach(matrix, (left - 0.5, top - 0.5, right + 0.5, bottom + 0.5)), rect)
    if bounds is None:
        return []
    sprite, back = edgeless(Paint.MOVED_SURFACE, bounds, node), inverse(matrix)
    sprite.look = sprite.look.plus({"paint": surface}, {"to_paint_x": back[:3], "to_paint_y": back[3:6]})
    return [sprite]
