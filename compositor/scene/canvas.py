"""A scene on another canvas."""

from compositor.scene.document import Scene
from compositor.scene.explain import validated


def resized(scene: Scene, size: tuple[int, int] | None) -> Scene:
    """Its percentages, pins and flows follow the new size when it is drawn. Pixels stay pixels."""
    if size is None:
        return scene
    canvas = validated(Scene, {"width": size[0], "height": size[1]})
    return scene.model_copy(update={"width": canvas.width, "height": canvas.height})
