"""Transfer functions, from a file's numbers to linear light, and the curve that brings HDR into range.

Light is counted so that 1 is the white of paper. In HDR that is 203 nits, as in ITU-R BT.2408.
"""

import math
from collections.abc import Callable

import numpy as np

from compositor.util.srgb import Floats

Curve = Callable[[Floats], Floats]

WHITE_NITS = 203
USUAL_PEAK_NITS = 1000


def linear(values: Floats) -> Floats:
    return values


def power(gamma: float, white: float = 1) -> Curve:
    return lambda values: np.maximum(values, 0) ** gamma * white


def logarithmic(decades: float) -> Curve:
    return lambda values: np.where(values > 0, 10 ** (decades * (values - 1)), 0)


def decode_smpte_240(values: Floats) -> Floats:
    return np.where(values < 0.0912, values / 4, ((np.maximum(values, 0) + 0.1115) / 1.1115) ** (1 / 0.45))


def decode_pq(values: Floats) -> Floats:
    root = values.clip(0, 1) ** (1 / 78.84375)
    ratio = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
    return np.asarray(ratio ** (1 / 0.1593017578125) * (10_000 / WHITE_NITS))


def decode_hlg(values: Floats) -> Floats:
    """The scene's light, from 0 to 1. `displayed_hlg` comes next."""
    values = values.clip(0, 1)
    return np.where(
        values <= 0.5, values**2 / 3, (np.exp((values - 0.55991073) / 0.17883277) + 0.28466892) / 12
    )


def displayed_hlg(light: Floats) -> Floats:
    """What a display of the usual peak makes of the scene's red, green and blue."""
    luminance = light @ np.array([0.2627, 0.678, 0.0593], np.float32)
    return np.asarray(light * (luminance**0.2 * (USUAL_PEAK_NITS / WHITE_NITS))[..., None])


def making_headroom(peak: float) -> Curve:
    """The tone curve that browsers give PQ and HLG: white is dimmed, by half at most, to leave room above it."""
    white = 1 - min(math.log(peak) / math.log(USUAL_PEAK_NITS / WHITE_NITS), 1) / 2
    # Above white runs a quadratic Bézier curve to (peak, 1), which sets out along the line below.
    middle_y = 0.35 * white + 0.65
    middle_x = middle_y / white
    a, b = 1 - 2 * middle_x + peak, 2 * (middle_x - 1)

    def curve(light: Floats) -> Floats:
        above = light.clip(1, peak) - 1
        t = 2 * above / (b + np.sqrt(np.maximum(b * b + 4 * a * above, 0)))
        return np.where(light <= 1, light * white, (1 - t) ** 2 * white + 2 * t * (1 - t) * middle_y + t * t)

    return curve
