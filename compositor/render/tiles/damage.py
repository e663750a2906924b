"""What an edit changes. Only the layers that reach into that are laid out again, and only its tiles are drawn.

Scenes of a series are never changed in place, so a layer that is the same object as before is unchanged. A row's pixels
do not depend on which other rows are in the list, nor on the rectangle that is drawn, so the result is exactly that of
a whole render. Where a layer's pixels can depend on a sibling that lies elsewhere, the whole is drawn.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from compositor.devices.declarations import WGSL
from compositor.render.display_list.lists import Bitmap
from compositor.render.layout.geometry import Flags, Floats, overlapping
from compositor.render.layout.tree import ROOT, receivers_of
from compositor.render.tiles.cost import decoded_bytes
from compositor.render.tiles.drawing import SceneInView
from compositor.scene.document import Layer, Scene, first_image, walk
from compositor.util.rects import Rect, area_of, in_blocks, of_blocks, overlap, union

# What a layer weighs in a cache, with its part of the scene.
LAYER_BYTES = 3000
_MOST_RECTS = 32
# Drawing a rectangle apart costs as much as so many pixels.
_RECT_PIXELS = 10_000
# So few are laid out sooner all at once than in two parts.
_FEW_LAYERS = 16


class Version(NamedTuple):
    """What is known of the scene's own layers, each with all that is in it."""

    scene: Scene
    size: tuple[int, int]
    rect: Rect
    identities: NDArray[np.int64]
    reach: NDArray[np.int32]
    work: Floats
    linked: Flags
    """Whether it bears on a sibling, or a sibling on it, other than by lying over it."""
    bitmaps: set[Bitmap]
    """At least those that it uses."""
    layers: int

    @property
    def nbytes(self) -> int:
        return LAYER_BYTES * (self.layers + 1)

    def only(self, layers: list[Layer]) -> Scene:
        return self.scene.model_copy(update={"layers": layers, "width": self.size[0], "height": self.size[1]})

    def within(self, rects: list[Rect]) -> Scene:
        """The layers that can bear on some rectangles."""
        shown = np.logical_or.reduce([self.linked, *(overlapping(self.reach, rect) for rect in rects)])
        return self.only([self.scene.layers[at] for at in shown.nonzero()[0].tolist()])


class Step(NamedTuple):
    version: Version
    damage: list[Rect]
    """Where its picture differs from the last."""
    in_view: SceneInView | None
    """All of the scene, if it had to be laid out."""


def step_to(scene: Scene, last: Version | None, place: Callable[[Scene], SceneInView]) -> Step:
    if last is None or not _has_same_fields(last.scene, scene):
        version = _version_of(scene, whole := place(scene))
        return Step(version, [version.rect], whole)
    identities, in_view = _identities(scene), None
    was = _places_before(identities, last.identities)
    gone = np.ones(len(last.identities), bool)
    gone[was[was >= 0]] = False
    version = _edited(last, scene, identities, was, gone, place) or _version_of(
        scene, in_view := place(scene)
    )
    if last.size != version.size or last.linked[gone].any() or version.linked[was < 0].any():
        return Step(version, [version.rect], in_view)
    reaches = [*last.reach[gone].tolist(), *version.reach[was < 0].tolist()]
    return Step(version, _merged(_in_tiles(reaches, version.rect)), in_view)


def _version_of(scene: Scene, in_view: SceneInView) -> Version:
    tree, count = in_view.content.tree, len(scene.layers)
    linked = np.zeros(count, bool)
    for at in (*tree.casters, *(each for casters in tree.casters.values() for each in casters)):
        linked[[*tree.groups_of(at), at][0]] = True
    linked[[at for pair in tree.bases.items() for at in pair if at < count]] = True
    # With a knockout on the canvas, all tiles are blended as a group, which rounds in another way.
    linked[[at for at in tree.having("knockout") if at < count]] = True
    # Float maps share one scale, wherever they are.
    linked[[[*tree.groups_of(at), at][0] for at in in_view.content.varying]] = True
    linked |= any(at in tree.children[ROOT] for at in (*in_view.content.varying, *tree.having("state")))
    linked |= bool(in_view.content.focus or in_view.content.placed.motions)
    reach, work = in_view.reaches.bounds[:count], in_view.reaches.work(in_view.rect)
    return Version(
        scene,
        in_view.boxes.size,
        in_view.rect,
        _identities(scene),
        reach,
        work,
        linked,
        in_view.content.all_bitmaps,
        len(tree),
    )


def _edited(
    last: Version,
    scene: Scene,
    identities: NDArray[np.int64],
    was: NDArray[np.intp],
    gone: Flags,
    place: Callable[[Scene], SceneInView],
) -> Version | None:
    """From the layers that changed. None if all must be laid out."""
    if last.layers <= _FEW_LAYERS:
        return None
    stays = was >= 0
    changed = [scene.layers[at] for at in (~stays).nonzero()[0].tolist()]
    removed = [last.scene.layers[at] for at in gone.nonzero()[0].tolist()]
    if last.linked[gone].any() or 2 * len(changed) > len(was) or any(map(_names_another, changed)):
        return None
    if not (scene.width and scene.height) and first_image(scene) is not first_image(last.scene):
        return None
    in_view = place(part := last.only(changed))
    new = _version_of(part, in_view)
    if new.linked.any() or (last.linked.all() and len(last.linked)):
        return None
    # Some bitmaps may be out of use by now, and must not get the scene refused.
    if decoded_bytes(bitmaps := last.bitmaps | new.bitmaps) > in_view.boxes.files.settings.max_decoded_bytes:
        return None
    order = np.where(stays, was, len(gone) + (~stays).cumsum() - 1)
    return last._replace(
        scene=scene,
        identities=identities,
        reach=np.concatenate([last.reach, new.reach]).take(order, 0),
        work=np.concatenate([last.work, new.work])[order],
        linked=np.concatenate([last.linked, new.linked])[order],
        bitmaps=bitmaps,
        layers=last.layers + new.layers - sum(1 for _ in walk(removed)),
    )


def _has_same_fields(one: Scene, other: Scene) -> bool:
    return {**vars(one), "layers": None} == {**vars(other), "layers": None}


def _identities(scene: Scene) -> NDArray[np.int64]:
    return np.fromiter(map(id, scene.layers), np.int64, len(scene.layers))


def _places_before(now: NDArray[np.int64], before: NDArray[np.int64]) -> NDArray[np.intp]:
    """For each layer its place in the last scene, or -1 if it is new or has passed others."""
    if len(now) == len(before) and (same := now == before).sum() + 2 > len(now):
        return np.where(same, np.arange(len(now)), -1)
    if not len(before):
        return np.full(len(now), -1)
    order = before.argsort()
    nearest = order[before.searchsorted(now, sorter=order).clip(max=len(before) - 1)]
    was = np.where(before[nearest] == now, nearest, -1)
    # Of two ways to keep an ascending run, one suits a layer that moved forward and the other one that moved back.
    forward = was >= np.maximum.accumulate(was)
    backward = was <= np.minimum.accumulate(np.where(was < 0, len(before), was)[::-1])[::-1]
    return np.where(max(forward, backward, key=lambda kept: (kept & (was >= 0)).sum()), was, -1)


def _names_another(layer: Layer) -> bool:
    return layer.clip is not None or any(map(receivers_of, walk([layer])))


def _in_tiles(reaches: list[Rect], view: Rect) -> list[Rect]:
    tile = WGSL.TILE, WGSL.TILE
    tiles = (of_blocks(in_blocks(each, *tile), *tile) for each in reaches if overlap(each, view))
    return [part for each in tiles if (part := overlap(each, view))]


def _merged(rects: list[Rect]) -> list[Rect]:
    """Two become one where that is no more work."""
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
