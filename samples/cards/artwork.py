"""Draws the landscapes that posts.csv names into art/."""

from pathlib import Path

import numpy as np

from compositor import Compositor, Layer, Scene

PALETTES = {
    "dawn": ("#3b2a6b", "#ff9e7a", "#2a1b45"),
    "noon": ("#2f7fd6", "#cfeaff", "#12402f"),
    "dusk": ("#16214d", "#e8604c", "#120d24"),
}


def landscape(zenith: str, horizon: str, land: str, random: np.random.Generator) -> Scene:
    sun = {"x": random.uniform(1050, 1350), "y": random.uniform(330, 430), "width": 190, "height": 190}
    layers = [
        Layer(fill={"stops": [zenith, (0.7, horizon)]}),
        Layer(fill="#fff6d8", shape="ellipse", shadow={"blur": 50, "color": "#fff0c0"}, **sun),
    ]
    x = np.linspace(0, 1600, 200)
    for ridge in range(4):
        waves = sum(np.sin(x * n / 260 + random.uniform(0, 7)) * 45 / n for n in (1, 2, 5, 11))
        outline = [*zip(x, 580 + 100 * ridge + waves, strict=True), (1600, 1000), (0, 1000)]
        layers.append(Layer(fill=land, shape=outline, opacity=0.35 + 0.2 * ridge))
    return Scene(width=1600, height=1000, layers=layers)


if __name__ == "__main__":
    art = Path(__file__).with_name("art")
    art.mkdir(exist_ok=True)
    with Compositor() as compositor:
        for seed, (name, colors) in enumerate(PALETTES.items()):
            compositor.render(landscape(*colors, np.random.default_rng(seed))).save(art / f"{name}.jpg", 92)
