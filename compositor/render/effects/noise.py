"""A sensor's noise, as a colour step: see wgsl/lib/noise.wgsl."""

from compositor.devices.declarations import WGSL
from compositor.render.display_list.builder import Node
from compositor.render.display_list.draws import Draw, Entry, Graphic
from compositor.render.effects.adjust import in_srgb
from compositor.util.rects import Rect


def noisy(node: Node, below: Graphic, rect: Rect) -> Draw | None:
    given, draw = node.layer.noise, below(rect)
    if not (draw and given and given.amount):
        return draw
    # An f32 holds only half of a seed exactly.
    return in_srgb(node, draw, Entry(WGSL.STEP_NOISE, (given.amount, *divmod(given.seed, 2**16), 0)))
