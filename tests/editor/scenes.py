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
