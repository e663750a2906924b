"""Rows, columns, pins and percentages, worked out into a scene of plain pixels.

It is CSS flexbox with border boxes and no margins. As in a browser, widths pass down the tree and heights come
back up, and each box remembers what it has been asked, so the time grows with the number of layers.
"""

from compositor.render.layout.flow.files import Files
from compositor.render.layout.flow.lowering import lowered_scene, needs_lowering, stands_for_group
from compositor.scene.document import Layer, Scene

__all__ = ["arrange", "is_arranged", "stands_for_group"]


def is_arranged(scene: Scene, layers: list[Layer]) -> bool:
    """Whether it has only the fields that the engine knows, and so have these of its layers."""
    return not (scene.layout or scene.padding or scene.animate or needs_lowering(layers))


def arrange(scene: Scene, files: Files) -> Scene:
    """The same still picture in pixels alone. What needs no change stays the same object."""
    return scene if is_arranged(scene, scene.layers) else lowered_scene(scene, files)
