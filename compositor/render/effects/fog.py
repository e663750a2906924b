"""Fades a layer to the fog's colour by its depth at each pixel."""

from compositor.devices.declarations import WGSL
from compositor.render.display_list.builder import Node
from compositor.render.display_list.draws import Draw, Entry
from compositor.render.effects.adjust import in_srgb
from compositor.render.effects.parallax import at_depth
from compositor.scene.depth import Fog
from compositor.scene.values import parse_color


def fogged(node: Node, fog: Fog, draw: Draw) -> Draw:
    slope = 1 / (fog.end - fog.start)
    step = Entry(WGSL.STEP_FOG, (*parse_color(fog.color), -fog.start * slope, slope, 0, 0))
    return in_srgb(node, at_depth(node, draw), step)
