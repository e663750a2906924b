"""The sound of a scene's videos, mixed."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from compositor.encode.timeline import SAMPLE_RATE, Sound
from compositor.errors import blaming
from compositor.render.layout.files import SceneFiles
from compositor.render.motion.sources import animated_in
from compositor.render.motion.timeline import shown
from compositor.scene.document import Layer, Scene
from compositor.scene.keyframes import values_at

_BLOCK = SAMPLE_RATE // 50


def sound_of(scene: Scene, files: SceneFiles) -> Sound | None:
    """It goes on for ever, in stereo. A clip that several layers show in step is heard once."""
    clips = defaultdict[tuple[object, float], list[Layer]](list)
    for layer in shown(scene.layers):
        for path, source, timing in animated_in(layer, files, scene.fps):
            if (
                path == "image"
                and timing.kind == "video"
                and (layer.volume or "volume" in (layer.animate or ()))
            ):
                clips[source.id, layer.start].append(layer)
    tracks = []
    for (name, start), layers in clips.items():
        with blaming(layers[0].id, "image"):
            if sound := files.library.sound(files.sources[name], start):
                tracks.append(_track(sound, layers))
    return (np.clip(sum(blocks), -1, 1) for blocks in zip(*tracks, strict=True)) if tracks else None


def _track(sound: Sound, layers: list[Layer]) -> Sound:
    before = _volume(layers, 0)
    with blaming(layers[0].id, "image"):
        for number, block in enumerate(_in_blocks(sound), 1):
            after = _volume(layers, number * _BLOCK / SAMPLE_RATE)
            yield block * np.linspace(before, after, _BLOCK, dtype=np.float32)
            before = after


def _volume(layers: list[Layer], time: float) -> float:
    def own(layer: Layer) -> float:
        track = (layer.animate or {}).get("volume")
        return float(values_at({"volume": track}, Layer, time)["volume"]) if track else layer.volume

    return max(map(own, layers))


def _in_blocks(sound: Sound) -> Iterator[NDArray[np.float32]]:
    """Silence follows it."""
    held, silence = np.zeros((2, 0), np.float32), np.zeros((1, _BLOCK), np.float32)
    while True:
        while held.shape[1] < _BLOCK:
            part = next(sound, silence)
            held = np.hstack([held, np.broadcast_to(part, (2, part.shape[1]))])
        yield held[:, :_BLOCK]
        held = held[:, _BLOCK:]
