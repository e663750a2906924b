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
        """A removal or a move shifts a run of layers by one place, either way."""
        if not (plain := self.plain):
            return layers
        new, old = _unlike(layers, plain), _unlike(plain, layers)
        return min(_unlike(new, old[1:]), _unlike(new, [*old[-1:], *old]), key=len)


def _unlike(layers: list[Layer], others: list[Layer]) -> list[Layer]:
    """Those that are not the very layer at their place among the others."""
    return [*compress(layers, map(is_not, layers, others)), *layers[len(others) :]]
