"""Draws a T-shirt with its folds, a mug, and designs for them, into art/."""

from pathlib import Path

import numpy as np
from PIL import Image

from compositor import Compositor, Layer, Scene

SIDE = 1000
HALF = [
    (500, 190),
    (455, 182),
    (420, 160),
    (400, 120),
    (240, 175),
    (70, 370),
    (190, 470),
    (262, 395),
    (250, 900),
]


def cloth() -> np.ndarray:
    """The height of the fabric, from -1 to 1."""
    y, x = np.mgrid[:SIDE, :SIDE] / SIDE
    folds = np.sin(26 * x + 9 * y + 2 * np.sin(7 * y)) * y + 0.6 * np.sin(17 * x - 21 * y + np.sin(9 * x))
    return folds / abs(folds).max()


def shirt(shading: Image.Image) -> Scene:
    outline = HALF + [(SIDE - x, y) for x, y in reversed(HALF[1:])]
    body = Layer(id="body", fill="white", shape=outline)
    return Scene(width=SIDE, height=SIDE, layers=[body, Layer(image=shading, clip="body")])


def mug() -> Scene:
    """A cylinder of radius 221, seen from 12° above."""
    glaze = {"stops": ["#c9c9cf", (0.35, "white"), "#b8b8c0"], "angle": 90}
    rim = {"shape": "ellipse", "x": 229, "width": 442, "height": 92}
    handle = Layer(fill="transparent", shape="ellipse", x=590, y=390, width=190, height=230)
    handle.outline = {"width": 42, "color": "#c4c4cb"}
    body = [Layer(fill=glaze, y=704, **rim), Layer(fill=glaze, x=229, y=260, width=442, height=490)]
    top = Layer(
        fill={"stops": ["#8e8e98", "#e4e4ea"]},
        y=214,
        outline={"width": 6, "color": "#f4f4f6", "position": "inside"},
        **rim,
    )
    return Scene(width=SIDE, height=SIDE, layers=[handle, *body, top])


def night() -> Scene:
    words = Layer(text="NIGHT\nWALK", size=220, weight=900, line_height=1, color="white", align="center")
    moon = Layer(fill="#ffe9a8", shape="ellipse", width=300, height=300)
    return Scene(layout={"direction": "column", "align": "center", "gap": 30}, layers=[moon, words])


def designs() -> dict[str, list[Layer]]:
    centre = {"x": 400, "y": 400, "anchor": "center"}
    sky = {"stops": ["#ffcf3f", "#ff5d5d", "#7b2ff7"]}
    rings = [
        Layer(fill=color, shape="ellipse", width=760 - 150 * n, height=760 - 150 * n, **centre)
        for n, color in enumerate(["#073b4c", "#118ab2", "#06d6a0", "#ffd166", "#ef476f"])
    ]
    slits = [
        Layer(fill="black", y=y, width=800, height=y / 24, blend="destination-out") for y in (450, 540, 630)
    ]
    words = Layer(text="GO\nOUT\nSIDE", size=250, weight=900, line_height=1, color="#1d3557", align="center")
    return {
        "rings": rings,
        "sunset": [Layer(fill=sky, shape="ellipse", width=760, height=760, **centre), *slits],
        "words": [Layer(layers=[words], **centre)],
    }


if __name__ == "__main__":
    art = Path(__file__).with_name("art")
    (art / "designs").mkdir(parents=True, exist_ok=True)
    slope = np.gradient(cloth(), axis=1)
    shading = Image.fromarray(np.uint8(222 + 33 * np.tanh(1.8 * slope / abs(slope).max())))
    with Compositor() as compositor:
        compositor.render(shirt(shading)).save(art / "shirt.png")
        compositor.render(mug()).save(art / "mug.png")
        compositor.render(night()).save(art / "night.png")
        for name, layers in designs().items():
            compositor.render(Scene(width=800, height=800, layers=layers)).save(
                art / "designs" / f"{name}.png"
            )
