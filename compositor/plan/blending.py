"""What each blend mode asks of a plan."""

from collections.abc import Iterable
from typing import get_args

from compositor.scene.values import Blend

_OPERATORS: dict[str, tuple[str, str] | None] = {
    "source-in": ("dst-alpha", "zero"),
    "source-out": ("one-minus-dst-alpha", "zero"),
    "source-atop": ("dst-alpha", "one-minus-src-alpha"),
    "destination-over": ("one-minus-dst-alpha", "one"),
    "destination-in": ("zero", "src-alpha"),
    "destination-out": ("zero", "one-minus-src-alpha"),
    "destination-atop": ("one-minus-dst-alpha", "src-alpha"),
    "xor": ("one-minus-dst-alpha", "one-minus-src-alpha"),
    "lighter": None,  # A float target would not clamp the sum.
    "copy": ("one", "zero"),
}
OPERATORS = frozenset(_OPERATORS)

# Twins: the constants in wgsl/lib/modes.wgsl and wgsl/lib/composite.wgsl.
_MIXING = [mode for mode in get_args(Blend) if mode not in OPERATORS and mode != "pass-through"]
MODES = {mode: number for number, mode in enumerate([*_MIXING, *_OPERATORS, "pass-through", "blend-func"])}

OVER = "one", "one-minus-src-alpha"
# These change the backdrop even where the layer is clear.
UNBOUNDED = frozenset({"source-in", "source-out", "destination-in", "destination-atop", "copy"})
# These divide, or jump, so half precision in the backdrop could grow into whole levels.
EXACTING = frozenset({"color-dodge", "color-burn", "vivid-light", "hard-mix", "divide", "hue", "saturation"})
# In these, fill opacity fades the colour instead of the layer.
FADING = frozenset(
    {
        *("color-burn", "linear-burn", "color-dodge", "linear-dodge"),
        *("vivid-light", "linear-light", "hard-mix", "difference"),
    }
)


def hardware_factors(mode: str, atop: bool) -> tuple[str, str] | None:
    """None where only a shader can blend. `atop` blends as though the backdrop were opaque, and keeps its alpha."""
    if mode == "multiply" and atop:
        return "dst", "one-minus-src-alpha"
    if mode == "normal":
        return _OPERATORS["source-atop"] if atop else OVER
    if atop:
        return None
    return ("one", "one-minus-src") if mode == "screen" else _OPERATORS.get(mode)


def mode_bits(modes: Iterable[str]) -> int:
    """Twin: USED_MODES in wgsl/lib/modes.wgsl. The operators share a bit."""
    return sum(
        {1 << min(MODES[mode], len(_MIXING)) for mode in modes if mode not in ("normal", "pass-through")}
    )
