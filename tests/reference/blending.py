"""Blend modes and operators, after W3C Compositing and Blending Level 1. `b` is behind, `s` is the source."""

from itertools import product

import numpy as np

from tests.reference.color import split

LEVEL = 1 / 255


def _quotient(top, bottom):
    return np.where(top <= 1e-9, 0, np.minimum(1, top / np.maximum(bottom, 1e-12)))


def _dodge(b, s):
    return _quotient(b, 1 - s)


def _burn(b, s):
    return 1 - _quotient(1 - b, s)


def _hard_light(b, s):
    return np.where(s <= 0.5, 2 * b * s, 1 - 2 * (1 - b) * (1 - s))


def _soft_light(b, s):
    lifted = np.where(b <= 0.25, ((16 * b - 12) * b + 4) * b, np.sqrt(b))
    return np.where(s <= 0.5, b - (1 - 2 * s) * b * (1 - b), b + (2 * s - 1) * (lifted - b))


def _vivid_light(b, s):
    """Unlike burn and dodge by themselves, a black or white source wins."""
    inner = np.where(s <= 0.5, _burn(b, 2 * s), _dodge(b, 2 * s - 1))
    return np.where(abs(s - 0.5) > 0.5 - 1e-9, s.round(), inner)


def _lum(c):
    return (c @ [0.3, 0.59, 0.11])[..., None]


def _sat(c):
    return np.ptp(c, axis=-1, keepdims=True)


def _with_lum(c, lum):
    c = c + lum - _lum(c)
    low, high = c.min(-1, keepdims=True), c.max(-1, keepdims=True)
    c = np.where(low < 0, lum + (c - lum) * lum / np.maximum(lum - low, 1e-12), c)
    return np.where(high > 1, lum + (c - lum) * (1 - lum) / np.maximum(high - lum, 1e-12), c)


def _with_sat(c, sat):
    return np.where(_sat(c) > 1e-9, (c - c.min(-1, keepdims=True)) * sat / np.maximum(_sat(c), 1e-9), 0)


CSS_MODES = {
    "normal": lambda b, s: s,
    "multiply": lambda b, s: b * s,
    "screen": lambda b, s: b + s - b * s,
    "overlay": lambda b, s: _hard_light(s, b),
    "darken": np.minimum,
    "lighten": np.maximum,
    "color-dodge": _dodge,
    "color-burn": _burn,
    "hard-light": _hard_light,
    "soft-light": _soft_light,
    "difference": lambda b, s: abs(b - s),
    "exclusion": lambda b, s: b + s - 2 * b * s,
    "hue": lambda b, s: _with_lum(_with_sat(s, _sat(b)), _lum(b)),
    "saturation": lambda b, s: _with_lum(_with_sat(b, _sat(s)), _lum(b)),
    "color": lambda b, s: _with_lum(s, _lum(b)),
    "luminosity": lambda b, s: _with_lum(b, _lum(s)),
}
MODES = CSS_MODES | {
    "linear-burn": lambda b, s: np.maximum(b + s - 1, 0),
    "linear-dodge": lambda b, s: np.minimum(b + s, 1),
    "darker-color": lambda b, s: np.where(_lum(s) < _lum(b), s, b),
    "lighter-color": lambda b, s: np.where(_lum(s) > _lum(b), s, b),
    "vivid-light": _vivid_light,
    "linear-light": lambda b, s: np.clip(b + 2 * s - 1, 0, 1),
    "pin-light": lambda b, s: np.where(s <= 0.5, np.minimum(b, 2 * s), np.maximum(b, 2 * s - 1)),
    "hard-mix": lambda b, s: np.where(abs(b + s - 1) < 1e-9, b > 0.5, b + s > 1) * 1.0,
    "subtract": lambda b, s: np.maximum(b - s, 0),
    "divide": _quotient,
}
# The source that changes nothing.
NEUTRALS = {"color-burn": 1, "linear-burn": 1, "vivid-light": 0.5, "linear-light": 0.5}
NEUTRALS |= {"color-dodge": 0, "linear-dodge": 0, "difference": 0}
# Each of these jumps somewhere: at a comparison, at 0 / 0, or at grey, which has no hue.
STEP_LIKE = {
    *("hard-mix", "darker-color", "lighter-color", "hue", "saturation"),
    *("color-dodge", "color-burn", "vivid-light", "divide"),
}

# Porter and Duff: the shares kept of the source and of the backdrop, from their alphas.
OPERATORS = {
    "source-in": lambda s, b: (b, 0),
    "source-out": lambda s, b: (1 - b, 0),
    "source-atop": lambda s, b: (b, 1 - s),
    "destination-over": lambda s, b: (1 - b, 1),
    "destination-in": lambda s, b: (0, s),
    "destination-out": lambda s, b: (0, 1 - s),
    "destination-atop": lambda s, b: (1 - b, s),
    "xor": lambda s, b: (1 - b, 1 - s),
    "lighter": lambda s, b: (1, 1),
    "copy": lambda s, b: (1, 0),
}


def blend(mode, backdrop, source):
    source_alpha, backdrop_alpha = source[..., 3:], backdrop[..., 3:]
    if mode in OPERATORS:
        of_source, of_backdrop = OPERATORS[mode](source_alpha, backdrop_alpha)
        return np.minimum(source * of_source + backdrop * of_backdrop, 1)
    result = source + backdrop * (1 - source_alpha)
    if mode != "normal":
        b, s = split(backdrop)[0], split(source)[0]
        result[..., :3] += source_alpha * backdrop_alpha * (MODES[mode](b, s) - s)
    return result


def blend_filled(mode, backdrop, source, fill):
    """Photoshop's fill opacity, which in eight modes fades the colour instead of the layer."""
    result = blend(mode, backdrop, source * fill)
    if np.all(fill == 1) or mode not in (*NEUTRALS, "hard-mix"):
        return result
    (b, backdrop_alpha), (s, source_alpha) = split(backdrop), split(source)
    if mode == "hard-mix":
        wanted = np.clip((b - fill * (1 - s)) / (1 - fill), 0, 1)
    else:
        wanted = MODES[mode](b, NEUTRALS[mode] + fill * (s - NEUTRALS[mode]))
    result[..., :3] += source_alpha * backdrop_alpha * (wanted - b - fill * (MODES[mode](b, s) - b))
    return result


def near_a_step(mode, backdrop, source):
    """Where one level more or less in the inputs moves the result by more than six."""
    found = np.zeros(backdrop.shape[:-1], bool)
    if mode not in STEP_LIKE:
        return found
    both = (backdrop[..., 3] * source[..., 3]) > 0
    (b, backdrop_alpha), (s, source_alpha) = split(backdrop[both]), split(source[both])
    exact, swing = MODES[mode](b, s), 0
    nudges = np.eye(3) if mode in ("hue", "saturation") else np.ones((1, 3))
    for nudge, db, ds in product(nudges * LEVEL, (-1, 1), (-1, 1)):
        moved = MODES[mode](np.clip(b + db * nudge, 0, 1), np.clip(s + ds * nudge, 0, 1))
        swing = np.maximum(swing, abs(moved - exact).max(-1))
    found[both] = (swing > 6 * LEVEL) & (swing * (backdrop_alpha * source_alpha)[:, 0] > LEVEL)
    return found
