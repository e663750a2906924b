"""The grid of pixels, and what a layer's own fields come to at each of them."""

import numpy as np

from tests.reference import sampling, shapes
from tests.reference.color import parse, premultiply, recolor, to_linear, to_srgb
from tests.reference.placement import UNIT_SQUARE, image_frames, is_upright, mirror, project, stretch
from tests.reference.sampling import bilinear, size_of
from tests.reference.sheet import Mark, Sheet

# A pixel that an edge crosses has its centre at most half a diagonal from it.
EDGE = 0.71
SAMPLES = (np.arange(233)[:, None] * [1, 144] % 233 + 0.5) / 233 - 0.5


class Stage:
    """Pixel centres of the output, and of a margin from which effects can reach it."""

    def __init__(self, scene, nodes, scale, size, margin, exact_edges, canvas):
        x, y = (np.arange(-margin, side + margin) + 0.5 for side in size)
        self.points = np.stack(np.meshgrid(x, y), axis=-1)
        self.scene, self.scale, self.margin = scene, scale, margin
        self.nowhere = np.zeros(self.points.shape[:2], bool)
        self.linear = scene.get("blend_space") == "linear"
        self.hard = scene.get("antialias") == "none"
        self.exact_edges, self.canvas = exact_edges, canvas
        depths = (node.get("depth") for node in nodes)
        self.shared_range = sampling.shared_range(given for given in depths if isinstance(given, dict))

    def optics(self, node):
        """The fog that it is in, and the radius of its blur; each None without. The focus must be a number."""
        owner = {} if "clip" in node.layer else node.groups[-1].layer if node.groups else self.scene
        if not (lens := owner.get("lens")):
            return owner.get("fog"), None
        scale = np.sqrt(node.groups[-1].magnification.prod()) if node.groups else self.scale
        return owner.get("fog"), lens["blur"] * scale * abs(node.get("depth", 0.5) - lens["focus"])

    def cover(self, node):
        """If its boxes cover the canvas, alone or side by side: the rows and columns that are wholly in them."""
        boxes = [
            part for part in node.parts if part.get("shape", "rect") == "rect" and not part.get("radius")
        ]
        if not ((node.get("blur") or node.get("motion_blur")) and boxes):
            return None
        upright, (low, high) = [part.shown for part in boxes if is_upright(part.matrix)], self.canvas
        spans = [(corners.min(0), corners.max(0)) for corners in (*upright, np.vstack(upright or [low]))]
        for part in (part for part in boxes if not is_upright(part.matrix)):
            for room in range(self.margin, -1, -1):
                corners = low - room + UNIT_SQUARE * (high - low + 2 * room)
                if (shapes.polygon(corners, part.shown) <= 0).all():
                    spans.append((low - room, high + room))
                    break
        spans = [(start, end) for start, end in spans if max(*start - low, *high - end) <= 0.5]
        if not spans:
            return None
        start, end = np.max([span[0] for span in spans], 0), np.min([span[1] for span in spans], 0)
        (left, top), (right, bottom) = (
            (edges + self.margin).astype(int).clip(0)
            for edges in (np.ceil(start - 1e-6), np.floor(end + 1e-6))
        )
        return np.s_[top:bottom, left:right]

    def from_srgb(self, rgba):
        return recolor(rgba, to_linear) if self.linear else rgba

    def to_srgb(self, rgba):
        return recolor(rgba, to_srgb) if self.linear else rgba

    def color(self, css):
        return self.from_srgb(premultiply(parse(css)))

    def blank(self, css="transparent"):
        return Sheet(np.tile(self.color(css), (*self.nowhere.shape, 1)), self.nowhere)

    def read(self, values, points):
        return bilinear(values, points + self.margin, "grid-constant")

    def within(self, matrix, points=None):
        return project(np.linalg.inv(matrix), self.points if points is None else points)

    def inside(self, distance):
        """Coverage and doubt, of a shape given by its signed distance."""
        coverage = (distance <= 0) * 1.0 if self.hard else np.clip(0.5 - distance, 0, 1)
        return coverage, abs(distance) < EDGE

    def box_coverage(self, matrix, points):
        """The product of two box filters, each one pixel wide."""
        unit = self.within(matrix, points)
        slopes = [(self.within(matrix, points + step) - unit) / 1e-4 for step in np.eye(2) * 1e-4]
        per_pixel = np.maximum(np.hypot(*slopes), 1e-12)
        before, after = -unit / per_pixel, (unit - 1) / per_pixel
        distance = np.maximum(before, after).max(-1)
        if self.hard:
            return (distance <= 0) * 1.0, abs(distance) < 0.01
        coverage = (np.clip(0.5 - before, 0, 1) - np.clip(0.5 + after, 0, 1)).prod(-1).round(7)
        corners = project(matrix, UNIT_SQUARE)
        on_grid = is_upright(matrix) and np.allclose(corners, corners.round()) and points is self.points
        return coverage, self.nowhere if on_grid or self.exact_edges else abs(distance) < EDGE

    def box_shape(self, node, shape, points):
        def at(points):
            return shape(self.within(node.matrix, points) * node.size, node.size)

        return self.inside(shapes.in_output_pixels(at, points))

    def rounding(self, node):
        radius = node.get("radius")
        return self.box_shape(node, lambda px, size: shapes.rounded_box(px, size, radius), self.points)

    def fill_shape(self, node, points):
        shape = node.get("shape", "rect")
        if shape == "ellipse":
            return self.box_shape(node, shapes.ellipse, points)
        coverage, doubt = self.box_coverage(node.matrix, points)
        if shape == "rect":
            return coverage, doubt
        vertices = project(node.matrix @ mirror(node.layer), np.array(shape) / node.size)
        inside, rim = self.inside(shapes.polygon(points, vertices))
        if not self.hard:  # A blur sums these pixels, so they need their true areas.
            inside[rim] = (shapes.polygon(points[rim][:, None] + SAMPLES, vertices) <= 0).mean(1)
        return coverage * inside, (doubt & (inside > 0)) | (rim & ((coverage > 0) | doubt))

    def content(self, node, points):
        """An image or a fill as it is at `points`, and the coverage of its geometry."""
        if "image" in node.layer:
            shown, from_source = image_frames(node)
            coverage, doubt = self.box_coverage(shown, points)
            source_px = self.within(from_source, points)
            rgba, between = sampling.sample_image(node.layer, source_px, from_source)
            doubt, extent = doubt | (between & (coverage > 0)), size_of(node.get("image"))
        else:
            coverage, doubt = self.fill_shape(node, points)
            source_px, extent = self.within(node.matrix @ mirror(node.layer), points) * node.size, node.size
            fill = node.get("fill")
            rgba = shapes.paint(fill, source_px, node.size)
        rgba = self.from_srgb(rgba) * coverage[..., None]
        return Sheet(rgba, doubt, (Mark(node, rgba[..., 3], source_px.clip(0, extent), doubt),)), coverage

    def stretched(self, node, given, values, reduce=False, points=None):
        """A mask or a map at every pixel."""
        matrix = node.matrix
        if "image" in node.layer and given.get("over") != "box":
            matrix = image_frames(node)[1] @ stretch(*size_of(node.get("image")))
        if reduce:
            level = sampling.level_size(size_of(values), matrix @ stretch(*1 / size_of(values)))
            values = sampling.resized(values, level).clip(0, 1)
        return bilinear(values, self.within(matrix, points) * size_of(values))

    def mask(self, node):
        mask = node.get("mask")
        return self.stretched(node, mask, sampling.mask_values(mask), reduce=True)

    def displaced_points(self, node):
        given = node.get("displace")
        if given is None:
            return self.points
        values = self.stretched(node, given, sampling.as_rgba(given["map"])[..., :2])
        shift = given["amount"] * (values * 255 - 128) / 127 * node.magnification
        unit = self.within(node.matrix)
        axes = [project(node.matrix, unit + step) - self.points for step in np.eye(2) * 1e-5]
        across, down = (
            axis / np.maximum(np.linalg.norm(axis, axis=-1, keepdims=True), 1e-12) for axis in axes
        )
        return self.points + shift[..., :1] * across + shift[..., 1:] * down

    def depth(self, node, offset=(0, 0)):
        given = node.get("depth", 0.5)
        if np.isscalar(given):
            return np.full(self.nowhere.shape, float(given))
        points = self.displaced_points(node) + offset
        if isinstance(given, dict):
            return self.stretched(node, given, sampling.depth_values(given, self.shared_range), points=points)
        u, v = np.moveaxis(self.within(node.matrix, points).clip(0, 1), -1, 0)
        top_left, top_right, bottom_right, bottom_left = given
        top, bottom = top_left + (top_right - top_left) * u, bottom_left + (bottom_right - bottom_left) * u
        return top + (bottom - top) * v
