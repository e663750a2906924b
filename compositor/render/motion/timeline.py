"""The moments at which an animation's frames are drawn."""

import math
from collections.abc import Iterator
from itertools import count, pairwise, takewhile
from typing import NamedTuple

from compositor.assets.animation import Timing
from compositor.render.layout.files import SceneFiles
from compositor.render.motion.sources import animated_in
from compositor.scene.document import Layer, Scene
from compositor.scene.keyframes import last_time

_FPS = 30
_HAIR = 1e-6  # Of a second or a frame: so that a sum of floats adds no frame at the very end.


class Timeline(NamedTuple):
    times: list[float]
    lengths: list[float]
    """The seconds for which each frame shows."""
    plays: int
    """0 is for ever."""


def timeline_of(scene: Scene, files: SceneFiles, auto: bool) -> Timeline | None:
    """None for a still. `auto` stands in for a `duration` that the scene lacks."""
    if scene.duration is None and not auto:
        return None
    layers = list(_shown(scene.layers))
    timings = {source.id: timing for layer in layers for _, source, timing in animated_in(layer, files)}
    keyed = max([last_time(scene.animate), *(last_time(layer.animate) for layer in layers)])
    # A file that is its own mask, or two that were cut from one film, still count as one.
    lone = next(iter(timings.values())) if len(set(timings.values())) == 1 and not keyed else None
    fps = scene.fps or _FPS
    if isinstance(scene.duration, float | int):
        duration, plays = scene.duration, 0
    else:
        duration = max([keyed, *(timing.duration for timing in timings.values())]) or 1 / fps
        plays = lone.plays if lone else 0
    if lone and not scene.fps:
        times = [0.0, *takewhile(lambda time: time < duration - _HAIR, _changes(lone))]
    else:
        times = [number / fps for number in range(max(1, math.ceil(duration * fps - _HAIR)))]
    return Timeline(times, [end - start for start, end in pairwise([*times, duration])], plays)


def _shown(layers: list[Layer]) -> Iterator[Layer]:
    for layer in layers:
        if layer.visible:
            yield layer
            yield from _shown(layer.layers or [])


def _changes(timing: Timing) -> Iterator[float]:
    """When each frame after the first appears. After the last play, none does."""
    for play in range(timing.plays) if timing.plays else count():
        ends = timing.ends[:-1] if play + 1 == timing.plays else timing.ends
        yield from (play * timing.duration + end for end in ends)
