"""The labels of one picture."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from compositor.errors import InvalidInput
from compositor.labels.keypoints import Keypoint, in_order
from compositor.labels.oriented import oriented_box
from compositor.util.runs import Runs

Bitmap = NDArray[np.bool_]


class Footprint(NamedTuple):
    """A mask, as its runs."""

    box: tuple[int, int, int, int]
    """Left, top, right and bottom. The last two lie just past its pixels. All are 0 if it has none."""
    area: int
    runs: NDArray[np.int32]
    """Three rows: each run's column, its top, and the line just past it."""

    @classmethod
    def each_of(cls, runs: Runs) -> list[Self]:
        boxes = zip(*(edges.tolist() for edges in runs.boxes()), strict=True)
        tables = (runs.table[:, start:end] for start, end in pairwise(runs.firsts.tolist()))
        return list(map(cls, boxes, runs.areas().tolist(), tables))

    @classmethod
    def around(cls, pixels: Bitmap, left: int = 0, top: int = 0) -> Self:
        columns, lines = np.diff(pixels.T, prepend=False, append=False).nonzero()
        table = np.array([columns[::2] + left, lines[::2] + top, lines[1::2] + top], np.int32)
        return cls.each_of(Runs(table, np.array([0, table.shape[1]])))[0]

    @property
    def pixels(self) -> Bitmap:
        """Those in its box, made each time."""
        (left, top, right, bottom), (columns, *lines) = self.box, self.runs
        ends = np.empty(2 * len(columns) + 2, np.intp)
        heads = (columns - np.intp(left)) * (bottom - top) - top
        ends[0], ends[-1] = 0, (right - left) * (bottom - top)
        ends[1:-1:2], ends[2::2] = heads + lines[0], heads + lines[1]
        (is_set := np.zeros(len(ends) - 1, bool))[1::2] = True
        return is_set.repeat(ends[1:] - ends[:-1]).reshape(right - left, bottom - top).T

    @property
    def window(self) -> tuple[slice, slice]:
        left, top, right, bottom = self.box
        return np.s_[top:bottom, left:right]


def depths_of(width: int, height: int, flats: Iterable[tuple[float, Footprint]]) -> NDArray[np.float32]:
    depths = np.ones((height, width), np.float32)
    for depth, footprint in flats:
        depths[footprint.window][footprint.pixels] = depth
    return depths


class LabelledObject(NamedTuple):
    layer: str
    label: str
    visible: Footprint
    whole: Footprint
    """As if nothing were in front of it, but still within the picture."""
    in_frame_fraction: float = 1.0
    """The share of it that is inside the picture, hidden or not."""
    keypoints: Mapping[str, Keypoint] = {}
    """Those that are in the picture."""

    @property
    def visible_fraction(self) -> float:
        return self.visible.area / self.whole.area if self.whole.area else 0.0


@dataclass(frozen=True, repr=False)
class Labels:
    """N objects in document order. Each array is made when it is asked for, and is the caller's own."""

    width: int
    height: int
    objects: list[LabelledObject]
    keypoint_names: list[str] = field(default_factory=list)
    """The K names that the scene has, as they are first written."""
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
    def in_frame_fractions(self) -> NDArray[np.float32]:
        return np.array([each.in_frame_fraction for each in self.objects], np.float32)

    @property
    def oriented_boxes(self) -> NDArray[np.float32]:
        """Float32 N×4×2: the corners of the least rectangle around each mask, clockwise."""
        return np.array([oriented_box(each.visible.runs) for each in self.objects], np.float32).reshape(
            -1, 4, 2
        )

    @property
    def keypoints(self) -> NDArray[np.float32]:
        """Float32 N×K×3: x, y, and 2 if it is visible, 1 if it is hidden or 0 if it is not in the picture."""
        return self.keypoints_named(self.keypoint_names)

    def keypoints_named(self, names: Sequence[str]) -> NDArray[np.float32]:
        """The same in an order of your own, for scenes that differ in their keypoints."""
        if isinstance(names, str):
            raise InvalidInput("should be a list", field="names")
        points = [in_order(each.keypoints, names) for each in self.objects]
        return np.array(points, np.float32).reshape(len(points), len(names), 3)

    @property
    def depth(self) -> NDArray[np.float32]:
        """Float32 H×W: the depth of each pixel's owner, labelled or not, and 1 where it has none."""
        if self._depth is None:
            raise InvalidInput("these labels were made without their depth")
        return self._depth()

    def __repr__(self) -> str:
        return f"<Labels of {len(self.objects)} objects in {self.width}×{self.height}>"

    def _masks(self, footprints: Iterable[Footprint]) -> Bitmap:
        masks = np.zeros((len(self.objects), self.height, self.width), bool)
        for mask, footprint in zip(masks, footprints, strict=True):
            mask[footprint.window] = footprint.pixels
        return masks
