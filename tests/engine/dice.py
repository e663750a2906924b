"""Seeded random scenes. Set SEEDS to try more of them than the few that run by default."""

import os
import random

import numpy as np

from tests.engine import art
from tests.reference.blending import MODES, OPERATORS
from tests.reference.placement import ANCHORS

WIDTH, HEIGHT = 96, 72


def seeds(count):
    return range(int(os.environ.get("SEEDS", count)))


class Dice(random.Random):
    def __init__(self, seed):
        super().__init__(seed)
        self.count = 0

    def maybe(self, chance, **fields):
        return fields if self.random() < chance else {}

    def number(self, low, high):
        return round(self.uniform(low, high), 3)

    def name(self):
        self.count += 1
        return f"n{self.count}"

    def seed_for_art(self):
        return self.getrandbits(32)

    def color(self, opaque=0.5):
        return f"#{self.getrandbits(24):06x}{255 if self.random() < opaque else self.randint(40, 254):02x}"

    def scene(self, layers, **fields):
        background = self.maybe(0.6, background=self.color(0.7))
        return art.scene(*layers, size=(WIDTH, HEIGHT), **background, **fields)

    def placement(self):
        anchor = self.choice([*ANCHORS, (self.number(0, 1), self.number(0, 1))])
        centred = self.maybe(0.5, anchor=anchor, x=self.number(20, 76), y=self.number(15, 57))
        return {
            **(centred or {"x": self.number(-15, 60), "y": self.number(-15, 45)}),
            **self.maybe(
                0.55, rotation=self.choice([90, 180, -90, *(self.number(-180, 180) for _ in range(5))])
            ),
            **self.maybe(0.3, flip=self.choice(["x", "y", "both"])),
        }

    def size(self):
        return {"width": self.number(20, 70), "height": self.number(20, 60)}

    def corners(self):
        left, top, width, height = self.number(-10, 45), self.number(-10, 30), *self.size().values()
        square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) + [
            [self.number(-0.15, 0.15) for _ in "xy"] for _ in range(4)
        ]
        return (square * (width + 15, height + 15) + (left, top)).round(2).tolist()

    def busy_image(self):
        seed, width, height = self.seed_for_art(), self.randint(12, 110), self.randint(12, 110)
        return self.choice(
            [
                art.noise(seed, width, height),
                art.noise(seed, width, height, opaque=False),
                art.cut_out(art.noise(seed, width, height), hole=self.choice([0, 0.5])),
                art.patchwork(seed, width, height),
            ]
        )

    def plain_layer(self):
        pixels = self.busy_image()
        height, width = pixels.shape[:2]
        crop = [self.number(*span) * side for span in ((0, 0.3), (0.4, 0.69)) for side in (width, height)]
        fit = self.choice(["contain", "cover"])
        return {
            "id": self.name(),
            "image": pixels,
            **self.placement(),
            **self.choice([{}, self.size(), self.size(), {"width": self.number(20, 70)}]),
            **self.maybe(0.3, scale=self.choice([self.number(0.6, 1.5), (self.number(0.6, 1.5), 1.1)])),
            **self.maybe(0.4, fit=fit, **self.maybe(0.5, focus=(self.number(0, 1), self.number(0, 1)))),
            **self.maybe(0.3, crop=self.choice([crop, [int(value) for value in crop]])),
            **self.maybe(0.15, sampling="nearest"),
            **self.maybe(0.15, snap=False),
            **self.common(),
        }

    def common(self):
        return {
            **self.maybe(0.7, depth=self.choice([0, 0.25, 0.5, 1, self.number(0, 1), self.number(0, 1)])),
            **self.maybe(0.35, opacity=self.choice([0, *(self.number(0.05, 1) for _ in range(7))])),
            **self.maybe(0.05, visible=False),
            **self.maybe(0.1, pickable=False),
        }

    def fill(self):
        stops = [self.color() for _ in range(self.randint(2, 3))]
        linear = {"stops": stops, "angle": self.number(0, 360)}
        radial = {"type": "radial", "stops": stops, "center": (self.number(0, 1), self.number(0, 1))}
        triangle = [(self.number(0, 25), -3), (self.number(35, 70), 20), (self.number(0, 30), 55)]
        outline = self.choice(
            [{}, {}, {"shape": "ellipse"}, {"shape": triangle}, {"radius": self.number(3, 30)}]
        )
        return {"fill": self.choice([self.color(), self.color(), linear, radial]), **outline}

    def smooth_image(self):
        pixels = art.smooth(
            self.seed_for_art(), self.randint(40, 70), self.randint(40, 70), self.random() < 0.6
        )
        return {"image": pixels, **self.maybe(0.3, fit=self.choice(["contain", "cover"]))}

    def mask(self):
        image = self.choice(
            [art.grey(self.seed_for_art(), 24, 20), art.smooth(self.seed_for_art(), 20, 24, False)]
        )
        return {
            "image": image,
            **self.maybe(0.3, invert=True),
            **self.maybe(0.3, over="box"),
            **self.maybe(0.3, channel="luminance"),
        }

    def varying_depth(self):
        if self.random() < 0.5:
            return [self.number(0, 1) for _ in range(4)]
        values = art.grey(self.seed_for_art(), 30, 26, self.choice([np.uint8, np.uint16]))
        return {
            "map": self.choice([values, values, values.astype(np.float32) * 3 - 50]),
            "white": self.choice(["near", "far"]),
            **self.maybe(0.5, near=self.number(0, 0.4), far=self.number(0.6, 1)),
        }

    def adjustments(self):
        steps = {
            "brightness": self.number(0.5, 1.4),
            "contrast": self.number(0.5, 1.4),
            "saturation": self.number(0, 1.4),
            "hue": self.number(-180, 180),
            "invert": self.number(0, 1),
            "exposure": self.number(-1, 1),
            "levels": {"black": 20, "white": 240, "gamma": self.number(0.7, 1), "out_black": 15},
            "curves": {"red": [(0, 20), (120, self.number(90, 150)), (255, 240)]},
            "tint": self.color(),
            "overlay": self.color(0),
        }
        return [{name: steps[name]} for name in self.sample(list(steps), self.randint(1, 2))]

    def effect(self):
        shadow = {"x": self.randint(-8, 8), "y": self.randint(-8, 8), "color": self.color()}
        return self.choice(
            [
                {"blur": self.number(1.5, 5)},
                {"shadow": shadow},
                {"shadow": shadow | {"blur": self.number(1.5, 5)}},
                {"adjust": self.adjustments()},
            ]
        )

    def layer(self, features, nesting):
        """Each of `features` is the name of something that the layer may have."""

        def maybe(feature, chance, **fields):
            return self.maybe(chance * (feature in features), **fields)

        layer = {"id": self.name(), **self.common(), **maybe("masks", 0.35, mask=self.mask())}
        layer |= maybe("modes", 0.5, blend=self.choice(list(MODES)))
        if "adjustments" in features and self.random() < 0.15:
            return layer | {
                "adjust": self.adjustments(),
                **self.maybe(0.6, **self.size(), **self.placement()),
            }
        if "groups" in features and nesting < 2 and self.random() < 0.3:
            layer |= {"layers": self.siblings(features, self.randint(1, 3), nesting + 1)}
            layer |= {"x": self.number(-10, 10), "y": self.number(-10, 10), **self.maybe(0.2, flip="x")}
            layer |= self.maybe(0.3, rotation=self.number(-60, 60)) | self.maybe(
                0.3, scale=self.number(0.7, 1.2)
            )
            layer |= self.maybe(0.3, width=80, height=60, **self.maybe(0.4, radius=15))
            if self.random() < 0.3:
                return layer | {"blend": "pass-through"}
        else:
            layer |= self.choice([self.fill, self.smooth_image])() | self.size()
            layer |= maybe("perspective", 0.35, corners=self.corners()) or self.placement()
            if "fill" in layer and "mask" not in layer:
                position = self.choice(["outside", "inside", "center"])
                line = {"width": self.number(2, 6), "color": self.color(), "position": position}
                if maybe("outlines", 0.4, outline=line):
                    return layer | {"outline": line}
        layer |= maybe("operators", 0.25, blend=self.choice(list(OPERATORS)))
        return (
            layer | maybe("effects", 0.5, **self.effect()) | maybe("depths", 0.6, depth=self.varying_depth())
        )

    def siblings(self, features, count, nesting=0):
        layers = [{"id": self.name(), **self.fill(), **self.size(), **self.placement()}]
        for _ in range(count - 1):
            layer = self.layer(features, nesting)
            bases = [each for each in layers if _has_a_picture(each) and "outline" not in each]
            if "clips" in features and self.random() < 0.35 and layer.get("blend") not in OPERATORS:
                layer["clip"] = self.choice(bases)["id"]
            layers.append(layer)
        return layers


def _has_a_picture(layer):
    return bool({"image", "fill", "layers"} & set(layer)) and layer.get("blend") != "pass-through"
