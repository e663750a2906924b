import io

import numpy as np
from PIL import Image

from compositor.assets.library import Library
from compositor.assets.source import Source
from compositor.settings import Settings


def saved(image, format, **options):
    file = io.BytesIO()
    image = Image.fromarray(image) if isinstance(image, np.ndarray) else image
    if format == "HEIF":
        import pillow_heif

        pillow_heif.from_pillow(image).save(file, **options)
    else:
        image.save(file, format, **options)
    return file.getvalue()


def picture(data, size=None, **settings):
    library, source = Library(Settings(**settings)), Source.of(data)
    return library.picture(source, size or library.describe(source)[:2])


def samples(data):
    return Library(Settings()).samples(Source.of(data))


def difference(actual, expected):
    return np.abs(np.asarray(actual, float) - expected).max()


def noise(*shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)
