"""Effects that read a layer's picture around each pixel."""

from dataclasses import replace
from itertools import product

import numpy as np
from scipy.ndimage import binary_dilation, gaussian_filter, maximum_filter, minimum_filter
from scipy.signal import fftconvolve
from scipy.spatial import KDTree

from tests.reference.color import atop, over
from tests.reference.sheet import Mark, Sheet

AROUND = np.ones((3, 3), bool)


def blurred(sheet, sigma, cover=None):
    """An edge that is blurred by a pixel or more is no longer one, and is held to the promise.

    A picture that covers the canvas keeps its edges, which go on for the blur. `cover` has its rows and columns.
    """
    if not sigma.any():
        return sheet
    rgba, part, mode = np.zeros_like(sheet.rgba), cover or ..., "nearest" if cover else "constant"
    rgba[part] = gaussian_filter(sheet.rgba[part], (*sigma[::-1], 0), mode=mode, truncate=5)
    doubt = binary_dilation(sheet.doubt, AROUND, 2) & (sigma.min() < 1)
    return replace(sheet, rgba=rgba, doubt=doubt)


def along_a_line(values, line, mode="constant"):
    """The mean of bilinear reads all along a line through each pixel."""
    reach, count = int(abs(line).max() / 2) + 2, 4000
    x, y = (reach + np.linspace(-0.5, 0.5, 2 * count + 1)[1::2, None] * line).T
    weights = np.zeros((2 * reach + 1, 2 * reach + 1))
    for column, row in product((x // 1, x // 1 + 1), (y // 1, y // 1 + 1)):
        np.add.at(weights, (row.astype(int), column.astype(int)), (1 - abs(x - column)) * (1 - abs(y - row)))
    padded = np.pad(values, ((reach, reach), (reach, reach), (0, 0)), mode)
    return fftconvolve(padded, weights[..., None] / count, "valid", (0, 1)).round(12)


def motion_blurred(sheet, given, magnification, cover):
    """Along the line, an edge is still one. `cover` is as for `blurred`."""
    angle = np.radians(given.get("angle", 0))
    line = given["length"] * magnification * (np.cos(angle), np.sin(angle))
    rgba, part = np.zeros_like(sheet.rgba), cover or ...
    rgba[part] = along_a_line(sheet.rgba[part], line, "edge" if cover else "constant")
    return replace(sheet, rgba=rgba, doubt=along_a_line(sheet.doubt[..., None] * 1.0, line)[..., 0] > 0.01)


def noise(canvas_px, amount, seed=0):
    """The hash is pcg4d, of the pixel and the seed's halves. Each channel sums a word's bytes and the last word's."""
    key = np.dstack([np.floor(canvas_px), np.broadcast_to(divmod(seed, 65536), canvas_px.shape)])
    words = key.astype(np.int64).astype(np.uint32) * np.uint32(1664525) + np.uint32(1013904223)
    for shift in 16, 32:
        for n, (one, other) in enumerate([(1, 3), (2, 0), (0, 1), (1, 2)]):
            words[..., n] += words[..., one] * words[..., other]
        words ^= words >> shift
    levels = np.arange(256)
    sums = ((words[..., None].view(np.uint8) - levels.mean()) / levels.std()).sum(-1)
    return amount * (sums[..., :3] + sums[..., 3:]) / np.sqrt(8)


def distance_from_contour(stage, alpha, reach):
    """Signed, from where alpha crosses one half between two neighbouring pixels."""
    crossings = []
    for here, there in ((np.s_[:-1], np.s_[1:]), (np.s_[:, :-1], np.s_[:, 1:])):
        crosses = (alpha[here] >= 0.5) != (alpha[there] >= 0.5)
        a, b = alpha[here][crosses], alpha[there][crosses]
        start, end = stage.points[here][crosses], stage.points[there][crosses]
        crossings.append(start + (end - start) * ((0.5 - a) / (b - a))[:, None])
    distance = KDTree(np.vstack(crossings)).query(stage.points, distance_upper_bound=reach)[0]
    return np.where(alpha >= 0.5, -1, 1) * np.minimum(distance, reach)


def outlined(stage, node, sheet, shape, fill=1):
    """`shape` is the coverage of a fill's geometry, or the alpha of anything else."""
    given = node.get("outline")
    width = given["width"] * np.sqrt(node.magnification.prod())
    outward = width * {"outside": 1, "center": 0.5, "inside": 0}[given.get("position", "outside")]
    distance = distance_from_contour(stage, shape, width + 3)
    color = stage.color(given.get("color", "black"))
    band = np.clip(0.5 + outward - distance, 0, 1) * np.clip(0.5 + width - outward + distance, 0, 1)
    parts = band * (distance > 0), band * (distance <= 0)
    if 0 < outward < width:  # Across a fill's own soft edge, a centred line lies over it.
        parts = 0 * band, band
    if "fill" not in node.layer:  # Each part goes on for two pixels across the soft edge.
        reaches = (outward, distance), (width - outward, -distance)
        parts = (np.clip(0.5 + px - at, 0, 1) * np.clip(2.5 + at, 0, 1) * (px > 0) for px, at in reaches)
    outer, inner = (color * part[..., None] for part in parts)
    rgba = over(sheet.rgba, outer)
    rgba = over(inner, rgba) if "fill" in node.layer else atop(inner, rgba)
    if fill < 1:  # The outer part takes what the shape leaves of a pixel, and the inner part the rest.
        beside, upon = (outward > 0) * (distance < outward), (width > outward) * (distance > outward - width)
        rgba = over(color * (beside * (1 - shape) + upon * shape)[..., None], sheet.rgba * fill)
    rims = np.any([abs(distance - at) < 1 for at in (outward, 0, outward - width)], axis=0)

    line, marks = band * color[3], sheet.marks
    if node.children:  # Which child is nearest is left to the tests of picking.
        marks += (Mark.doubting(rims | (line > 0)),)
    else:
        own, *clipped = marks
        alpha = own.alpha + (1 - own.alpha) * (line if "fill" in node.layer else outer[..., 3])
        marks = (replace(own, alpha=alpha, doubt=own.doubt | rims), *clipped)
    return Sheet(rgba, sheet.doubt | rims, marks)


def resampled(stage, sheet, points):
    """Sharp steps are geometric edges, unless they move by whole pixels."""
    doubt = sheet.doubt
    if not np.allclose(points % 1, 0.5):
        steps = maximum_filter(sheet.rgba, (3, 3, 1)) - minimum_filter(sheet.rgba, (3, 3, 1))
        doubt = doubt | (steps.max(-1) > 0.1)
    return Sheet(stage.read(sheet.rgba, points), stage.read(doubt * 1.0, points) > 1e-6)


def shadow(stage, node, sheet, given):
    offset = node.magnification * (given.get("x", 0), given.get("y", 0))
    x, y = np.moveaxis(stage.points - offset, -1, 0)
    foot = node.top_and_foot[1]
    height = (foot - y) / given.get("squash", 1)
    lean = height * np.tan(np.radians(given.get("skew", 0)))
    silhouette = Sheet(sheet.alpha[..., None] * stage.color(given.get("color", "black")), sheet.doubt)
    cast = resampled(stage, silhouette, np.dstack([x - lean, foot - height]))
    return blurred(cast, given.get("blur", 0) * node.magnification)


def reflection(stage, node, sheet):
    given = node.get("reflection")
    x, y = np.moveaxis(stage.points, -1, 0)
    top, foot = node.top_and_foot
    below = y - foot - given.get("gap", 0) * node.magnification[1]
    strength = given.get("opacity", 0.5) * (1 - given.get("fade", 1) * np.clip(below / (foot - top), 0, 1))
    return resampled(stage, sheet, np.dstack([x, foot - below])).times(strength)
