"""Fog, lens and camera, each worked out in the plainest way."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import binary_dilation, maximum_filter, minimum_filter
from scipy.signal import fftconvolve

from tests.reference.blending import blend
from tests.reference.color import parse, recolor, to_linear, to_srgb
from tests.reference.placement import move, project, stretch, walk
from tests.reference.sampling import bilinear
from tests.reference.sheet import Sheet


def fogged(stage, sheet, fog, depth):
    *color, alpha = parse(fog["color"])
    start, end = fog.get("start", 0), fog.get("end", 1)
    thickness = alpha * np.clip((depth[..., None] - start) / (end - start), 0, 1)
    rgba = recolor(stage.to_srgb(sheet.rgba), lambda rgb: rgb + (color - rgb) * thickness)
    return replace(sheet, rgba=stage.from_srgb(rgba))


def disc(radius):
    """How much of it lies on each pixel."""
    side = 2 * int(radius + 1) + 1
    y, x = (np.mgrid[: 16 * side, : 16 * side] + 0.5) / 16 - side / 2
    covered = (np.hypot(x, y) <= max(radius, 0.5)).reshape(side, 16, side, 16).sum((1, 3))
    return covered / covered.sum()


def spread(values, radius):
    return np.maximum(fftconvolve(values, disc(radius)[..., None], "same", (0, 1)), 0)


def out_of_focus(stage, mode, backdrop, source, radius):
    """A flat layer keeps its own alpha. The share of the aperture that sees it mixes in linear light."""

    def in_light(rgba):
        return rgba if stage.linear else recolor(rgba, to_linear)

    def from_light(rgba):
        return rgba if stage.linear else recolor(rgba, to_srgb)

    light = spread(in_light(source.rgba), radius)
    share = np.minimum(light[..., 3:] ** 2 / np.maximum(spread(source.rgba[..., 3:] ** 2, radius), 1e-12), 1)
    seen = blend(mode, backdrop.rgba, from_light(light / np.maximum(share, 1e-9)))
    rgba = from_light(in_light(backdrop.rgba) * (1 - share) + in_light(seen) * share)
    return Sheet(rgba, backdrop.doubt | (binary_dilation(source.doubt, iterations=2) & (radius < 2)))


def defocused(rgb, radii):
    """Of a surface with no steps: each pixel's light is spread over a disc of its own radius."""
    light, radii = np.dstack([to_linear(rgb), np.ones_like(radii)]), np.round(radii * 8) / 8
    total = sum(spread(light * (radii == radius)[..., None], radius) for radius in np.unique(radii))
    return to_srgb(total[..., :3] / total[..., 3:])


def moved(camera, centre, points, depth):
    depth = np.asarray(depth)[..., None]
    shift = np.array([camera.get("x", 0), camera.get("y", 0)]) * (camera.get("pivot", 0.5) - depth)
    return centre + (points - centre) * camera.get("zoom", 1) ** (1 - depth) + shift


def move_flat_layers(owner, nodes, to_output, centre):
    for node in nodes:
        if camera := owner.get("camera"):
            depth = node.get("depth", 0.5)
            scale = camera.get("zoom", 1) ** (1 - depth)
            motion = move(*moved(camera, centre, 0, depth)) @ stretch(scale, scale)
            motion = to_output @ motion @ np.linalg.inv(to_output)
            for each in walk([node]):
                each.matrix, each.motion = motion @ each.matrix, motion @ each.motion
                each.magnification = each.magnification * scale
        if node.children:
            middle = project(np.linalg.inv(node.inside), project(node.matrix, np.full(2, 0.5)))
            move_flat_layers(node.layer, node.children, node.inside, middle)


def seen_by(camera, depths, fineness=8):
    """Throws many points of each pixel to where they go, and keeps the nearest at each pixel's centre.

    Gives where each pixel comes from and its depth, or NaN in a gap. A step in depth is not joined up.
    """
    height, width = depths.shape
    y, x = (np.mgrid[: height * fineness, : width * fineness] + 0.5) / fineness
    points = np.dstack([x, y])
    at_step = maximum_filter(depths, 3) - minimum_filter(depths, 3) > 0.1
    own = y.astype(int), x.astype(int)
    depth = np.where(at_step[own], depths[own], bilinear(depths, points))
    landed = moved(camera, np.array([width, height]) / 2, points, depth)
    miss = landed % 1 - 0.5
    hits = (abs(miss) <= 1 / fineness).all(-1) & ((landed >= 0) & (landed < (width, height))).all(-1)
    order = np.argsort(-depth[hits])
    seen = np.full((height, width, 3), np.nan)
    column, row = landed[hits][order].astype(int).T
    seen[row, column] = np.column_stack([(points - miss)[hits], depth[hits]])[order]
    return seen[..., :2], seen[..., 2]
