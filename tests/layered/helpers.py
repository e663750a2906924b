import io
import zipfile

import numpy as np
from PIL import Image

from tests import reference
from tests.engine.checks import assert_close, premultiplied


def png(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return file.getvalue()


def opened(data):
    return np.asarray(Image.open(io.BytesIO(data)).convert("RGBA"))


def zipped(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def ora(layers, pictures, head='version="0.0.5" w="64" h="48"'):
    stack = f"<image {head}><stack>{layers}</stack></image>"
    files = {name: png(pixels) for name, pixels in pictures.items()}
    return zipped({"mimetype": "image/openraster", "stack.xml": stack, **files})


def drawn(compositor, scene):
    return premultiplied(compositor.render(scene).array)


def assert_shows(compositor, file, scene):
    """The file looks as the float64 model says that this scene does."""
    __tracebackhide__ = True
    expected = reference.render(scene)
    assert_close(drawn(compositor, file), expected.rgba, excused=expected.doubt)
