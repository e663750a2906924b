"""Where a canvas with no size gets one."""

from compositor.errors import InvalidInput
from compositor.scene.document import Layer, Scene, first_image


def sizing_layer(scene: Scene) -> Layer:
    """The one whose box gives the canvas a side that it lacks."""
    if (first := first_image(scene)) is None:
        cause = "a scene with no image layer needs a width and a height"
        raise InvalidInput(cause, field="height" if scene.width else "width")
    return first
