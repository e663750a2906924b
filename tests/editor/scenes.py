import base64

import numpy as np

from tests.assets.helpers import saved
from tests.assets.test_depth import with_xmp
from tests.service.pictures import BLUE, png, solid

WHITE, CLEAR = (255, 255, 255, 255), (0, 0, 0, 0)


def frame():
    """120 × 120 and blue, with a clear hole from 30 to 90."""
    pixels = solid(BLUE, 120, 120)
    pixels[30:90, 30:90] = 0
    return png(pixels)


def three_layers(http):
    """A red card shows through the hole of a blue frame. A green bar lies apart."""
    image = http.post("/v1/assets", content=frame()).raise_for_status().json()["id"]
    layers = [
        {"id": "card", "fill": "red", "x": 60, "y": 60, "width": 100, "height": 100},
        {"id": "bar", "fill": "lime", "x": 300, "y": 220, "width": 120, "height": 60},
        {"id": "frame", "image": image, "x": 70, "y": 70},
    ]
    return {"width": 480, "height": 360, "background": "white", "layers": layers}


def note(text, **fields):
    return {"width": 300, "height": 200, "layers": [{"id": "note", "text": text, "x": 10, "y": 10, **fields}]}


def box(name, x, y, width, height, fill="red"):
    return {"id": name, "fill": fill, "x": x, "y": y, "width": width, "height": height, "snap": False}


def portrait():
    """An Android JPEG of 300 × 200 with its depth: a red disc, well before a striped wall."""
    rows, columns = np.mgrid[:200, :300]
    disc = np.hypot(rows - 100, columns - 150) < 60
    wall = np.where(columns // 4 % 2, 40, 220)[..., None].repeat(3, axis=2)
    photo = np.where(disc[..., None], [255, 0, 0], wall).astype(np.uint8)
    data = base64.b64encode(saved(np.where(disc, 0, 255).astype(np.uint8), "PNG")).decode()
    note = f'<rdf:Description xmlns:G="http://ns.google.com/photos/1.0/depthmap/" G:Data="{data}"/>'
    return with_xmp(saved(photo, "JPEG", quality=95), note, extended=True)
