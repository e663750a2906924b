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
from compositor.sdk.many import pinned
from compositor.settings import Settings
from compositor.templates.template import instance_of
from compositor.util.disk import write_whole
from compositor.util.numbered import Numbered, numbered
from compositor.util.overlap import overlapped

_STILLS_AT_ONCE = 3  # As many frames as a player keeps, so that a video is still decoded in order.


def write_animation(
    backend: Backend,
    scene: Scene,
    view: View,
    path: str | os.PathLike[str],
    quality: int | None,
    progress: Progress | None,
) -> None:
    encoding = validated(Encoding, {"format": (format := format_of(path)), "quality": quality})
    if pattern := numbered(path):
        return write_stills(backend, scene, view, pattern, encoding, progress)
    if format not in ANIMATIONS:
        cause = f"an animation needs one of {', '.join(ANIMATIONS)}, or a name such as frame.####.{format}"
        raise InvalidInput(cause, field="format")
    lasting = Checked(scene.model_copy(update={"duration": scene.duration or "auto"}))
    write_whole(Path(path).resolve(), backend.output(lasting, view, encoding, progress))
    return None


def write_stills(
    backend: Backend,
    scene: Scene,
    view: View,
    pattern: Numbered,
    encoding: Encoding,
    progress: Progress | None,
) -> None:
    """A file for each frame, numbered from 1."""
    checked = pinned(backend, scene)

    def write(frame: tuple[int, float]) -> None:
        parts = backend.output(checked, view.model_copy(update={"time": frame[1]}), encoding)
        write_whole(pattern.path_of(frame[0]).resolve(), parts)

    times = backend.timeline(checked, view).times
    for done, _ in enumerate(overlapped(write, enumerate(times, 1), _STILLS_AT_ONCE), 1):
        if progress:
            progress(done, len(times))


def draw_frames(backend: Backend, scene: Scene, view: View) -> Iterator[Frame]:
    # A copy, since the caller may change its scene between two frames.
    return backend.frames(Checked(Scene.model_validate(as_data(scene))), view)


def instance_in(
    scene: Scene, settings: Settings, options: FrameOptions, overrides: Overrides | None = None
) -> tuple[Scene, View]:
    if "time" in options:
        raise TypeError("`time` chooses a still: use render")
    return instance_at(scene, settings, options, overrides)


def instance_at(
    scene: Scene, settings: Settings, options: FrameOptions, overrides: Overrides | None = None
) -> tuple[Scene, View]:
    view = validated(View, options)
    return instance_of(scene, settings, view, overrides), view.settled()
