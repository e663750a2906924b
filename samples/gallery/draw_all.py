"""Draws the pictures of docs/gallery.md into a folder: `python draw_all.py ../../docs/images`."""

import sys
from pathlib import Path

import centroid

from compositor import Compositor

HERE = Path(__file__).parent


def draw_all(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with Compositor() as compositor:
        for scene in HERE.glob("*.json"):
            compositor.render(scene).save(folder / f"{scene.stem}.png")
        compositor.render(HERE / "crossing.json", output="depth").save(folder / "depth.png")
        centroid.draw(compositor).save(folder / "centroid.png")


if __name__ == "__main__":
    draw_all(Path(sys.argv[1]))
