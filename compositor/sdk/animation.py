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
from compositor.scene.patch import as_data
from compositor.util.disk import write_whole


def write_animation(
    backend: Backend,
    scene: Scene,
    path: str | os.PathLike[str],
    quality: int | None,
    progress: Progress | None,
    options: FrameOptions,
) -> None:
    if (format := format_of(path)) not in ANIMATIONS:
        raise InvalidInput(f"an animation needs one of {', '.join(ANIMATIONS)}, not {format}", field="format")
    encoding = validated(Encoding, {"format": format, "quality": quality})
    lasting = Checked(scene.model_copy(update={"duration": scene.duration or "auto"}))
    write_whole(Path(path).resolve(), backend.output(lasting, _view(options), encoding, progress))


def draw_frames(backend: Backend, scene: Scene, options: FrameOptions) -> Iterator[Frame]:
    # A copy, since the caller may change its scene between two frames.
    return backend.frames(Checked(Scene.model_validate(as_data(scene))), _view(options))


def _view(options: FrameOptions) -> View:
    if "time" in options:
        raise TypeError("`time` chooses a still: use render")
    return validated(View, options)
