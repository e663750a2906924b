"""Photoshop's colour steps that mix a pixel's channels, as entries of the table."""

import numpy as np

from compositor.assets.color.spaces import D50, xyz_to_srgb
from compositor.devices.declarations import WGSL
from compositor.errors import InvalidInput, blaming
from compositor.render.display_list.builder import Node
from compositor.render.display_list.draws import Entry
from compositor.render.display_list.gradients import ramps_of
from compositor.render.layout.geometry import Floats
from compositor.scene.adjust import Adjustment, ColorBalance, PhotoFilter, SelectiveColor
from compositor.scene.paint import placed
from compositor.scene.values import FileLike, parse_color
from compositor.util.srgb import decode_srgb

# From linear sRGB, at D50.
_TO_XYZ = np.linalg.inv(xyz_to_srgb(D50))
# By the sign that `with_inks_changed` picks them by.
_RANGES = {
    1: ("reds", "greens", "blues"),
    -1: ("cyans", "magentas", "yellows"),
    0: ("whites", "neutrals", "blacks"),
}


def step_of(given: Adjustment, node: Node) -> Entry | None:
    """None if it is not one of these."""
    if given.threshold is not None:
        edge = (given.threshold - 0.5) / 255 - 1e-5
        return Entry(WGSL.STEP_GRADIENT_MAP, ramps_of([(edge, "black"), (edge, "white")]))
    if given.gradient_map:
        return Entry(WGSL.STEP_GRADIENT_MAP, ramps_of(placed(given.gradient_map)))
    if given.color_balance:
        return _color_balance(given.color_balance)
    if vibrance := given.vibrance:
        spared = 1 if vibrance.amount > 0 else 0.75
        return Entry(WGSL.STEP_VIBRANCE, (vibrance.amount, spared, 1 + vibrance.saturation, 0))
    if given.selective_color:
        return _selective_color(given.selective_color)
    if given.photo_filter:
        return _photo_filter(given.photo_filter)
    if greys := given.black_and_white:
        rows = [(*(getattr(greys, name) for name in _RANGES[sign]), 0) for sign in (1, -1)]
        return Entry(WGSL.STEP_BLACK_AND_WHITE, [*rows, parse_color(greys.tint or "black")])
    return None if given.lookup is None else _lookup(given.lookup, node)


def _color_balance(given: ColorBalance) -> Entry:
    """Levels for each channel: shadows move its black, highlights its white, and midtones its gamma."""
    dark, middle, light = np.array([given.shadows, given.midtones, given.highlights], float)
    if given.keep_luminosity:
        dark, middle, light = (
            dark - dark.max(),
            middle - (middle.max() + middle.min()) / 2,
            light - light.min(),
        )
    else:
        dark, middle, light = np.minimum(dark, 0), middle + (dark + light) / 2, np.maximum(light, 0)
    gain = 255 / np.maximum(255 - 100 * (light - dark), 1)
    return Entry(WGSL.STEP_LEVELS, np.c_[[-dark * 100 / 255, gain, 0.5**middle, [0] * 3, [1] * 3], [0] * 5])


def _selective_color(given: SelectiveColor) -> Entry:
    rows = [
        (*((-1 - ink) * inks[3] - ink for ink in inks[:3]), not given.absolute, *np.eye(3)[at], sign)
        for sign, names in _RANGES.items()
        for at, name in enumerate(names)
        if (inks := getattr(given, name))
    ]
    return Entry(WGSL.STEP_SELECTIVE_COLOR, rows)


def _photo_filter(given: PhotoFilter) -> Entry:
    """Coloured glass, which multiplies in XYZ."""
    glass = _TO_XYZ @ decode_srgb(np.array(parse_color(given.color)[:3])) / _TO_XYZ.sum(1)
    matrix = np.linalg.solve(_TO_XYZ, (1 + (glass - 1) * given.density)[:, None] * _TO_XYZ)
    return Entry(WGSL.STEP_PHOTO_FILTER, np.c_[matrix, [given.keep_luminosity] * 3])


def _lookup(file: FileLike, node: Node) -> Entry:
    files = node.content.boxes.files
    source, info = files.image(file, node.layer, "adjust.lookup")
    with blaming(node.layer.id, "adjust.lookup"):
        if info.media_type != "application/x-cube":
            raise InvalidInput(f"a lookup table is a .cube file, and this is {info.media_type}")
        node.builder.spend(16 * info.width * info.height)
        table = files.library.cache.get(("lookup", source.id), lambda: _cube(files.library.samples(source)))
    return Entry(WGSL.STEP_LOOKUP, table)


def _cube(samples: Floats) -> Floats:
    """Its side, and then its colours."""
    colors = np.vstack([[samples.shape[1]] * 3, samples.reshape(-1, 3)], dtype=np.float32)
    return np.pad(colors, ((0, 0), (0, 1)))
