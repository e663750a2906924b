"""Random layouts, and the same as HTML."""

import io
import random
from base64 import b64encode
from itertools import count

from PIL import Image

from tests.text.helpers import squares

FONT = squares("a")
ALIGNMENTS = "stretch", "start", "center", "end", "baseline"
JUSTIFICATIONS = "start", "center", "end", "space-between", "space-around", "space-evenly"
LENGTHS = "width", "height", "min_width", "max_width", "min_height", "max_height"


class Dice(random.Random):
    def __init__(self, seed):
        super().__init__(seed)
        self.ids = count()

    def chance(self, share):
        return self.random() < share

    def scene(self):
        size = {"width": self.randint(400, 1200), "height": self.randint(400, 1200)}
        return size | self.container(0, (True, True))

    def container(self, depth, sized):
        """`sized` says along which axes its children may be percentages."""
        layout = {
            "direction": self.choice(["row", "column"]),
            "gap": self.choice([0, self.randint(1, 30), [self.randint(0, 30), self.randint(0, 30)]]),
            "align": self.choice(ALIGNMENTS + ("stretch",) * 2),
            "justify": self.choice(JUSTIFICATIONS),
            "wrap": self.chance(0.25),
        }
        layers = [self.layer(depth + 1, layout, sized) for _ in range(self.randint(1, 5))]
        return {"layout": layout, "padding": self.padding(), "layers": layers}

    def padding(self):
        sides = [self.randint(0, 25) for _ in range(4)]
        return self.choice([0, sides[0], sides[:2], sides])

    def length(self, may_be_percent, low, high):
        if may_be_percent and self.chance(0.3):
            return f"{self.randint(low // 4 + 1, high // 4)}%"
        return self.randint(low, high)

    def layer(self, depth, layout, parent_sized):
        kind = self.choice(["fill", "text", "image"] + ["layers"] * (3 - depth))
        layer = {"id": f"n{next(self.ids)}"}
        pinned = self.chance(0.12)
        if pinned:
            edges = self.sample(["left", "top", "right", "bottom"], self.randint(1, 4))
            layer["pin"] = {edge: self.length(True, 0, 60) for edge in edges}
        else:
            chances = {
                "grow": (0.35, [0.3, 1, 1, 2]),
                "shrink": (0.2, [0, 0.5, 3]),
                "align_self": (0.15, ALIGNMENTS),
            }
            layer |= {
                name: self.choice(values) for name, (share, values) in chances.items() if self.chance(share)
            }
        if self.chance(0.06):
            layer["visible"] = False

        sized = []
        for axis, (size, edges) in enumerate([("width", {"left", "right"}), ("height", {"top", "bottom"})]):
            stretched, percent = edges <= set(layer.get("pin", ())), pinned or parent_sized[axis]
            if kind != "text" or size == "width":  # A text would shrink to its height, as CSS's does not.
                if not stretched and (
                    self.chance(0.7 if kind == "fill" else 0.35) or (pinned and kind == "fill")
                ):
                    layer[size] = self.length(percent, 10, 300)
                if self.chance(0.15):
                    layer[f"max_{size}"] = self.length(percent, 130, 300)
            if self.chance(0.15):
                layer[f"min_{size}"] = self.choice([0, self.length(percent, 0, 120)])
            crosses = not pinned and axis == (layout["direction"] == "row")
            stretched |= crosses and layer.get("align_self", layout["align"]) == "stretch"
            sized.append(size in layer or stretched)

        if kind == "layers":
            return layer | self.container(depth, sized)
        if kind == "text":
            return layer | self.text(layer, layout)
        if kind == "image":
            return layer | {"image": Image.new("L", (self.randint(20, 200), self.randint(20, 200)))}
        return layer | {"fill": "red"}

    def text(self, layer, layout):
        size, words = self.choice([10, 20]), ["a" * self.randint(1, 4) for _ in range(self.randint(1, 8))]
        text = {"text": " ".join(words), "font": FONT, "size": size, "line_height": self.choice([1, 1.2, 2])}
        text["padding"] = self.padding()
        if layout["direction"] == "column" or not layer.keys().isdisjoint(["pin", *LENGTHS]):
            text["min_width"] = 4 * size + 50  # Room for any word, which would else shrink it.
        return text


def html(scene):
    font = f"@font-face {{font-family: a; src: url(data:font/ttf;base64,{b64encode(FONT).decode()})}}"
    return f"<!doctype html><style>{font} * {{margin: 0; box-sizing: border-box}}</style>{_element(scene)}"


def _px(value):
    if isinstance(value, list):
        return " ".join(map(_px, value))
    return value if isinstance(value, str) else f"{value}px"


def _element(layer):
    style = {name.replace("_", "-"): _px(layer[name]) for name in (*LENGTHS, "padding") if name in layer}
    style["position"] = "absolute" if "pin" in layer else "relative"
    style |= {edge: _px(distance) for edge, distance in layer.get("pin", {}).items()}
    style |= {"flex": f"{layer.get('grow', 0)} {layer.get('shrink', 1)} auto"}
    style["align-self"] = "auto" if "pin" in layer else layer.get("align_self", "auto")
    if layout := layer.get("layout"):
        style |= {"display": "flex", "flex-flow": f"{layout['direction']} {'wrap' * layout['wrap']}"}
        style |= {
            "gap": _px(layout["gap"]),
            "align-items": layout["align"],
            "justify-content": layout["justify"],
        }
    if "text" in layer:
        style["font"] = f"{layer['size']}px/{layer['line_height']} a"
    if not layer.get("visible", True):
        style["display"] = "none"
    tag, inside = "div", layer.get("text") or "".join(map(_element, layer.get("layers", ())))
    if "image" in layer:
        layer["image"].save(file := io.BytesIO(), "PNG")
        tag = f"img src='data:image/png;base64,{b64encode(file.getvalue()).decode()}'"
        for size, edges in ("width", ("left", "right")), ("height", ("top", "bottom")):
            if all(edge in style for edge in edges):  # In CSS, two edges do not stretch an image.
                style[size] = f"calc(100% - {style[edges[0]]} - {style[edges[1]]})"
    css = ";".join(f"{name}:{value}" for name, value in style.items())
    return f"<{tag} id='{layer.get('id', '')}' style='{css}'>{inside}" + "</div>" * (tag == "div")
