"""Reading images, masks and maps between their pixels."""

import numpy as np
from PIL import Image
from scipy.ndimage import map_coordinates

from tests.reference.color import LUMINANCE, premultiply
from tests.reference.placement import UNIT_SQUARE, project, source_window


def as_rgba(pixels):
    """Straight RGBA from 0 to 1."""
    values = np.atleast_3d(pixels) / np.iinfo(pixels.dtype).max
    channels = values.shape[2]
    color = values[..., :3] if channels > 2 else values[..., :1].repeat(3, axis=2)
    return np.dstack([color, values[..., -1] if channels in (2, 4) else np.ones(values.shape[:2])])


def bilinear(values, points, mode="nearest"):
    """`points` are (x, y) in pixels. Outside, the edge goes on, or with "grid-constant" there is nothing."""
    if values.ndim == 3:
        return np.stack([bilinear(plane, points, mode) for plane in np.moveaxis(values, 2, 0)], axis=-1)
    at = np.moveaxis(points[..., ::-1].clip(-1e6, 1e6) - 0.5, -1, 0)
    return map_coordinates(values, at, order=1, mode=mode)


def size_of(values):
    return np.array(values.shape[1::-1])


def reductions(to_output, points):
    """How many source pixels an output pixel spans along each of the source's axes."""
    back, at = np.linalg.inv(to_output), project(to_output, points)
    return np.hypot(*((project(back, at + step) - points) / 1e-4 for step in np.eye(2) * 1e-4))


def is_uneven(size, to_output):
    at_corners = reductions(to_output, UNIT_SQUARE * size)
    return (at_corners.max(0) > 1.5 * at_corners.min(0)).any()


def level_size(size, to_output):
    """Levels are half an octave apart, along each axis by itself. In strong perspective the near end counts."""
    middle = size / 2
    steps = project(to_output, middle + np.eye(2) * 1e-3) - project(to_output, middle)
    reduction = 1e-3 / np.hypot(*steps.T)
    if is_uneven(size, to_output):
        at_corners = reductions(to_output, UNIT_SQUARE * size)
        reduction = np.maximum(at_corners.min(0), np.minimum(at_corners.max(0) / 16, reduction))
    level = np.maximum(0, np.round(2 * np.log2(reduction)))
    return tuple(np.maximum(1, np.round(size / 2 ** (level / 2))).astype(int).tolist())


def resized(plane, size):
    image = Image.fromarray(plane.astype(np.float32))
    return np.asarray(image.resize(size, Image.Resampling.BICUBIC), float)


def spread(values, points, spans):
    """The mean of bilinear reads a texel or so apart, over pixels that span several texels."""
    spans = np.nan_to_num(spans).clip(0, 16)
    counts, total = np.maximum(np.ceil(spans - 0.2), 1), 0
    for tap in np.ndindex(*counts.max((0, 1)).astype(int)):
        read = bilinear(values, points + (tap - (counts - 1) / 2) * (spans - 1) / np.maximum(counts - 1, 1))
        total = total + (read.T * ((tap < counts).all(-1) / counts.prod(-1)).T).T
    return total


def in_bytes(values):
    return np.round(np.clip(values, 0, 1) * 255) / 255


def sample_image(layer, source_px, to_output):
    """Premultiplied colour at points of the source, and where `nearest` lies between two pixels."""
    low, size = source_window(layer)
    (left, top), (right, bottom) = np.floor(low).astype(int), np.ceil(low + size).astype(int)
    texels = premultiply(as_rgba(layer["image"])[top:bottom, left:right])
    points, size = source_px - (left, top), size_of(texels)
    if layer.get("sampling") == "nearest":
        column, row = np.moveaxis(np.clip(points, 0, size - 1).astype(int), -1, 0)
        return texels[row, column], (abs(points - np.round(points)) < 0.005).any(-1)
    level = level_size(size, to_output)
    if level != tuple(size):
        small = np.dstack([resized(plane, level) for plane in np.moveaxis(texels, 2, 0)])
        small[..., :3] /= np.maximum(small[..., 3:], 1e-9)
        texels = premultiply(in_bytes(small))
    if is_uneven(size, to_output):
        spans = reductions(to_output, source_px.clip(-1, low + size + 1)) * level / size
        return spread(texels, points * level / size, spans), False
    return bilinear(texels, points * level / size), False


def mask_values(mask):
    rgba = as_rgba(mask["image"])
    alpha = rgba[..., 3]
    channel = mask.get("channel") or ("alpha" if (alpha < 0.5).any() else "luminance")
    values = alpha if channel == "alpha" else rgba[..., :3] @ LUMINANCE * alpha
    return 1 - values if mask.get("invert") else values


def has_own_scale(given):
    return given["map"].dtype.kind != "f" or bool({"near", "far", "range"} & set(given))


def shared_range(maps):
    """Of the float maps that have none of their own. Values within 0 and 1 are depths already."""
    values = np.concatenate([[], *(given["map"].ravel() for given in maps if not has_own_scale(given))])
    values = values[np.isfinite(values)]
    return (0, 1) if ((values >= 0) & (values <= 1)).all() else (values.min(), values.max())


def depth_values(given, shared):
    pixels, near, far = given["map"], given.get("near", 0), given.get("far", 1)
    finite = np.isfinite(pixels)
    if pixels.dtype.kind != "f":
        ends = 0, np.iinfo(pixels.dtype).max
    else:
        ends = (pixels[finite].min(), pixels[finite].max()) if has_own_scale(given) else shared
    first, last = np.array(given.get("range") or (ends if given["white"] == "far" else ends[::-1]), float)
    farness = ((np.where(finite, pixels, last) - first) / (last - first)).clip(0, 1)
    return near + (far - near) * farness
