"""A block of texels that the plan can name before anything is decoded."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

import numpy as np

from compositor.assets.cache import ByteCache
from compositor.assets.cells import Cells, classify
from compositor.errors import blaming
from compositor.util.pixels import Pixels


@dataclass(slots=True, eq=False)
class Bitmap:
    key: Hashable
    """Equal keys mean equal texels."""
    size: tuple[int, int]
    make: Callable[[], Pixels]
    cache: ByteCache
    wanted_by: tuple[str, str]
    """The layer and field to name if it cannot be made."""
    surely_opaque: bool = False
    passing: bool = False
    """Quick to make, and seldom wanted for long."""

    def pixels(self) -> Pixels:
        with blaming(*self.wanted_by):
            return np.ascontiguousarray(self.make())

    @property
    def is_classified(self) -> bool:
        return self.surely_opaque or ("cells", self.key) in self.cache

    def cells(self) -> Cells | None:
        """None if it is opaque all over."""
        if self.surely_opaque:
            return None
        return self.cache.get(("cells", self.key), lambda: classify(self.pixels()))
