"""Photoshop's layer styles and blending options.

The formulas are those that people have measured from Photoshop: a soft edge is a tent, a glow is that divided by its
range, satin is the difference of two moved copies, and a bevel is the Lambert shading of the softened shape.
"""

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import binary_dilation, convolve1d

from tests.reference import effects, shapes
from tests.reference.blending import blend_filled
from tests.reference.color import join, split
from tests.reference.sheet import Sheet

OPTIONS = {"styles", "blend_if", "channels", "edge_gamma", "clip_apart"}
WEIGHTS = {"gray": (0.299, 0.59, 0.111), "red": (1, 0, 0), "green": (0, 1, 0), "blue": (0, 0, 1)}


def tent(values, size):
    weights = (
        np.maximum(size - abs(np.arange(-np.ceil(size), np.ceil(size) + 1)), 0) if size > 1 else np.ones(1)
    )
    for axis in (0, 1):
        values = convolve1d(values, weights / weights.sum(), axis, mode="constant")
    return values


def contoured(values, points):
    if points is None:
        return values
    inputs, outputs = np.array(points).T / 255
    return CubicSpline(inputs, outputs, bc_type="natural")(values.clip(inputs[0], inputs[-1])).clip(0, 1)


class Coats:
    """Each method gives lists of (premultiplied paint, mode), for the outside of the shape and for its inside."""

    def __init__(self, stage, node, alpha):
        self.stage, self.node, self.alpha = stage, node, alpha
        self.zoom = np.sqrt(node.magnification.prod())
        self.doubt = stage.nowhere

    def distance(self, *rims):
        """Jump flooding is exact to a fraction of a pixel, which shows where a slope is as steep as an edge."""
        distance = effects.distance_from_contour(self.stage, self.alpha, 60)
        for rim in rims:
            self.doubt = self.doubt | (abs(distance - rim) < 1.5)
        return distance

    def moved(self, values, given, way=1):
        offset = way * self.node.magnification * (given.get("x", 0), given.get("y", 0))
        return self.stage.read(values, self.stage.points - offset)

    def soft(self, given, way):
        size = given.get("size", 5) * self.zoom
        spread, shape = size * given.get("spread", 0), self.alpha
        if given.get("precise"):
            return np.clip(0.5 + (way * spread - self.distance(0)) / (2 * (size - spread)), 0, 1)
        if spread:
            shape = np.clip(0.5 + way * spread - self.distance(), 0, 1)
        return tent(shape, size - spread)

    def colored(self, strength, given, default):
        paint = self.stage.color(given.get("color", default)) * strength[..., None]
        return [(paint * given.get("opacity", 1), given.get("blend", "normal"))]

    def painted(self, strength, given):
        low, high = self.node.corners.min(0), self.node.corners.max(0)
        box_px, size = ((each - low) / self.node.magnification for each in (self.stage.points, high))
        paint = self.stage.from_srgb(shapes.paint(given.get("color", "black"), box_px, size))
        return [(paint * strength[..., None] * given.get("opacity", 1), given.get("blend", "normal"))]

    def drop_shadow(self, given):
        return self.colored(
            contoured(self.moved(self.soft(given, 1), given), given.get("contour")), given, "black"
        ), []

    def inner_shadow(self, given):
        strength = contoured(1 - self.moved(self.soft(given, -1), given), given.get("contour"))
        return [], self.colored(strength, given, "black")

    def glow(self, given, soft):
        strength = np.minimum(soft / given.get("range", 0.5), 1)
        strength = contoured(
            1 - strength if given.get("source") == "center" else strength, given.get("contour")
        )
        if isinstance(given.get("color", ""), str):
            return self.colored(strength, given, "white")
        paint = (
            shapes.along_stops(given["color"]["stops"], 1 - strength)
            * np.minimum(32 * strength, 1)[..., None]
        )
        return [(self.stage.from_srgb(paint) * given.get("opacity", 1), given.get("blend", "normal"))]

    def outer_glow(self, given):
        return self.glow(given, self.soft(given, 1)), []

    def inner_glow(self, given):
        return [], self.glow(given, 1 - self.soft(given, -1))

    def overlay(self, given):
        return [], self.painted(np.ones_like(self.alpha), given)

    def satin(self, given):
        given = {"x": 10, "y": 4} | given
        soft = tent(self.alpha, given.get("size", 14) * self.zoom)
        strength = contoured(abs(self.moved(soft, given) - self.moved(soft, given, -1)), given.get("contour"))
        return [], self.colored(1 - strength if given.get("invert") else strength, given, "black")

    def stroke(self, given):
        width = given["width"] * self.zoom
        outward = width * {"outside": 1, "center": 0.5, "inside": 0}[given.get("position", "outside")]
        distance = self.distance(outward, outward - width)
        outer, inner = (
            np.clip(0.5 + px - at, 0, 1) * (px > 0)
            for px, at in ((outward, distance), (width - outward, -distance))
        )
        return self.painted(outer, given), [(inner, "knockout")] * given.get(
            "knockout", False
        ) + self.painted(inner, given)

    def bevel(self, given):
        size, style = given.get("size", 5) * self.zoom, given.get("style", "inner")
        height = (
            np.clip(0.5 - self.distance(0) / (2 * size), 0, 1)
            if given.get("chisel")
            else tent(self.alpha, size)
        )
        height = contoured(tent(height, given.get("soften", 0) * self.zoom), given.get("contour"))
        down, across = np.gradient(height * given.get("depth", 1) * size * (2 if given.get("chisel") else 1))
        angle, altitude = np.radians([given.get("angle", 330), given.get("altitude", 30)])
        lamp = [np.sin(angle) * np.cos(altitude), -np.cos(angle) * np.cos(altitude), flat := np.sin(altitude)]

        def shaded(way):
            normals = np.dstack([-way * across, -way * down, np.ones_like(down)])
            light = contoured((normals @ lamp / np.linalg.norm(normals, axis=-1)).clip(0), given.get("gloss"))
            return [
                (
                    self.stage.color(given.get(name, color)) * share.clip(0, 1)[..., None],
                    given.get(f"{name}_blend", mode),
                )
                for name, color, mode, share in (
                    ("highlight", "#ffffffbf", "screen", (light - flat) / (1 - flat)),
                    ("shadow", "#000000bf", "multiply", (flat - light) / flat),
                )
            ]

        return shaded(-1 if style == "pillow" else 1) * (style != "inner"), shaded(1) * (style != "outer")


def coated(ground, coats, start=None):
    """In the modes that have a neutral colour, a style's alpha fades its colour, as fill opacity does."""
    rgba = ground if start is None else start
    for paint, mode in coats:
        if mode == "knockout":
            rgba = rgba + (ground - rgba) * paint[..., None]
        else:
            rgb, alpha = split(paint)
            rgba = blend_filled(mode, rgba, join(rgb, np.ones_like(alpha)), alpha)
    return rgba


def in_range(stage, rgba, ranges, side):
    rgb, share = split(stage.to_srgb(rgba))[0], 1
    for given in ranges:
        start, full, fading, end = given.get(side, (0, 0, 255, 255))
        level = 255 * rgb @ WEIGHTS[given.get("channel", "gray")]
        share = share * np.interp(level, [start - 1, full, fading, end + 1], [0, 1, 1, 0])
    return np.broadcast_to(share, rgba.shape[:2])[..., None]


def conditional(stage, node, backdrop, source, result):
    ranges, seen = node.get("blend_if", ()), backdrop[..., 3:]
    share = in_range(stage, source, ranges, "this") * (
        1 - seen + seen * in_range(stage, backdrop, ranges, "behind")
    )
    return backdrop + (result - backdrop) * share


def faded(node, backdrop, result):
    rgb, alpha = split(backdrop + (result - backdrop) * node.get("opacity", 1))
    return join(
        np.where(
            np.isin(["red", "green", "blue"], node.get("channels", [*WEIGHTS])), rgb, split(backdrop)[0]
        ),
        alpha,
    )


def draw(painter, node, backdrop):
    """The layer's alpha mixes what it makes of the backdrop outside its shape with what it makes of it inside."""
    stage, mode, ground = painter.stage, node.get("blend", "normal"), backdrop.rgba
    if not {"image", "fill", "layers"} & set(node.layer):
        result = painter.adjusted(node, backdrop, mode)
        source = painter.adjusted(node, backdrop, "normal").rgba
        return Sheet(
            faded(node, ground, conditional(stage, node, ground, source, result.rgba)),
            result.doubt,
            result.marks,
        )

    bare = painter.bare(node)
    rgb, alpha = split(bare.rgba)
    coats, outside, behind, joined, inside = Coats(stage, node, bare.alpha), [], [], [], []
    for style in node.get("styles", ()):
        ((name, given),) = style.items()
        outer, inner = getattr(coats, name)(given)
        outside += outer
        behind += outer * given.get("through", False)
        (joined if given.get("joined") else inside).extend(inner)
    if mode == "pass-through":
        ground = within = painter.stack(node.children, node.get("order"), backdrop).rgba
    else:
        own, within = coated(join(rgb, np.ones_like(alpha)), joined), coated(ground, behind)
        within = conditional(
            stage, node, within, own, blend_filled(mode, within, own, node.get("fill_opacity", 1))
        )
    within = Sheet(coated(ground, inside, within), stage.nowhere)
    for other in painter.clipped_to(node) if node.get("clip_apart") else ():
        within = painter.draw(other, within)

    gamma = node.get("edge_gamma", 1)
    parts = [
        (*split(each), share) for each, share in ((coated(ground, outside), 1 - alpha), (within.rgba, alpha))
    ]
    mixed = sum(join(rgb**gamma, own * share) for rgb, own, share in parts)
    result = join(split(mixed)[0] ** (1 / gamma), mixed[..., 3:])
    doubt = backdrop.doubt | within.doubt | coats.doubt | binary_dilation(bare.doubt, effects.AROUND)
    return Sheet(faded(node, backdrop.rgba, result), doubt, backdrop.marks + painter.owned(node, bare.marks))
