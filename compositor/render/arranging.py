"""From a scene as it is written to one that has only pixels, at one moment."""

from compositor.render.cost import check_limits
from compositor.render.layout.boxes import Boxes
from compositor.render.layout.files import SceneFiles
from compositor.render.layout.flow import arrange, is_arranged
from compositor.render.layout.trimming import plan_cutouts
from compositor.render.motion import at_time, has_keyframes
from compositor.scene.canvas import sizing_layer
from compositor.scene.document import Layer, Scene
from compositor.scene.tree import with_children


def arranged(
    scene: Scene, files: SceneFiles, time: float, hidden_too: bool = False, new: list[Layer] | None = None
) -> Scene:
    """What needs no change stays the same object. All but the `new` layers are known to need none at time 0."""
    if not time and is_arranged(scene, scene.layers if new is None else new):
        return scene
    check_limits(files.settings, plan_cutouts(scene, files, hidden_too), 0)
    if time and not (scene.width and scene.height) and has_keyframes(scene):
        # All frames have the canvas of the first.
        first = sized(arrange(at_time(scene, 0, files), files), files)
        scene = scene.model_copy(update={"width": first.width, "height": first.height})
    return arrange(at_time(scene, time, files), files)


def sized(scene: Scene, files: SceneFiles) -> Scene:
    """An arranged scene with a canvas that no longer depends on its layers."""
    if scene.width and scene.height:
        return scene
    width, height = Boxes(with_children(scene, [], [sizing_layer(scene)]), files).size
    return scene.model_copy(update={"width": width, "height": height})
