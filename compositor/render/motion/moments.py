"""A scene at one moment: keyframes become values, and animated files their frames."""

from operator import is_not

from compositor.errors import InvalidInput
from compositor.render.layout.cutouts import cut_out
from compositor.render.layout.files import SceneFiles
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


def has_keyframes(scene: Scene) -> bool:
    return bool(scene.animate) or any(layer.animate for layer in walk(scene.layers))


def at_time(scene: Scene, time: float, files: SceneFiles) -> Scene:
    """A layer that does not move stays the same object."""
    keyed, fps = bool(scene.animate), scene.fps

    def visit(layer: Layer, carried: bool) -> Layer:
        nonlocal keyed
        values = values_at(layer.animate, Layer, time) if layer.animate else {}
        # On whole pixels it would jerk.
        moves = carried or any(path.partition(".")[0] in _GEOMETRY for path in values)
        children = [visit(child, moves) for child in layer.layers or ()]
        playing = list(animated_in(layer, files, fps)) if time or layer.start else []
        if not (values or moves or playing or any(map(is_not, children, layer.layers or ()))):
            return layer
        keyed |= bool(values)
        now = still(layer, values) if values else layer
        changes: dict[str, object] = {"layers": children} if children else {}
        if moves and "snap" not in layer.model_fields_set:
            changes["snap"] = False
        now = now.model_copy(update=changes)
        if playing:
            now = cut_out(now, files)  # First, so that all frames are trimmed alike.
            frames = {
                path: files.library.frame(source, timing.index_at(layer.start + time))
                for path, source, timing in animated_in(now, files, fps)
            }
            now = showing(now, frames)
        return now

    try:
        layers = [visit(layer, False) for layer in scene.layers]
        if scene.animate:
            scene = still(scene, values_at(scene.animate, Scene, time))
        if any(map(is_not, layers, scene.layers)):
            scene = scene.model_copy(update={"layers": layers})
        if keyed:
            check_layers(scene)
    except InvalidInput as error:
        error.cause += f" (at {time:g} s)" * bool(time)
        raise
    return scene
