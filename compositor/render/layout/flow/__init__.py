"""Rows, columns, pins and percentages, worked out into a scene of plain pixels.

It is CSS flexbox with border boxes and no margins. As in a browser, widths pass down the tree and heights come
back up, and each box remembers what it has been asked, so the time grows with the number of layers.
"""

from compositor.render.layout.flow.files import Files
from compositor.render.layout.flow.lowering import lowered_scene, needs_lowering, stands_for_group
from compositor.render.layout.flow.memory import Memory
from compositor.scene.document import Scene

__all__ = ["Memory", "arrange", "is_plain", "stands_for_group"]


def is_plain(scene: Scene, memory: Memory) -> bool:
    """Whether it has only the fields that the engine knows."""
    if scene.layout or scene.padding or scene.animate or needs_lowering(memory.unchecked(scene.layers)):
        return False
    memory.plain = scene.layers
    return True


def arrange(scene: Scene, files: Files, memory: Memory | None = None) -> Scene:
    """The same still picture as a plain scene. What needs no change stays the same object."""
    memory = memory or Memory()
    return scene if is_plain(scene, memory) else lowered_scene(scene, files, memory)
