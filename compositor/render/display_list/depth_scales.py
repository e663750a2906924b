"""Which values of each depth map lie at its near and far ends.

Float maps share one scale, so that passes of one render meet where they should. If all of them lie within 0 and 1,
they are depths already.
"""

from functools import cached_property

from compositor.assets import maps
from compositor.errors import InvalidInput, blaming
from compositor.render.layout.boxes import Boxes
from compositor.scene.depth import DepthMap
from compositor.scene.document import Layer


class DepthScales:
    def __init__(self, boxes: Boxes) -> None:
        self._boxes, self._library = boxes, boxes.files.library

    def ends(self, layer: Layer, depth: DepthMap) -> tuple[float, float]:
        if depth.range:
            return depth.range
        low, high, is_float, _ = self.extent(layer, depth)
        if is_float and not depth.has_own_scale:
            low, high = self.shared
        low, high = (low, high) if low < high else (low, low + max(1, abs(low))) if low == high else (0, 1)
        return (high, low) if white_is_near(self._boxes, layer, depth) else (low, high)

    @cached_property
    def shared(self) -> tuple[float, float]:
        mapped = ((layer, layer.depth) for layer in self._boxes.mapped if isinstance(layer.depth, DepthMap))
        extents = [self.extent(layer, depth) for layer, depth in mapped if not depth.has_own_scale]
        floats = [extent for extent in extents if extent.is_float]
        low, high = (
            min((each.least for each in floats), default=0),
            max((each.greatest for each in floats), default=1),
        )
        return (0, 1) if low >= 0 and high <= 1 else (low, high)

    def extent(self, layer: Layer, depth: DepthMap) -> maps.Extent:
        source = self._boxes.files.image(depth.map, layer, "depth.map").source

        def measure() -> maps.Extent:
            return maps.depth_extent(self._library.depth_map(source, depth.channel is not None))

        with blaming(layer.id, "depth.map"):
            return self._library.cache.get(("depth extent", source.id, depth.channel), measure)


def white_is_near(boxes: Boxes, layer: Layer, depth: DepthMap) -> bool:
    """A file's own depth always grows with distance."""
    with blaming(layer.id, "depth.map"):
        if boxes.files.library.has_depth(boxes.files.image(depth.map, layer, "depth.map").source):
            return False
    if depth.white is None and depth.range is None:
        raise InvalidInput(
            "say whether white is near or far: this file has no depth of its own", layer.id, "depth.white"
        )
    return depth.white == "near"
