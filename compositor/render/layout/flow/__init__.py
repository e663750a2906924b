"""Rows, columns, pins and percentages, worked out into a scene of plain pixels.

It is CSS flexbox with border boxes and no margins. As in a browser, widths pass down the tree and heights come
back up, and each box remembers what it has been asked, so the time grows with the number of layers.
"""

from compositor.render.layout.flow.files import Files
from compositor.render.layout.flow.lowering import lowered_scene, needs_lowering, stands_for_group
from compositor.render.layout.flow.memory import Memory
from compositor.scene.document import Scene

__all__ = ["Memory", "arrange", "stands_for_group"]


def arrange(scene: Scene, files: Files, memory: Memory | None = None) -> Scene:
    """The same picture in the fields that the engine knows. What needs no change stays the same object."""
    memory = memory or Memory()
    if scene.layout is None and scene.padding is None and not needs_lowering(memory.unchecked(scene.layers)):
        memory.plain = scene.layers
        return scene
    return lowered_scene(scene, files, memory)
