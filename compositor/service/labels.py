"""From the engine's silhouettes and keypoints to a picture's labels."""

from collections.abc import Callable, Sequence
from functools import partial

from compositor.assets.source import Resolver
from compositor.frame import Frame
from compositor.labels import Footprint, LabelledObject, Labels
from compositor.labels.keypoints import HIDDEN, VISIBLE, Keypoint, mirrored
from compositor.labels.objects import depths_of
from compositor.messages.queries import LabelQuery
from compositor.render import Engine
from compositor.render.picking.keypoints import Landed
from compositor.render.picking.labelling import Labelling
from compositor.scene.document import Scene


def label(engine: Engine, scene: Scene, files: Resolver, query: LabelQuery) -> Labels:
    return _labels(engine.label(scene, files, query), query.min_area, with_depth=True)


def labelled_pictures(
    engine: Engine, scenes: Sequence[Scene], files: Resolver, query: LabelQuery, with_depth: bool
) -> list[Callable[[], tuple[Frame, Labels]]]:
    def drawn(draw: Callable[[], tuple[Frame, Labelling]]) -> tuple[Frame, Labels]:
        frame, found = draw()
        return frame, _labels(found, query.min_area, with_depth)

    return [partial(drawn, draw) for draw in engine.labelled_pictures(scenes, files, query, with_depth)]


def _labels(found: Labelling, min_area: int, with_depth: bool) -> Labels:
    objects, flats, names = [], [], found.keypoint_names
    masks = Footprint.each_of(found.visible), Footprint.each_of(found.whole.within(*found.size))
    for subject, visible, whole, area in zip(
        found.subjects, *masks, found.whole.areas().tolist(), strict=True
    ):
        layer = found.tree.layers[subject.at]
        if with_depth and (depth := found.depth_of(subject.at)) is not None:
            flats.append((depth, visible))
        if layer.label and visible.area >= min_area:
            share = subject.counted_share * whole.area / (area or 1)
            points = (
                _named(found.keypoints.of(subject.at, visible.runs, whole.runs)) if layer.keypoints else {}
            )
            objects.append(LabelledObject(layer.name, layer.label, visible, whole, share, points))
            names += points
    depths = partial(depths_of, *found.size, flats) if found.depth_map is None else found.depth_map.copy
    return Labels(*found.size, objects, list(dict.fromkeys(names)), depths if with_depth else None)


def _named(landed: Landed) -> dict[str, Keypoint]:
    """In a mirror, a left hand looks like a right one."""
    return {
        mirrored(name) if landed.is_mirrored else name: (x, y, HIDDEN if is_hidden else VISIBLE)
        for name, (x, y, is_hidden) in landed.points.items()
    }
