"""The Z channel of an OpenEXR file."""

import numpy as np
from numpy.typing import NDArray

from compositor.devices.declarations import WGSL
from compositor.devices.protocol import Texels
from compositor.render.execution.drawing import Drawing
from compositor.render.in_view import SceneInView
from compositor.render.painting.hits import Rule, hit_map

_NEAREST = 1e-6  # Readers take a Z of 0 for nothing.


def distances_in(in_view: SceneInView, drawing: Drawing) -> NDArray[np.float32]:
    """In the units of the scene's float depth maps, or else from 0 to 1. Where there is nothing it is infinite."""
    rule, (near, far) = Rule(in_view.view.threshold), in_view.content.depth_scales.shared
    drawn = drawing.draw(
        in_view,
        lambda painter, rect: hit_map(rule, WGSL.RECORD_FRAGMENT, painter, rect),
        Texels.empty(in_view.rect),
    )
    depths = drawn.words[0].view(np.float32)
    return np.where(depths < 0, np.float32(np.inf), np.maximum(near + depths * (far - near), _NEAREST))
