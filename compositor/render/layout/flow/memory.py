"""What one scene of a series leaves for the next. Such scenes are never changed in place."""

from itertools import compress
from operator import is_not

from compositor.render.layout.flow.box import Frame
from compositor.scene.document import Layer


class Memory:
    """Threads may share it, since each attribute is only ever replaced whole."""

    def __init__(self) -> None:
        self.plain: list[Layer] = []
        """Layers that needed no layout."""
        self.lowered: dict[tuple[int, Frame], tuple[Layer, Layer]] = {}
        """By the identity of one of the scene's own layers and its frame: that layer, and what it became."""

    def unchecked(self, layers: list[Layer]) -> list[Layer]:
        plain = self.plain
        return [*compress(layers, map(is_not, layers, plain)), *layers[len(plain) :]] if plain else layers
