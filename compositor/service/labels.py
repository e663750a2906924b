"""From the engine's id map and silhouettes to each object's masks."""

from compositor.assets.source import Resolver
from compositor.frame import Frame
from compositor.labels import Footprint, LabelledObject, Labels
from compositor.messages.queries import LabelQuery
from compositor.render import Engine
from compositor.render.picking.silhouettes import Silhouettes
from compositor.scene.canvas import resized
from compositor.scene.document import Scene


def label(engine: Engine, scene: Scene, files: Resolver, query: LabelQuery) -> Labels:
    found, _ = engine.silhouettes(resized(scene, query.size), files, query.view, query.threshold)
    return _labels(found, query.min_area)


def render_labelled(engine: Engine, scene: Scene, files: Resolver, query: LabelQuery) -> tuple[Frame, Labels]:
    found, picture = engine.silhouettes(resized(scene, query.size), files, query.view, query.threshold)
    return picture(), _labels(found, query.min_area)


def _labels(found: Silhouettes, min_area: int) -> Labels:
    objects = []
    for each in found.whole:
        whole = Footprint.around(each.mask, each.left, each.top)
        left, top, right, bottom = whole.box
        ids, numbers = found.ids[top:bottom, left:right], each.numbers
        shows = ids == numbers.start if len(numbers) == 1 else (ids >= numbers.start) & (ids < numbers.stop)
        visible = Footprint.around(shows, left, top)
        if visible.area >= min_area:
            objects.append(LabelledObject(each.layer, each.label, visible, whole))
    height, width = found.ids.shape
    return Labels(width, height, objects, found.depth)
