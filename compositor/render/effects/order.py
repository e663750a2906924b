"""The effects that need only the layer itself, in the order in which they apply."""

from collections.abc import Callable
from typing import NamedTuple

from compositor.render.display_list.builder import Node
from compositor.render.display_list.draws import Draw, Graphic
from compositor.render.effects import adjust, blur, cutting, displace, motion_blur, noise
from compositor.util.rects import Rect


class Effect(NamedTuple):
    apply: Callable[[Node, Graphic, Rect], Draw | None]
    work: float
    """For each pixel, beside that of a plain image. If the field is a list, for each of its items."""
    margin: Callable[[Node], float] = lambda _: 0
    """How far it reads, and spreads."""
    moves_hits: bool = True


EFFECTS = {
    "displace": Effect(displace.displaced, 3, displace.margin_of),
    "adjust": Effect(adjust.adjusted, 1, adjust.margin_of, moves_hits=False),
    "radius": Effect(cutting.rounded, 0.3),
    "blur": Effect(blur.blurred, 12, blur.margin_of, moves_hits=False),
    "motion_blur": Effect(motion_blur.motion_blurred, 30, motion_blur.margin_of, moves_hits=False),
    "noise": Effect(noise.noisy, 1, moves_hits=False),
    "printed_on": Effect(displace.printed, 25, displace.margin_of),
    "mask": Effect(cutting.masked, 0.5),
}
"""Each under the field that asks for it."""
UNSEEN_BY_HITS = tuple(field for field, effect in EFFECTS.items() if not effect.moves_hits)
