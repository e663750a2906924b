"""Draws three kinds of fruit as cut-outs, and some tables to lay them on, into art/."""

from pathlib import Path

from compositor import Compositor, Layer, Scene


def ball(light: str, dark: str, **box: float) -> Layer:
    return Layer(
        fill={"type": "radial", "center": (0.35, 0.3), "stops": [light, dark]}, shape="ellipse", **box
    )


LEAF = ball("#7ccf5a", "#1f6b2a", x=100, y=14, width=64, height=24, rotation=-25)
STALKS = Layer(fill="#5b7f2b", shape=[(46, 120), (100, 16), (154, 120), (148, 122), (100, 30), (52, 122)])
FRUIT = {
    "orange": [ball("#ffc25c", "#d95d00", x=22, y=34, width=156, height=152), LEAF],
    "plum": [ball("#a98bdc", "#2d1457", x=46, y=34, width=112, height=150), LEAF],
    "cherries": [STALKS, *(ball("#ff6b6b", "#6d0019", x=x, y=108, width=76, height=76) for x in (12, 112))],
}
TABLES = {"oak": ("#c99a63", "#9c6b3c"), "slate": ("#5b6670", "#333b42"), "linen": ("#f1ece1", "#cfc6b4")}

if __name__ == "__main__":
    art = Path(__file__).with_name("art")
    for folder in "fruit", "tables":
        (art / folder).mkdir(parents=True, exist_ok=True)
    with Compositor() as compositor:
        for name, layers in FRUIT.items():
            compositor.render(Scene(width=200, height=200, layers=layers)).save(art / "fruit" / f"{name}.png")
        for name, colors in TABLES.items():
            grain = Layer(fill={"stops": colors * 9, "angle": 100})
            compositor.render(Scene(width=640, height=640, layers=[grain])).save(
                art / "tables" / f"{name}.jpg"
            )
