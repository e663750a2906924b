"""Colour steps as entries of the table, which wgsl/lib/adjust.wgsl reads."""

from collections.abc import Callable

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.render.display_list.builder import Node
from compositor.render.display_list.draws import Draw, Entry, Graphic
from compositor.render.display_list.lists import Filter, Offscreen, filtered
from compositor.render.effects import mixes
from compositor.render.effects.blur import blur, reach_of, sigma_of
from compositor.render.layout.geometry import Floats, turned
from compositor.scene.adjust import Adjustment, Curves, Exposure, HueSaturation, Levels, Sharpen
from compositor.scene.values import parse_color
from compositor.util.rects import Rect, grown
from compositor.util.spline import spline

# From W3C Filter Effects.
_TO_GREY = np.array([[0.213, 0.715, 0.072]] * 3)
_HUE_SINE = np.array([[-0.213, -0.715, 0.928], [0.143, 0.140, -0.283], [-0.787, 0.715, 0.072]])
_CHANNELS = {"red": [0], "green": [1], "blue": [2], "rgb": [0, 1, 2]}
_KEEP = np.eye(3)

Means = Callable[[str], Offscreen | None]
"""The mean colour of the layer with an id."""


def adjusted(node: Node, below: Graphic, rect: Rect, means: Means = lambda _: None) -> Draw | None:
    if (draw := below(wider := grown(rect, margin_of(node)))) is None:
        return None
    steps = list[Entry]()
    for given in node.layer.adjust or ():
        if sharpen := given.sharpening:
            draw = in_srgb(node, draw, *steps) if steps else draw
            draw, steps = _sharpening(node, draw, sharpen, wider)
        elif match := given.matching:
            if (own := means(node.layer.name)) and (other := means(match.layer)):
                gains = filtered([own, other], [Filter("match_gains", own.rect, 4, (match.amount, 0, 0, 0))])
                steps.append(Entry(WGSL.STEP_MATCH, (), gains))
        else:
            steps.append(mixes.step_of(given, node) or _step(given))
    return in_srgb(node, draw, *steps)


def margin_of(node: Node) -> float:
    radii = (sharpen.radius for step in node.layer.adjust or () if (sharpen := step.sharpening))
    return sum(max(map(reach_of, sigma_of(node, radius, "adjust.sharpen"))) for radius in radii)


def _sharpening(node: Node, draw: Draw, given: Sharpen, rect: Rect) -> tuple[Draw, list[Entry]]:
    """The graphic so far is drawn once, for its blur and for itself."""
    source = node.builder.offscreen([draw])
    blurred, to_output = blur(source, sigma_of(node, given.radius, "adjust.sharpen"), rect)
    shrunk = (1, 1) if to_output is None else 1 / to_output.diagonal()[:2]
    step = Entry(WGSL.STEP_SHARPEN, (given.amount, *shrunk, node.builder.linear), blurred)
    return node.showing(source, rect) or draw, [step]


def in_srgb(node: Node, draw: Draw, *steps: Entry) -> Draw:
    if node.builder.linear and not draw.prims["flags"][0] & WGSL.TO_LINEAR:
        return draw.then(Entry(WGSL.STEP_TO_SRGB), *steps, set_flags=WGSL.TO_LINEAR)
    return draw.then(*steps)


def _step(given: Adjustment) -> Entry:
    if given.levels:
        return _levels(given.levels)
    if given.curves:
        return _curves(given.curves)
    if given.hue_saturation:
        return _hue_saturation(given.hue_saturation)
    if given.exposure is not None:
        exposure = given.exposure if isinstance(given.exposure, Exposure) else Exposure(stops=given.exposure)
        return Entry(WGSL.STEP_EXPOSURE, (2**exposure.stops, exposure.offset, 1 / exposure.gamma, 0))
    matrix, offset = _affine(given)
    return Entry(WGSL.STEP_MATRIX, np.column_stack([matrix, np.broadcast_to(offset, 3)]))


def _affine(given: Adjustment) -> tuple[Floats, float | Floats]:
    if given.matrix:
        rows = np.array(given.matrix)
        return rows[:, :3], rows[:, 3]
    if given.brightness is not None:
        return _KEEP * given.brightness, 0
    if given.contrast is not None:
        return _KEEP * given.contrast, (1 - given.contrast) / 2
    if given.saturation is not None:
        return _TO_GREY + (_KEEP - _TO_GREY) * given.saturation, 0
    if given.hue is not None:
        turn = turned(given.hue)
        return _TO_GREY + (_KEEP - _TO_GREY) * turn.real + _HUE_SINE * turn.imag, 0
    if given.invert is not None:
        return _KEEP * (1 - 2 * given.invert), given.invert
    *rgb, strength = parse_color(given.tint or given.overlay or "")
    if given.tint:
        return np.diag(1 + (np.array(rgb) - 1) * strength), 0
    return _KEEP * (1 - strength), np.array(rgb) * strength


def _levels(levels: Levels) -> Entry:
    rows = np.tile([[0.0], [1], [1], [0], [1]], 4)
    gain = 255 / (levels.white - levels.black)
    own = levels.black / 255, gain, 1 / levels.gamma, levels.out_black / 255, levels.out_white / 255
    rows[:, _CHANNELS[levels.channel]] = np.array(own)[:, None]
    return Entry(WGSL.STEP_LEVELS, rows)


def _hue_saturation(given: HueSaturation) -> Entry:
    """The shifts of all hues, then two rows for each range: where it lies, and its own shifts."""
    saturation = given.saturation if given.colorize else _saturation_gain(given.saturation)
    rows = [(given.hue / 360, saturation, given.lightness, float(given.colorize))]
    for part in given.ranges or ():
        start, *others = (hue / 360 for hue in part.hues)
        rise, fall, end = ((hue - start) % 1 for hue in others)
        boost = _saturation_gain(part.saturation)
        rows += [(start, rise, fall, end), (part.hue / 360, boost - 1, part.lightness, 0)]
    return Entry(WGSL.STEP_HUE, rows)


def _saturation_gain(shift: float) -> float:
    return 1 / (1 - shift * 254 / 255) if shift > 0 else 1 + shift


def _curves(curves: Curves) -> Entry:
    levels = np.tile(np.arange(256.0)[:, None], 4)
    for name, channels in _CHANNELS.items():
        if points := getattr(curves, name):
            levels[:, channels] = spline(points, levels[:, channels]).clip(0, 255)
    return Entry(WGSL.STEP_CURVES, levels / 255)
