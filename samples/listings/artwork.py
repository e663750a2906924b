"""Draws a logo, and three products as JPEGs on plain backgrounds, into art/."""

from pathlib import Path

from compositor import Compositor, Layer, Scene


def part(shades: list[str], x: int, y: int, width: int, height: int, **fields: object) -> Layer:
    return Layer(fill={"stops": shades, "angle": 90}, x=x, y=y, width=width, height=height, **fields)


def label(text: str, x: int, y: int) -> Layer:
    """White, to show that `key` keeps it."""
    return Layer(
        text=text, x=x, y=y, anchor="center", size=44, weight=800, padding=[36, 18], background="white"
    )


TEAL, STEEL = ["#0f5f6b", "#35b3bd", "#0b4a55"], ["#4a5468", "#b9c3d4", "#39414f"]
LINEN, OAK = ["#d9c49c", "#fff3d6", "#cdb489"], ["#7a4a21", "#c58a4a", "#633a18"]
PRODUCTS = {
    "mug": (
        "white",
        [
            part(TEAL, 600, 420, 170, 56, radius=28),
            part(TEAL[1:], 714, 420, 56, 260, radius=28),
            part(TEAL, 250, 340, 400, 420, radius=44),
            label("MUG", 450, 550),
        ],
    ),
    "bottle": (
        "white",
        [
            part(OAK, 490, 130, 130, 120, radius=20),
            part(STEEL, 420, 230, 270, 660, radius=80),
            label("HOT", 555, 580),
        ],
    ),
    "lamp": (
        "#00b140",
        [
            part(OAK, 470, 480, 60, 330),
            part(OAK, 340, 790, 320, 60, radius=26),
            part(LINEN, 250, 170, 500, 330, shape=[(110, 0), (390, 0), (500, 330), (0, 330)]),
        ],
    ),
}
LOGO = [
    Layer(fill="#22263a", shape="ellipse", width=96, height=96),
    Layer(text="hearth", size=100, weight=800, color="#22263a"),
]

if __name__ == "__main__":
    art = Path(__file__).with_name("art")
    art.mkdir(exist_ok=True)
    with Compositor() as compositor:
        compositor.render(Scene(layout={"gap": 24, "align": "center"}, layers=LOGO)).save(art / "logo.png")
        for name, (ground, layers) in PRODUCTS.items():
            photo = Scene(width=1000, height=1000, background=ground, layers=layers)
            compositor.render(photo).save(art / f"{name}.jpg", 90)
