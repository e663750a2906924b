import base64
import io

import numpy as np
import pytest
from PIL import Image

from tests.editor.driver import launched

_DRAW = """async url => {
    const image = new Image();
    image.src = url;
    await image.decode();
    const canvas = Object.assign(document.createElement("canvas"), {width: image.width, height: image.height});
    canvas.getContext("2d").drawImage(image, 0, 0);
    return canvas.toDataURL();
}"""


@pytest.fixture(scope="package")
def as_chromium():
    """Draws an SVG file as an `<img>`."""
    with launched() as browser:
        page = browser.new_page()

        def draw(data):
            url = page.evaluate(_DRAW, f"data:image/svg+xml;base64,{base64.b64encode(data).decode()}")
            return np.asarray(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).convert("RGBA"))

        yield draw
