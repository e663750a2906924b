"""Faults that show only once pixels are read or drawn, such as a depth map in colour. A small picture finds them."""

from collections.abc import Iterable

from compositor.assets.source import Resolver
from compositor.messages.queries import View
from compositor.render import Engine
from compositor.scene.depth import DepthMap
from compositor.scene.document import Layer, Scene
from compositor.scene.paint import Pattern

_SIDE = 64


def try_drawing(engine: Engine, scene: Scene, changed: Iterable[Layer], files: Resolver) -> None:
    """Raises what a render would. It draws only if a changed layer could have such a fault."""
    doubtful = [layer for layer in changed if _is_doubtful(layer, engine, files)]
    if not doubtful:
        return
    sides = scene.width or _SIDE, scene.height or _SIDE
    view = View(scale=min(1, max(_SIDE / max(sides), 1 / min(sides))))
    engine.render(scene, files, view)
    # Colours need a depth map only where depths cross.
    if any(isinstance(layer.depth, DepthMap) for layer in doubtful):
        engine.render(scene, files, view.model_copy(update={"output": "depth"}))


def _is_doubtful(layer: Layer, engine: Engine, files: Resolver) -> bool:
    paints = layer.fill, *(getattr(style, "color", None) for style in layer.styles or ())
    return bool(
        layer.key
        or layer.mask
        or layer.displace
        or isinstance(layer.depth, DepthMap)
        or (layer.stroke and layer.stroke.dash)
        or any(isinstance(paint, Pattern) for paint in paints)
        or any(step.lookup for step in layer.adjust or ())
        or (layer.image is not None and engine.library.describe(files(layer.image)).is_deep)
    )
