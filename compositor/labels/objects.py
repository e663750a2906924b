"""The labels of one picture."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Bitmap = NDArray[np.bool_]


class Footprint(NamedTuple):
    """A mask, cut to its box. An empty one has the box (0, 0, 0, 0)."""

    left: int
    top: int
    pixels: Bitmap
    area: int

    @classmethod
    def around(cls, pixels: Bitmap, left: int = 0, top: int = 0) -> Self:
        rows = np.flatnonzero(pixels.any(axis=1))
        if not len(rows):
            return cls(0, 0, np.zeros((0, 0), bool), 0)
        band = pixels[rows[0] : rows[-1] + 1]
        columns = np.flatnonzero(band.any(axis=0))
        cut = band[:, columns[0] : columns[-1] + 1]
        return cls(left + int(columns[0]), top + int(rows[0]), cut, int(np.count_nonzero(band)))

    @property
    def box(self) -> tuple[int, int, int, int]:
        """Left, top, right and bottom. The last two lie just past its pixels."""
        height, width = self.pixels.shape
        return self.left, self.top, self.left + width, self.top + height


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

    def __repr__(self) -> str:
        return f"<Labels of {len(self.objects)} objects in {self.width}×{self.height}>"

    def _masks(self, footprints: Iterable[Footprint]) -> Bitmap:
        masks = np.zeros((len(self.objects), self.height, self.width), bool)
        for mask, footprint in zip(masks, footprints, strict=True):
            left, top, right, bottom = footprint.box
            mask[top:bottom, left:right] = footprint.pixels
        return masks
