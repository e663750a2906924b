"""The moments at which an animation's frames are drawn."""

import math
from collections.abc import Iterator
from itertools import count, dropwhile, pairwise, takewhile
from typing import NamedTuple

import numpy as np

from compositor.assets.animation import Timing
from compositor.render.layout.files import SceneFiles
from compositor.render.motion.sources import FPS, animated_in
from compositor.scene.document import Layer, Scene
from compositor.scene.keyframes import last_time

_MOST_FPS = 120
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
    layers = list(shown(scene.layers))
    # A file that is its own mask, or two that were cut from one film, still count as one.
    playing = {
        (timing, layer.start) for layer in layers for *_, timing in animated_in(layer, files, scene.fps)
    }
    keyed = max([last_time(scene.animate), *(last_time(layer.animate) for layer in layers)])
    lone, start = next(iter(playing)) if len(playing) == 1 and not keyed else (None, 0)
    fps = scene.fps or max((_rate_of(timing) for timing, _ in playing if timing.kind == "video"), default=FPS)
    if isinstance(scene.duration, float | int):
        duration, plays = scene.duration, 0
    else:
        duration = max([keyed, *(_length(*each) for each in playing)]) or 1 / fps
        plays = lone.plays if lone and lone.kind == "animation" else 0
    if lone and not scene.fps:
        changes = dropwhile(lambda time: time < _HAIR, (time - start for time in _changes(lone, start)))
        times = [0.0, *takewhile(lambda time: time < duration - _HAIR, changes)]
    else:
        times = [number / fps for number in range(max(1, math.ceil(duration * fps - _HAIR)))]
    return Timeline(times, [end - start for start, end in pairwise([*times, duration])], plays)


def shown(layers: list[Layer]) -> Iterator[Layer]:
    for layer in layers:
        if layer.visible:
            yield layer
            yield from shown(layer.layers or [])


def _length(timing: Timing, start: float) -> float:
    """One loop, or what is left of a file that ends sooner."""
    return max(min(timing.duration, (timing.plays or math.inf) * timing.duration - start), 0)


def _rate_of(video: Timing) -> float:
    """That of most of its frames, whose times a file may have rounded to milliseconds."""
    lengths = np.diff(video.ends, prepend=0)
    usual = lengths[np.isclose(lengths, np.quantile(lengths, 0.5, method="lower"), rtol=0.1)]
    return min(1 / float(usual.mean()), _MOST_FPS)


def _changes(timing: Timing, start: float) -> Iterator[float]:
    """When each later frame appears, from the play that `start` is in. After the last play, none does."""
    first = int(start // timing.duration)
    for play in range(first, timing.plays) if timing.plays else count(first):
        ends = timing.ends[:-1] if play + 1 == timing.plays else timing.ends
        yield from (play * timing.duration + end for end in ends)
