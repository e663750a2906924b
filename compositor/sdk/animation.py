"""`animate` and `frames`, for sessions and boards alike."""

import os
from collections.abc import Iterator
from pathlib import Path

from compositor.backend import Backend, Checked
from compositor.encode.formats import ANIMATIONS, format_of
from compositor.errors import InvalidInput
from compositor.frame import Frame
from compositor.messages.options import FrameOptions
from compositor.messages.queries import Encoding, View
from compositor.messages.records import Progress
from compositor.scene.document import Scene
from compositor.scene.explain import validated
from compositor.scene.patch import Overrides, as_data
from compositor.settings import Settings
from compositor.templates.template import instance_of
from compositor.util.disk import write_whole


def write_animation(
    backend: Backend,
    scene: Scene,
    view: View,
    path: str | os.PathLike[str],
    quality: int | None,
    progress: Progress | None,
) -> None:
    if (format := format_of(path)) not in ANIMATIONS:
        raise InvalidInput(f"an animation needs one of {', '.join(ANIMATIONS)}, not {format}", field="format")
    encoding = validated(Encoding, {"format": format, "quality": quality})
    lasting = Checked(scene.model_copy(update={"duration": scene.duration or "auto"}))
    write_whole(Path(path).resolve(), backend.output(lasting, view, encoding, progress))


def draw_frames(backend: Backend, scene: Scene, view: View) -> Iterator[Frame]:
    # A copy, since the caller may change its scene between two frames.
    return backend.frames(Checked(Scene.model_validate(as_data(scene))), view)


def instance_in(
    scene: Scene, settings: Settings, options: FrameOptions, overrides: Overrides | None = None
) -> tuple[Scene, View]:
    if "time" in options:
        raise TypeError("`time` chooses a still: use render")
    view = validated(View, options)
    return instance_of(scene, settings, view, overrides), view.settled()
