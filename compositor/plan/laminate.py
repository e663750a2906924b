"""Blends items tile by tile. One run of a shader reads up to four plies and writes each pixel once.

The sum stays in f32, so it is right however many layers overlap, and a blend mode needs no copy of its backdrop.
A deeper tile takes several passes, over f32 surfaces. An image, a colour or a plain gradient under an affine map
is a ply as it is. Any other sprite is staged: the sprite shader draws its tiles on a sheet, which is then the ply.
"""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import groupby, pairwise
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from compositor.plan.blending import MODES
from compositor.plan.canvas import WIDE, Item
from compositor.plan.draws import draws_of
from compositor.plan.geometry import contains
from compositor.plan.grid import Flags, Rows
from compositor.plan.patches import Patches
from compositor.plan.plies import Plies, Reading
from compositor.plan.quads import tiled
from compositor.plan.sprite import Look, Paint, Sprite
from compositor.plan.stacks import Stacks, stacks_of
from compositor.plan.stage import PASS_WORK, Stage
from compositor.plan.steps import PLIES, STACK, Copy, Draw, Pass, Program, StackDraw, Surface
from compositor.scene.values import Rgba

# Twin: ATOP in wgsl/laminate.wgsl.
_ATOP = 64
# Copying a whole image costs as much as shading this share of it.
_WORTH_A_COPY = 0.3
_OPAQUE = Look({"OPAQUE": True})


class Base(IntEnum):
    """What a stack starts from. Twin: BASE in wgsl/laminate.wgsl, for the first three."""

    COLOR = 0
    FIRST_PLY = 1
    BACKDROP = 2
    LOWER_STACK = 3


class Variant(NamedTuple):
    """What a shader must be able to do for a stack."""

    base: int
    size: int
    base_reads: int
    reads: int
    gradients: int
    modes: int


_VARIANTS = Variant(len(Base), PLIES + 1, len(Reading), len(Reading), 2, 2)


class Laminate:
    """`under` is what lies behind the items: a premultiplied sRGB colour, or a surface."""

    def __init__(
        self, stage: Stage, items: Sequence[Item], patches: Patches, target: Surface, under: Rgba | Surface
    ) -> None:
        shown, self._patches = patches.compacted()
        self._stage, self._target, self._under = stage, target, under
        self._items = [items[at] for at in shown]
        self._sprites = [item.sprite for item in self._items]
        self._plies = Plies(stage, self._sprites, target.rect)
        self._lower = Surface(target.rect, WIDE), Surface(target.rect, WIDE)

    def steps(self, everywhere: bool) -> Iterator[Pass | Copy]:
        """Without `everywhere`, tiles that no item shows in are left as they are."""
        patches, stacks = self._patches, stacks_of(self._patches, everywhere)
        # With an entry at the end for the empty places, which are -1.
        owner, opaque = (
            np.append(patches.owner, -1)[stacks.patch],
            np.append(patches.opaque, False)[stacks.patch],
        )
        rows, sheets = self._plies.rows_for(owner, opaque)
        modes = np.array([*(MODES[item.mode] + _ATOP * item.atop for item in self._items), 0])[owner]

        shortcuts, wanted = [], np.ones(len(owner), bool)
        alone = opaque[:, 0] & (stacks.size == 1) & (stacks.level == 0)
        if self._stage.tuning.specialised and not self._stage.linear and alone.any():
            floor = alone & (owner[:, 0] == 0)
            if (
                floor.sum() > _WORTH_A_COPY * patches.grid.count
                and everywhere
                and (copy := self._copied_floor())
            ):
                yield copy
                wanted &= ~floor
            if (direct := alone & (sheets[:, 0] >= 0)).any():
                shortcuts = self._sprite_draws(stacks.patch[direct, 0], _OPAQUE)
                wanted, sheets[direct] = wanted & ~direct, -1

        variants = self._variants(stacks, rows, modes, opaque[:, 0])
        batches = self._batches(stacks, np.flatnonzero(wanted), variants, rows, modes)
        staged = self._staging(stacks, sheets)
        for level, own in groupby(batches, lambda batch: batch[0]):
            yield from staged.get(level, ())
            self._stage.spend(PASS_WORK)
            target = self._lower[level % 2] if level else self._target
            yield Pass(target, [self._draw(target, *batch) for batch in own])
        if shortcuts:
            yield Pass(self._target, [*shortcuts])

    def _variants(self, stacks: Stacks, rows: Rows, modes: Rows, opaque: Flags) -> Rows:
        """Each stack's `Variant`, as one number. A small picture is not worth a shader for each kind of stack."""
        lowest = Base.BACKDROP if isinstance(self._under, Surface) else Base.COLOR
        base = np.where(stacks.is_lowest, lowest, Base.LOWER_STACK)
        if not self._stage.tuning.specialised:
            return np.ravel_multi_index((base, PLIES, Reading.NO_TEXEL, Reading.FOUR_TEXELS, 1, 1), _VARIANTS)
        first, *others = self._plies.reading[rows.T]
        variant = (
            np.where(opaque, Base.FIRST_PLY, base),
            stacks.size,
            first * opaque,
            np.max([first * ~opaque, *others], 0),
            (self._plies.paints[rows.T] == Paint.LINEAR_GRADIENT).any(0),
            modes.T.any(0),
        )
        return np.ravel_multi_index(variant, _VARIANTS)

    def _batches(
        self, stacks: Stacks, wanted: Rows, variants: Rows, rows: Rows, modes: Rows
    ) -> Iterator[tuple[int, Variant, NDArray[np.void]]]:
        """The stacks of each level and variant, from the lowest level up, with like neighbours joined."""
        keys = variants - stacks.level * prod(_VARIANTS)
        order = wanted[np.argsort(keys[wanted], kind="stable")]
        keys, words = keys[order], (rows << 8 | modes).astype(np.uint32).take(order, 0)
        halves = words.view(np.uint64)
        unlike = halves[1:] != halves[:-1]
        first, rects = self._patches.grid.runs(
            stacks.tile[order], (keys[1:] != keys[:-1]) | unlike[:, 0] | unlike[:, 1]
        )
        joined, keys = np.empty(len(first), STACK), keys[first]
        joined["rect"], joined["plies"] = rects, words.take(first, 0)
        for start, end in _runs_of(keys):
            minus_level, variant = divmod(int(keys[start]), prod(_VARIANTS))
            yield -minus_level, Variant(*map(int, np.unravel_index(variant, _VARIANTS))), joined[start:end]

    def _draw(self, target: Surface, level: int, variant: Variant, stacks: NDArray[np.void]) -> StackDraw:
        stage, base = self._stage, variant.base
        under = self._lower[1 - level % 2] if base == Base.LOWER_STACK else self._under
        reads = isinstance(under, Surface) and base != Base.FIRST_PLY
        wide = reads and isinstance(under, Surface) and under.format == WIDE
        switches = {
            "BASE": min(base, Base.BACKDROP),
            "COUNT": variant.size,
            "BASE_READS": variant.base_reads,
            "READS": variant.reads,
            "GRADIENTS": variant.gradients,
            "USED_MODES": stage.tuning.modes * variant.modes,
            "WIDE_TARGET": wide,
            "FINAL": target.format == "rgba8unorm",
            "LINEAR": stage.linear,
            "EDGES": stage.edges,
        }
        draw = StackDraw(Program("laminate", switches=tuple(switches.items())), stacks, self._plies.table)
        if not isinstance(under, Surface):
            draw.params = {"extra": under}
        elif reads:
            draw.inputs = {"wide_backdrop" if wide else "backdrop": under}
        return draw

    def _staging(self, stacks: Stacks, sheets: Rows) -> dict[int, list[Pass]]:
        """For each level, the passes that fill its sheets."""
        stack, place = np.nonzero(sheets >= 0)
        keys = stacks.level[stack] * PLIES + sheets[stack, place]
        order = np.argsort(keys, kind="stable")
        keys, patch = keys[order], stacks.patch[stack, place][order]
        passes: dict[int, list[Pass]] = {}
        for start, end in _runs_of(keys):
            self._stage.spend(PASS_WORK)
            level, sheet = divmod(int(keys[start]), PLIES)
            draws = self._sprite_draws(patch[start:end], Look({}))
            passes.setdefault(level, []).append(Pass(self._plies.sheets[sheet], [*draws]))
        return passes

    def _sprite_draws(self, patch: Rows, more: Look) -> list[Draw]:
        part = tiled(self._plies.blanks, self._patches.only(np.sort(patch)), self._target.rect, whole=True)
        return draws_of(self._stage, self._sprites, part, Program("sprite"), more)

    def _copied_floor(self) -> Copy | None:
        """An image that lies pixel for pixel under everything needs no shader."""
        sprite, target = self._sprites[0], self._target
        if target.format != "rgba8unorm" or not (sprite.bitmap and _is_as_stored(sprite)):
            return None
        x, y = int(sprite.frame[2] - sprite.to_texel[2]), int(sprite.frame[5] - sprite.to_texel[3])
        lying = x, y, x + sprite.bitmap.size[0], y + sprite.bitmap.size[1]
        return Copy(sprite.bitmap, lying, target, target.rect) if contains(lying, target.rect) else None


def _is_as_stored(sprite: Sprite) -> bool:
    (width, _, _, _, height, *_), (across, down, left, top) = sprite.frame, sprite.to_texel
    aligned = not sprite.soft and (width, height, left % 1, top % 1) == (across, down, 0, 0)
    return aligned and sprite.look.ply_where_opaque == Paint.NEAREST


def _runs_of(keys: Rows) -> Iterator[tuple[int, int]]:
    return pairwise(
        [0, *(np.flatnonzero(keys[1:] != keys[:-1]) + 1).tolist(), len(keys)] if len(keys) else []
    )
