"""The labels of one picture."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from compositor.errors import InvalidInput

Bitmap = NDArray[np.bool_]


class Footprint(NamedTuple):
    """A mask, as the runs in its box. An empty one has the box (0, 0, 0, 0)."""

    left: int
    top: int
    width: int
    height: int
    flips: NDArray[np.int64]
    """Where a run starts or ends, counted down the box's columns, each of which has one clear pixel added."""
    area: int

    @classmethod
    def around(cls, pixels: Bitmap, left: int = 0, top: int = 0) -> Self:
        changes = np.zeros((len(pixels) + 1, pixels.shape[1]), bool)
        changes[:-1] = pixels
        changes[1:] ^= pixels
        if not len(places := changes.ravel().nonzero()[0]):
            return cls(0, 0, 0, 0, np.zeros(0, np.int64), 0)
        down = places // pixels.shape[1]
        across = places - down * pixels.shape[1]
        above, height, first = down.item(0), down.item(-1) - down.item(0), int(across.min())
        flips = across * (height + 1) + down - (first * (height + 1) + above)
        flips.sort()
        area = int((flips[1::2] - flips[::2]).sum())
        return cls(left + first, top + above, flips.item(-1) // (height + 1) + 1, height, flips, area)

    @property
    def box(self) -> tuple[int, int, int, int]:
        """Left, top, right and bottom. The last two lie just past its pixels."""
        return self.left, self.top, self.left + self.width, self.top + self.height

    @property
    def pixels(self) -> Bitmap:
        """Those in its box, made each time."""
        runs = np.diff(self.flips, prepend=0, append=self.width * (self.height + 1))
        columns: Bitmap = (np.arange(len(runs)) % 2 == 1).repeat(runs).reshape(self.width, self.height + 1)
        return columns[:, :-1].T


class LabelledObject(NamedTuple):
    layer: str
    label: str
    visible: Footprint
    whole: Footprint
    """As if nothing were in front of it, but still within the picture."""

    @property
    def visible_fraction(self) -> float:
        return self.visible.area / self.whole.area if self.whole.area else 0.0


@dataclass(frozen=True, repr=False)
class Labels:
    """N objects in document order. Each array is made when it is asked for, and is the caller's own."""

    width: int
    height: int
    objects: list[LabelledObject]
    _depth: Callable[[], NDArray[np.float32]] | None = field(default=None, compare=False)

    @property
    def names(self) -> list[str]:
        """Each object's label."""
        return [each.label for each in self.objects]

    @property
    def masks(self) -> Bitmap:
        """Bool N×H×W."""
        return self._masks(each.visible for each in self.objects)

    @property
    def whole_masks(self) -> Bitmap:
        return self._masks(each.whole for each in self.objects)

    @property
    def boxes(self) -> NDArray[np.float32]:
        """Float32 N×4: left, top, right, bottom, as torchvision takes them."""
        return np.array([each.visible.box for each in self.objects], np.float32).reshape(-1, 4)

    @property
    def whole_boxes(self) -> NDArray[np.float32]:
        return np.array([each.whole.box for each in self.objects], np.float32).reshape(-1, 4)

    @property
    def areas(self) -> NDArray[np.int64]:
        return np.array([each.visible.area for each in self.objects], np.int64)

    @property
    def visible_fractions(self) -> NDArray[np.float32]:
        return np.array([each.visible_fraction for each in self.objects], np.float32)

    @property
    def depth(self) -> NDArray[np.float32]:
        """Float32 H×W: the depth of each pixel's owner, labelled or not, and 1 where it has none."""
        if self._depth is None:
            raise InvalidInput("these labels came as COCO, which holds no depth: make them in this process")
        return self._depth()

    def __repr__(self) -> str:
        return f"<Labels of {len(self.objects)} objects in {self.width}×{self.height}>"

    def _masks(self, footprints: Iterable[Footprint]) -> Bitmap:
        masks = np.zeros((len(self.objects), self.height, self.width), bool)
        for mask, footprint in zip(masks, footprints, strict=True):
            left, top, right, bottom = footprint.box
            mask[top:bottom, left:right] = footprint.pixels
        return masks
