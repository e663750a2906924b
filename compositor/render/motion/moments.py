"""A scene at one moment: keyframes become values, and animated files their frames."""

from collections.abc import Hashable
from operator import is_not

from compositor.errors import InvalidInput
from compositor.render.layout.flow.cutouts import cut_out
from compositor.render.layout.flow.files import Files
from compositor.render.motion.sources import animated_in, showing
from compositor.scene.boxes import BOX_FIELDS, POSITIONS, SIZES
from compositor.scene.checks import check_layers
from compositor.scene.document import Layer, Scene, walk
from compositor.scene.keyframes import values_at
from compositor.scene.stills import still

_GEOMETRY = BOX_FIELDS - {"background"} | {
    *POSITIONS,
    *SIZES,
    "anchor",
    "scale",
    "rotation",
    "corners",
    "focus",
}


class Stills:
    """What the last frame of a series leaves for the next. Threads may share it: `made` is replaced whole."""

    def __init__(self) -> None:
        self.made: dict[tuple[int, Hashable], tuple[Layer, Layer]] = {}
        """By a layer's identity and all else that it depended on: that layer, and what it became."""


def has_keyframes(scene: Scene) -> bool:
    return bool(scene.animate) or any(layer.animate for layer in walk(scene.layers))


def at_time(scene: Scene, time: float, files: Files, stills: Stills | None = None) -> Scene:
    """A layer that does not move stays the same object, and one that is as in the last frame is the same as then."""
    stills = stills or Stills()
    before, made, keyed = stills.made, dict[tuple[int, Hashable], tuple[Layer, Layer]](), bool(scene.animate)

    def visit(layer: Layer, carried: bool) -> Layer:
        nonlocal keyed
        values = values_at(layer.animate, Layer, time) if layer.animate else {}
        # On whole pixels it would jerk.
        moves = carried or any(path.partition(".")[0] in _GEOMETRY for path in values)
        children = [visit(child, moves) for child in layer.layers or ()]
        playing = list(animated_in(layer, files)) if time else []
        if not (values or moves or playing or any(map(is_not, children, layer.layers or ()))):
            return layer
        indices = (timing.index_at(time) for _, _, timing in playing)
        key = id(layer), (moves, layer.id in files.untrimmed, *values.values(), *indices, *map(id, children))
        if key in before:
            made[key] = before[key]
            return made[key][1]
        keyed |= bool(values)
        now = still(layer, values) if values else layer
        changes: dict[str, object] = {"layers": children} if children else {}
        if moves and "snap" not in layer.model_fields_set:
            changes["snap"] = False
        now = now.model_copy(update=changes)
        if playing:
            now = cut_out(now, files)  # First, so that all frames are trimmed alike.
            now = showing(
                now, {path: files.library.frame(source, time) for path, source, _ in animated_in(now, files)}
            )
        made[key] = layer, now
        return now

    try:
        layers = [visit(layer, False) for layer in scene.layers]
        if scene.animate:
            scene = still(scene, values_at(scene.animate, Scene, time))
        if made:
            scene = scene.model_copy(update={"layers": layers})
        if keyed:
            check_layers(scene)
    except InvalidInput as error:
        error.cause += f" (at {time:g} s)" * bool(time)
        raise
    stills.made = made
    return scene
