"""The table of what wgsl/laminate.wgsl can read: nothing, the sheets, and each sprite that needs no sheet."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from compositor.assets.bitmap import Bitmap
from compositor.plan.geometry import IDENTITY, Rect, as_matrix, onto, size_of
from compositor.plan.grid import Flags, Rows
from compositor.plan.quads import blanks
from compositor.plan.sprite import Look, Paint, Sprite, plain, showing
from compositor.plan.stage import Stage
from compositor.plan.steps import PLIES, PlyTable, Surface

_NOTHING = Sprite(plain(Paint.SOLID), IDENTITY, (0, 0, 1, 1))
_FIRST_SPRITE = 1 + PLIES


class Reading(IntEnum):
    """Twin: READS in wgsl/laminate.wgsl."""

    NO_TEXEL = 0
    ONE_TEXEL = 1
    FOUR_TEXELS = 2


_READS = {
    Paint.NEAREST: Reading.ONE_TEXEL,
    Paint.SURFACE: Reading.ONE_TEXEL,
    Paint.BILINEAR: Reading.FOUR_TEXELS,
}
_READING = [_READS.get(paint, Reading.NO_TEXEL) for paint in Paint]


class Plies:
    def __init__(self, stage: Stage, sprites: Sequence[Sprite], target: Rect) -> None:
        self.sheets = [Surface(target) for _ in range(PLIES)]
        # With an entry at the end for the empty places, which are -1.
        kinds = np.array([*(_kinds(stage, sprite) for sprite in sprites), (0, 0)])
        self._staged = kinds < 0
        paints = [Paint.SOLID, *[Paint.SURFACE] * PLIES, *kinds[:-1].max(1).tolist()]
        all_sprites = [_NOTHING, *map(showing, self.sheets), *sprites]
        sources: dict[Surface | Bitmap | None, int] = {None: 0}
        source_of = []
        for at, paint in enumerate(paints):
            sprite = all_sprites[at]
            source = (
                sprite.look.inputs["paint"]
                if paint == Paint.SURFACE
                else sprite.bitmap
                if paint > 0
                else None
            )
            source_of.append(sources.setdefault(source, len(sources)))
            if isinstance(source, Surface):
                all_sprites[at] = _framed(sprite, source.rect)
            elif paint == Paint.SOLID and not sprite.look.switches["BOUNDED"]:
                all_sprites[at] = _framed(sprite, sprite.bounds)
        quads = blanks(stage, all_sprites, target)
        self.blanks = quads[_FIRST_SPRITE:]
        self.paints = quads["tags"][:, 2] = np.array(paints)
        self.reading = np.take(_READING, self.paints)
        for at in np.flatnonzero(self.paints == Paint.LINEAR_GRADIENT).tolist():
            quads["corners"][at].flat[:3] = _ramp(all_sprites[at].look)
        self.table = PlyTable(quads, [source for source in sources if source], np.array(source_of) - 1)

    def rows_for(self, owner: Rows, opaque: Flags) -> tuple[Rows, Rows]:
        """For each place of each stack: its row of the table, and the sheet that it is staged on, or -1."""
        rows = np.where(owner < 0, 0, owner + _FIRST_SPRITE)
        if not self._staged.any():
            return rows, np.full(owner.shape, -1)
        staged = self._staged[owner, opaque.view(np.uint8)]
        sheets = np.where(staged, staged.cumsum(1) - 1, -1)
        return np.where(staged, 1 + sheets, rows), sheets


def _kinds(stage: Stage, sprite: Sprite) -> tuple[int, int]:
    """Its paint as a ply, where it is mixed and where it is opaque; or -1 where it must be staged."""
    look = sprite.look
    if look.ply == Paint.SURFACE and not stage.tuning.binds_surfaces:
        return -1, -1
    return look.ply, look.ply_where_opaque


def _ramp(look: Look) -> tuple[float, float, float]:
    """How far a point of the unit square is from one stop to the other. A ply has no other use for its corners."""
    (across, down, offset), (start, slope, *_) = look.params["gradient"], look.params["extra"]
    return across * slope, down * slope, (offset - start) * slope


def _framed(sprite: Sprite, rect: Rect) -> Sprite:
    return Sprite(
        sprite.look,
        as_matrix(onto(rect)),
        rect,
        to_texel=(*size_of(rect), 0, 0),
        color=sprite.color,
        opacity=sprite.opacity,
    )
