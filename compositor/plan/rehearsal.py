"""Small scenes that between them use the commonest pipelines, which take a tenth of a second each to compile."""

from collections.abc import Iterator

import numpy as np

from compositor.assets.memory import to_file
from compositor.scene.document import Layer, Scene


def rehearsals() -> Iterator[Scene]:
    """Stacks of every depth on a photo, upright and turned, in a picture large enough for shaders of its own."""
    pixels = np.full((320, 320, 4), 255, np.uint8)
    photo = to_file(pixels)
    pixels[..., 3] = 128
    veil = to_file(pixels)
    for under, over in (0, 0), (0, 2), (2, 2):
        veils = [Layer(id=f"veil-{at}", image=veil, x=48 * at, rotation=over) for at in range(1, 6)]
        scene = Scene(layers=[Layer(id="floor", image=photo, rotation=under), *veils])
        yield scene
    yield scene.model_copy(update={"width": 64, "height": 64})
