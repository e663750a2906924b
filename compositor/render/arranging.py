"""From a scene as it is written to a still: at one moment, on a canvas of a known size, and with ordinary images."""

from collections.abc import Collection
from operator import attrgetter, is_
from typing import NamedTuple

import numpy as np

from compositor.render.cost import check_limits
from compositor.render.layout.boxes import Boxes
from compositor.render.layout.cutouts import cut_out
from compositor.render.layout.files import SceneFiles
from compositor.render.layout.flow.root import Root
from compositor.render.layout.flow.used import Used, children_of
from compositor.render.layout.trimming import plan_cutouts
from compositor.render.motion.moments import at_time, has_keyframes
from compositor.scene.boxes import BOX_FIELDS
from compositor.scene.canvas import sizing_layer
from compositor.scene.document import DEFAULTS, Layer, Scene
from compositor.scene.raster import OF_THE_PICTURE, shows_raster, with_named_fonts
from compositor.scene.shares import Sides, has_shares, without_shares
from compositor.scene.tree import every_layer, given_fields, with_children

_RESOLVED = frozenset(
    {"animate", "key", "cutout", "trim", "raster", "font_name", "color_space", "render_pass", "start"}
)
_WITHOUT_FLOW = {name: DEFAULTS[name] for name in BOX_FIELDS - {"background"}}
_ONLY_ITS_BOX = {
    name: DEFAULTS[name]
    for name in ("x", "y", "radius", "blur", "motion_blur", "outline", "shadow", "reflection", "animate")
}
_WITHOUT_TEXT = {name: DEFAULTS[name] for name in (*OF_THE_PICTURE, "raster")}


class Still(NamedTuple):
    scene: Scene
    root: Root | None = None
    """If the scene has a layout, so that no layer's place follows from that layer alone."""

    def used(self, at: int) -> Used | None:
        return self.root.used[at] if self.root else None

    def boxes(self, files: SceneFiles, places: Collection[int] | None = None) -> Boxes:
        """Of all its layers, or of some."""
        if places is None:
            return Boxes(self.scene, files, self.root.used if self.root else None)
        return boxes_of([(self, at) for at in places], self, files)


def boxes_of(layers: Collection[tuple[Still, int]], like: Still, files: SceneFiles) -> Boxes:
    """Of some layers of stills that differ in nothing else."""
    scene = with_children(like.scene, [], [still.scene.layers[at] for still, at in layers])
    return Boxes(scene, files, [still.used(at) for still, at in layers] if like.root else None)


def still_of(
    scene: Scene,
    files: SceneFiles,
    time: float,
    hidden_too: bool = False,
    new: list[Layer] | None = None,
    before: Root | None = None,
) -> Still:
    """What needs no change stays the same object. All but the `new` layers are known to need none at time 0."""
    unknown = every_layer(scene.layers if new is None else new)
    if has_shares(unknown) or has_shares([scene]):
        scene = without_shares(scene, _sides(scene, files))
    if time or scene.animate or _needs_change(unknown):
        for work in plan_cutouts(scene, files, hidden_too):
            check_limits(files.settings, work, 0)
        if time and not (scene.width and scene.height) and has_keyframes(scene):
            scene = _on_canvas(scene, Root(_at(scene, 0, files), files))  # All frames have that of the first.
        scene = _at(scene, time, files)
    if scene.width and scene.height and not scene.layout:
        return Still(scene)
    root = Root(scene, files, before)
    return Still(_on_canvas(scene, root), root if scene.layout else None)


def in_pixels(scene: Scene, files: SceneFiles) -> Scene:
    """A still whose layers have their used values as their own."""

    def written(layer: Layer, used: Used | None) -> Layer:
        if used is None:
            return layer
        fields = _WITHOUT_FLOW | dict(zip(Used._fields[:-1], used, strict=False))
        if isinstance(used.shape, tuple):
            fields["shape"] = list(used.shape)
        if layer.layers is not None:
            fields |= {"layers": list(map(written, *children_of(layer, used))), "background": None}
        changes = {name: value for name, value in fields.items() if value != getattr(layer, name)}
        return layer.model_copy(update=changes)

    scene, root = still_of(scene, files, 0, hidden_too=True)
    layers = list(map(written, scene.layers, (root or Root(scene, files)).used))
    return scene.model_copy(update={"layers": layers, "layout": None, "padding": None})


def _sides(scene: Scene, files: SceneFiles) -> Sides:
    """Of the canvas, as far as they do not depend on shares of it."""
    if (scene.width and scene.height) or scene.layout:
        return scene.width, scene.height
    first = sizing_layer(scene).model_copy(update=_ONLY_ITS_BOX)
    alone = Scene.model_construct(
        layers=[first], width=scene.width, height=scene.height, padding=scene.padding
    )
    if has_shares(alone.layers) or has_shares([alone]):
        return scene.width, scene.height
    canvas = still_of(alone, files, 0).scene
    return canvas.width, canvas.height


def _needs_change(layers: list[Layer]) -> bool:
    given = given_fields(layers)
    return any(any(map(attrgetter(field), layers)) for field in given & _RESOLVED) or any(
        str in map(type, map(attrgetter(field), layers)) for field in given & {"depth", "focus"}
    )


def _on_canvas(scene: Scene, root: Root) -> Scene:
    return scene.model_copy(update={"width": root.size[0], "height": root.size[1]})


def _at(scene: Scene, time: float, files: SceneFiles) -> Scene:
    scene = at_time(scene, time, files)
    return with_children(scene, [], [_resolved(layer, files, layer.visible) for layer in scene.layers])


def _resolved(layer: Layer, files: SceneFiles, shown: bool) -> Layer:
    """Text from another program is its stored picture while that holds, and else its words in the right font."""
    if layer.layers:
        inner = [_resolved(child, files, shown and child.visible) for child in layer.layers]
        return layer if all(map(is_, inner, layer.layers)) else with_children(layer, [], inner)
    if (raster := layer.raster) and shows_raster(layer):
        _, info = files.image(raster.image, layer, "raster.image")
        placed = {
            "anchor": (-raster.x / info.width, -raster.y / info.height),
            "rotation": layer.rotation - raster.rotation,
            "scale": tuple(np.broadcast_to(np.divide(layer.scale, raster.scale), 2).tolist()),
        }
        return layer.model_copy(update=_WITHOUT_TEXT | placed | {"image": raster.image})
    if layer.font_name and shown and layer.characters.strip():
        return with_named_fonts(layer)
    return cut_out(layer, files)
