"""What all the steps of one plan share: the scene's options, the device's size, and the work so far."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from copy import copy
from enum import IntEnum
from math import inf
from typing import NamedTuple, Self

from compositor.assets.bitmap import Bitmap
from compositor.assets.library import Library
from compositor.errors import InvalidInput, LimitExceeded
from compositor.plan.blending import mode_bits
from compositor.plan.geometry import IDENTITY, Matrix, Rect, area_of, determinant, nearest_whole, size_of
from compositor.plan.grid import Grid, grid_of
from compositor.plan.nodes import Node, Tree
from compositor.plan.placement import place
from compositor.plan.sprite import Sprite
from compositor.plan.steps import Draw, Format, Oversized, Param, Pass, Program, Surface, covering
from compositor.sdk.queries import View
from compositor.settings import Settings
from compositor.util.pixels import Pixels

# Work is counted in pixels drawn with a plain image. These cost as much as so many of them.
SPRITE_WORK = 4_000
PASS_WORK = 60_000

# Output pixels count from a multiple of this near the view, so that f32 holds them on any canvas.
# Twin: the period of `noise` in wgsl/lib/composite.wgsl.
_ORIGIN_STEP = 1 << 15

_SPECIALISED_AREA = 300 * 300
# Small tiles waste fewer reads along edges, and large ones are quicker to plan.
_SMALL_LAYER_AREA = 200 * 200
_FEW_SURFACES = 8


class Edges(IntEnum):
    """Twin: EDGES in wgsl/lib/locate.wgsl."""

    SMOOTH = 0
    SAMPLED = 1
    HARD = 2


class Tuning(NamedTuple):
    """Choices that can change the last bit of a pixel. They follow the whole view, so any part of it agrees."""

    tile: int
    specialised: bool
    """Whether each kind of stack is worth a shader of its own."""
    binds_surfaces: bool
    """Whether there are so few surfaces that stacks can read them as they are, at a draw for each set."""
    modes: int


class Stage:
    def __init__(
        self,
        settings: Settings,
        library: Library,
        tree: Tree,
        view: View,
        max_side: int,
        bake: Callable[[Surface], Pixels],
    ) -> None:
        self.settings, self.library, self.tree, self.max_side = settings, library, tree, max_side
        self.bake = bake
        """Draws an eight-bit surface now, and reads it back."""
        self.antialias = tree.scene.antialias
        self.linear = tree.scene.blend_space == "linear"
        self.bitmaps: dict[Hashable, Bitmap] = {}
        self.edges = Edges.HARD if self.antialias == "none" else Edges.SMOOTH
        self.work = 0.0
        self.ceiling = inf
        """The work at which the part being planned is too large for one slice."""

        left, top, right, bottom = _output_rect(view, tree.size, settings)
        x, y = left - left % _ORIGIN_STEP, top - top % _ORIGIN_STEP
        self.rect: Rect = left - x, top - y, right - x, bottom - y
        self.to_output: Matrix = IDENTITY
        if (view.scale, x, y) != (1, 0, 0):
            self.to_output = view.scale, 0, -x, 0, view.scale, -y, 0, 0, 1
        place(tree.roots, self.to_output, (view.scale, view.scale))
        self.tuning = _tuning(tree, area_of(self.rect))

    def apart(self, rect: Rect) -> Self:
        """For a plan of its own, which another thread may make."""
        other = copy(self)
        other.rect, other.bitmaps, other.work, other.ceiling = rect, {}, 0, inf
        return other

    def grid(self, rect: Rect) -> Grid:
        if max(size_of(rect)) > self.max_side:
            raise Oversized
        return grid_of(rect, self.tuning.tile)

    def spend(self, work: float) -> None:
        self.work += work
        if self.work > (limit := self.settings.max_work):
            raise LimitExceeded(f"drawing the scene takes more work than {limit:,} pixels do (max_work)")
        if self.work > self.ceiling:
            raise Oversized

    def charge(self, sprites: Iterable[Sprite]) -> None:
        self.spend(sum(SPRITE_WORK + area_of(sprite.bounds) * sprite.look.work for sprite in sprites))

    def check_reach(self, px: float, node: Node, field: str) -> None:
        if px > (limit := self.settings.max_blur):
            cause = f"it comes to {px:g} output pixels, and the limit is {limit} (max_blur)"
            raise LimitExceeded(cause, node.layer.id, field)

    def computed(
        self,
        rect: Rect,
        format: Format,
        program: Program,
        inputs: Mapping[str, Surface],
        params: Mapping[str, Param] | None = None,
        reads: float = 1,
    ) -> Surface:
        """A surface whose every pixel one shader writes, from that many `reads` of its inputs."""
        self.spend(PASS_WORK + area_of(rect) * (1 + reads) / 2)
        surface = Surface(rect, format)
        surface.steps.append(Pass(surface, [Draw(program, covering([rect], rect), inputs, params or {})]))
        return surface


def _tuning(tree: Tree, area: int) -> Tuning:
    layers = [node.layer for node in tree.nodes]
    areas = sorted(abs(determinant(leaf.frame)) for leaf in tree.leaves[:: 1 + len(tree.leaves) // 32])
    small = bool(areas) and areas[len(areas) // 2] < _SMALL_LAYER_AREA
    surfaces = sum(
        bool(node.children or node.clipped or node.layer.warp or node.layer.outline) for node in tree.nodes
    )
    # The lowest bit stands for items that are painted atop, as clipped layers and inner outlines are.
    modes = mode_bits({layer.blend for layer in layers}) | bool(surfaces)
    if any(node.layer.fill_opacity < 1 or (node.base and node.children) for node in tree.nodes):
        modes |= mode_bits(["lighter"])  # plan/pictures.py builds these with operators.
    return Tuning(16 if small else 32, area >= _SPECIALISED_AREA, surfaces <= _FEW_SURFACES, modes)


def _output_rect(view: View, canvas: tuple[int, int], settings: Settings) -> Rect:
    x, y, width, height = view.region or (0, 0, *canvas)
    if (
        min(x, y) < 0
        or min(width, height) <= 0
        or x + width > canvas[0] + 1e-6
        or y + height > canvas[1] + 1e-6
    ):
        raise InvalidInput(
            f"it must be a part of the canvas, which is {canvas[0]} × {canvas[1]}", field="region"
        )
    left, top, right, bottom = (nearest_whole(edge * view.scale) for edge in (x, y, x + width, y + height))
    rect = left, top, max(right, left + 1), max(bottom, top + 1)
    size = "{:,} × {:,}".format(*size_of(rect))
    if max(size_of(rect)) > settings.max_output_side:
        raise LimitExceeded(
            f"the output is {size}: a side may be {settings.max_output_side:,} (max_output_side)"
        )
    if area_of(rect) > settings.max_output_pixels:
        raise LimitExceeded(
            f"the output is {size}: over {settings.max_output_pixels:,} pixels (max_output_pixels)"
        )
    return rect
