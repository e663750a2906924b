"""Tiny scenes that between them use the commonest pipelines, which take a tenth of a second each to compile."""

from collections.abc import Iterator

import numpy as np

from compositor.assets.memory import to_file
from compositor.scene.document import Layer, Scene


def rehearsals() -> Iterator[Scene]:
    pixels = np.full((48, 48, 4), 255, np.uint8)
    photo = to_file(pixels)
    pixels[:8, :8, 3] = 128
    cut_out = to_file(pixels)
    upright, turned = Layer(id="upright", image=cut_out, x=8), Layer(id="turned", image=cut_out, rotation=10)
    for layers in ([upright, turned], [upright], [turned]):
        yield Scene(width=64, height=64, layers=[Layer(id="floor", image=photo, width=64), *layers])
    yield Scene(width=64, height=64, layers=[upright, turned])
