"""A scene on another canvas."""

from compositor.errors import InvalidInput
from compositor.scene.document import Layer, Scene, first_image
from compositor.scene.explain import validated


def resized(scene: Scene, size: tuple[int, int] | None) -> Scene:
    """Its percentages, pins and flows follow the new size when it is drawn. Pixels stay pixels."""
    if size is None:
        return scene
    canvas = validated(Scene, {"width": size[0], "height": size[1]})
    return scene.model_copy(update={"width": canvas.width, "height": canvas.height})


def sizing_layer(scene: Scene) -> Layer:
    """The one whose box gives the canvas a side that it lacks."""
    if (first := first_image(scene)) is None:
        cause = "a scene with no image layer needs a width and a height"
        raise InvalidInput(cause, field="height" if scene.width else "width")
    return first
