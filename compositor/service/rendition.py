"""From a scene to the picture, or the animation, that was asked for."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from compositor.assets.source import Resolver
from compositor.encode.animation import encode_animation
from compositor.encode.formats import VIDEOS, Format, encode
from compositor.encode.options import Extras
from compositor.encode.profiles import is_cmyk
from compositor.encode.timeline import Playback, Shot
from compositor.errors import InvalidInput, LimitExceeded
from compositor.frame import Frame
from compositor.messages.findings import Finding
from compositor.messages.queries import Timeline, View, WideView
from compositor.messages.records import Progress
from compositor.render.engine import Engine, Template
from compositor.scene.document import Scene, walk
from compositor.service.inks import black_share, in_white
from compositor.settings import Settings
from compositor.util.cache import ByteCache
from compositor.util.watch import stage

_WHOLE = View()
_CHECKED_FRAMES, _FRAMES_AT_ONCE = 50, 8


def spread(times: Sequence[float]) -> Sequence[float]:
    """As many as are worth checking, from the last backwards."""
    return times[:: -(len(times) // _CHECKED_FRAMES + 1)]


class Output(NamedTuple):
    content: bytes | Iterator[bytes]
    """A still's file; or an animation's, whose frames are drawn as its parts are taken."""
    dpi: float | None = None
    findings: Sequence[Finding] = ()

    def parts(self) -> Iterator[bytes]:
        return iter([self.content]) if isinstance(self.content, bytes) else self.content


class Rendition:
    """A view of an instance, not drawn yet. Those of one `template` are drawn only where they differ."""

    def __init__(
        self,
        engine: Engine,
        settings: Settings,
        scene: Scene,
        files: Resolver,
        view: View | None,
        template: Template | None = None,
    ) -> None:
        self._engine, self._settings, self._files = engine, settings, files
        self._scene, self._view, self._template = scene, view or _WHOLE, template

    def still(self) -> Frame:
        return self._engine.render(self._scene, self._files, self._view, self._template)

    def timeline(self) -> Timeline:
        """Of the scene as an animation. It draws nothing, and holds the animation to its limit."""
        found = self._engine.timeline(self._scene, self._files, auto=True)
        assert found is not None
        (width, height), limit = self._size(), self._settings.max_animation_pixels
        if len(found.times) * width * height > limit:
            frames = f"{len(found.times):,} frames of {width:,} × {height:,}"
            raise LimitExceeded(
                f"{frames} are more than {limit:,} pixels (max_animation_pixels)", field="duration"
            )
        return Timeline(**found._asdict())

    def frames(self, timeline: Timeline) -> Iterator[Frame]:
        template = ByteCache(self._settings.frame_cache_bytes)
        for start in range(0, len(timeline.times), _FRAMES_AT_ONCE):
            moments = [(self._scene, time) for time in timeline.times[start : start + _FRAMES_AT_ONCE]]
            for draw in self._engine.pictures(moments, self._files, self._view, template):
                yield draw()

    def output(
        self, format: Format, quality: int | None, profile: bytes | None, progress: Progress | None = None
    ) -> Output:
        if not self._view.animates(self._scene, format):
            return self._file(format, quality, profile)
        timeline = self._timeline_for(format, profile)

        def shots() -> Iterator[Shot]:
            for done, (frame, seconds) in enumerate(
                zip(self.frames(timeline), timeline.lengths, strict=True), 1
            ):
                yield frame.array, seconds
                if progress:
                    progress(done, len(timeline.times))

        sound = self._engine.sound(self._scene, self._files) if format in VIDEOS else None
        playback = Playback.of(timeline.lengths, timeline.plays, sound)
        return Output(encode_animation(shots(), format, quality, playback))

    def check(self, format: Format, profile: bytes | None) -> None:
        """Raise what `output` would, as far as that shows without drawing."""
        if self._view.animates(self._scene, format):
            times = self._timeline_for(format, profile).times
            views = [self._at(time) for time in spread(times)]
        else:
            self._view.check_for(format, None, self._size())
            views = [self._view]
        for view in views:
            self._engine.check(self._scene, self._files, view, self._template)

    def _file(self, format: Format, quality: int | None, profile: bytes | None) -> Output:
        self._view.check_for(format, profile)
        if format != "exr" and profile is None:
            frame = self.still()
            with stage("encode"):
                return Output(frame.encode(format, quality), frame.dpi, frame.findings)
        engine, scene, files, black, distances = self._engine, self._scene, self._files, None, None
        view = WideView.of(self._view) if profile else self._view.model_copy(update={"bits": 32})
        frame = engine.render(scene, files, view, self._template)
        if is_cmyk(profile) and (white := in_white(scene)) is not scene:
            black = black_share(frame.array, engine.render(white, files, view).array)
        if format == "exr" and any(layer.depth_varies for layer in walk(scene.layers)):
            distances = engine.distances(scene, files, view)
        with stage("encode"):
            extras = Extras(self._view.bits, black, distances)
            return Output(
                encode(frame.array, format, quality, frame.dpi, profile, None, extras),
                frame.dpi,
                frame.findings,
            )

    def _timeline_for(self, format: Format, profile: bytes | None) -> Timeline:
        if profile is not None:
            raise InvalidInput("an animation is always in sRGB: give a `time` for a still", field="profile")
        self._view.check_for(format, None, self._size())
        return self.timeline()

    def _size(self) -> tuple[int, int]:
        width, height = self._scene.width, self._scene.height
        if width is None or height is None:
            layout = self._engine.layout(self._scene, self._files)
            width, height = layout.width, layout.height
        return self._view.output_size(width, height)

    def _at(self, time: float) -> View:
        return self._view.model_copy(update={"time": time})
