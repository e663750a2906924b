"""From a scene to the picture that was asked for."""

from collections.abc import Hashable

from compositor.assets.source import Resolver
from compositor.frame import Frame
from compositor.render import Engine
from compositor.scene.canvas import resized
from compositor.scene.document import Scene
from compositor.sdk.queries import View


def draw(engine: Engine, scene: Scene, files: Resolver, view: View | None, series: Hashable = None) -> Frame:
    if view and view.size:
        scene, series = resized(scene, view.size), series and (series, view.size)
    return engine.render(scene, files, view, series)
