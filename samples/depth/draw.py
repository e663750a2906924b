"""Traces the two passes of scene.json into art/, and draws the pictures of docs/depth.md."""

import json
from contextlib import chdir
from pathlib import Path

import numpy as np
from PIL import Image
from tracer import BALLS, FLOOR, save, trace

from compositor import Compositor

HERE = Path(__file__).resolve().parent
IMAGES = HERE.parents[1] / "docs" / "images"

if __name__ == "__main__":
    with chdir(HERE), Compositor() as compositor:
        scene = json.loads(Path("scene.json").read_text())
        Path("art").mkdir(exist_ok=True)
        for name, things in {"room": [FLOOR, *BALLS[2:]], "balls": BALLS[:2]}.items():
            save(Path(f"art/{name}.exr"), *trace(things, (scene["width"], scene["height"])))
        compositor.animate(scene | {"fps": 12}, IMAGES / "parallax.webp", scale=0.3)

        plain = scene | {"fog": None, "lens": None, "animate": None}
        steps = [
            *(plain | {"layers": [layer]} for layer in scene["layers"][:2]),
            plain,
            plain | {"fog": scene["fog"]},
            plain | {"lens": {"focus": 0.2, "blur": 40}},
            plain | {"camera": {"x": -160, "zoom": 1.15}},
        ]
        pictures = (compositor.render(step, scale=0.16).array for step in steps)
        panels = [np.pad(picture, [[3], [3], [0]], constant_values=255) for picture in pictures]
        Image.fromarray(np.vstack([np.hstack(panels[:3]), np.hstack(panels[3:])])).save(
            IMAGES / "depth-steps.webp", quality=90
        )
