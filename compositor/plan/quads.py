"""The geometry that the sprite shader draws: rows of tiles, which are whole pixels and so cannot crack."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from compositor.plan.geometry import Rect, area_of, bounds_of, corners_of, grown, inverse, moved
from compositor.plan.grid import Rows
from compositor.plan.patches import Patches, patches_of
from compositor.plan.sprite import Sprite
from compositor.plan.stage import Stage
from compositor.plan.steps import QUAD, Quads, clip_corners, to_clip_space

# Under this many pixels, drawing all of a sprite's bounds is quicker than finding its clear tiles.
_WORTH_TILES = 40_000


class Cut(NamedTuple):
    """Quads in the order of their sprites."""

    quads: Quads
    owner: Rows

    def of(self, first: int, end: int) -> "Cut":
        """Those of a run of sprites."""
        start, stop = self.owner.searchsorted((first, end)).tolist()
        return Cut(self.quads[start:stop], self.owner[start:stop])


def blanks(stage: Stage, sprites: Sequence[Sprite], target: Rect) -> Quads:
    """A quad for each sprite, with all but its corners."""
    table = np.array(
        [(*s.frame, *s.bounds, *s.to_texel, *s.color, s.opacity, s.number, s.depth) for s in sprites],
        np.float64,
    )
    frames = table[:, :9].reshape(-1, 3, 3)
    pivots = np.floor(frames[:, :2, 2] / frames[:, 2:, 2]).clip(stage.rect[:2], stage.rect[2:])
    frames[:, :2] -= pivots[..., None] * frames[:, 2:]
    to_unit = np.linalg.inv(frames)
    quads = np.zeros(len(sprites), QUAD)
    quads["to_unit"][..., :3] = to_unit
    quads["to_unit"][:, :2, 3] = 1 / np.maximum(np.hypot(to_unit[:, :2, 0], to_unit[:, :2, 1]), 1e-30)
    quads["to_unit"][:, 2, 3] = table[:, 21]
    quads["pivot"], quads["shift"] = pivots, target[:2]
    quads["bounds"], quads["to_texel"], quads["color"] = table[:, 9:13], table[:, 13:17], table[:, 17:21]
    quads["tags"][:, :2] = table[:, 22:]
    return quads


def tiled(heads: Quads, patches: Patches, target: Rect, whole: bool = False) -> Cut:
    """`heads` are the sprites' blanks. Unless `whole`, tiles are cut to their sprite's bounds."""
    first, rects = patches.grid.runs(patches.tile, patches.owner[1:] != patches.owner[:-1])
    quads = heads.take(owner := patches.owner[first])
    if not whole:
        rects = rects.clip(quads["bounds"][:, [0, 1, 0, 1]], quads["bounds"][:, [2, 3, 2, 3]])
    quads["corners"] = clip_corners(rects, target)
    return Cut(quads, owner)


def cut(stage: Stage, sprites: Sequence[Sprite], patches: Patches, sampled: bool = False) -> Cut:
    """On a multisampled target the rasteriser finds the edges, so there a sprite is one exact quad."""
    target = patches.grid.rect
    heads = blanks(stage, sprites, target)
    shaped = [at for at, sprite in enumerate(sprites) if sprite.mesh or (sampled and sprite.pixel)]
    if not shaped:
        return tiled(heads, patches, target)
    parts = [tiled(heads, patches.only(~np.isin(patches.owner, shaped)), target)]
    for at in np.intersect1d(shaped, patches.owner).tolist():
        quads = (_triangles if sprites[at].mesh else _exact)(sprites[at], heads[at : at + 1], target)
        parts.append(Cut(quads, np.full(len(quads), at)))
    quads, owner = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(owner, kind="stable")
    return Cut(quads[order], owner[order])


def cut_whole(stage: Stage, sprites: Sequence[Sprite], target: Rect, sampled: bool = False) -> Cut:
    """With none of them hiding another."""
    if sampled or any(s.mesh or (s.pixel and area_of(s.bounds) > _WORTH_TILES) for s in sprites):
        return cut(
            stage, sprites, patches_of(stage, sprites, [False] * len(sprites), stage.grid(target)), sampled
        )
    stage.charge(sprites)
    quads = blanks(stage, sprites, target)
    quads["corners"] = clip_corners(quads["bounds"], target)
    return Cut(quads, np.arange(len(sprites)))


def _exact(sprite: Sprite, head: Quads, target: Rect) -> Quads:
    """Cut to the target, so that even a huge sprite has corners that f32 can hold."""
    back, view = inverse(sprite.frame), corners_of(grown(target, 1))
    in_front = all(back[6] * x + back[7] * y + back[8] > 1e-12 for x, y in view)
    left, top, right, bottom = np.clip(bounds_of(moved(back, view)) if in_front else (0, 0, 1, 1), 0, 1)
    corners = moved(sprite.frame, [(left, top), (right, top), (left, bottom), (right, bottom)])
    head["corners"] = to_clip_space(np.array(corners), target)
    return head


def _triangles(sprite: Sprite, head: Quads, target: Rect) -> Quads:
    """A triangle is a quad with its last corner twice."""
    assert sprite.mesh
    quads = head.repeat(len(sprite.mesh.px))
    quads["corners"] = to_clip_space(sprite.mesh.px[:, [0, 1, 2, 2]], target)
    quads["to_unit"][..., :2] = sprite.mesh.to_unit[..., :2]
    quads["to_unit"][..., 2] = sprite.mesh.to_unit @ (*head["pivot"][0], 1)
    return quads
