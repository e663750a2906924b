"""Takes plans to the device, and brings arrays back."""

import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from compositor.plan.canvas import Item
from compositor.plan.geometry import Rect, size_of
from compositor.plan.picking.passes import Passes
from compositor.plan.picking.solo import solo_sheets
from compositor.plan.schedule import schedule
from compositor.plan.slices import Slice, sliced
from compositor.plan.stage import Stage
from compositor.plan.steps import Surface
from compositor.settings import Settings
from compositor.util import watch
from compositor.util.pixels import Pixels

if TYPE_CHECKING:
    from compositor.gpu.runner import Runner

Plan = Callable[[Rect], Surface]

# What a pixel of each kind of result is, to NumPy.
_PIXELS: dict[str, DTypeLike] = {
    "rgba8unorm": (np.uint8, 4),
    "r32uint": np.uint32,
    "rgba32uint": (np.uint32, 4),
}


class Drawing:
    """The device is opened when it is first needed."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._opening = threading.Lock()
        self.opened: Runner | None = None

    @property
    def runner(self) -> "Runner":
        with self._opening:
            if self.opened is None:
                from compositor.gpu.runner import Runner  # It loads wgpu.

                self.opened = Runner(self._settings)
            return self.opened

    def draw(self, stage: Stage, plan: Plan, rect: Rect | None = None) -> NDArray[Any]:
        """All of the stage, unless a rectangle is given."""
        rect = rect or stage.rect
        with watch.stage("plan"):
            slices = sliced(stage, rect, plan)
        return self._run(slices, rect)

    def bake(self, surface: Surface) -> Pixels:
        return self._run([Slice(surface, schedule(surface, self.runner.max_side))], surface.rect)

    def apart(self, stage: Stage, passes: Passes, items: Sequence[Item], view: Rect) -> list[NDArray[Any]]:
        """Each hit by itself, over its bounds."""
        with watch.stage("plan"):
            sheets = list(solo_sheets(stage, passes, items, view))
        found: dict[int, NDArray[Any]] = {}
        for each, places in sheets:
            array = self._run([each], each.result.rect)
            found |= {at: part_of(array, rect, each.result.rect) for at, rect in places.items()}
        return [found[at] for at in range(len(items))]

    def _run(self, slices: list[Slice], rect: Rect) -> NDArray[Any]:
        array = np.empty(size_of(rect)[::-1], _PIXELS[slices[0].result.format])
        while slices:
            each = slices.pop()
            self.runner.run(each, part_of(array, each.result.rect, rect))
        return array


def part_of(array: NDArray[Any], rect: Rect, whole: Rect) -> NDArray[Any]:
    """`array` covers `whole`."""
    return array[rect[1] - whole[1] : rect[3] - whole[1], rect[0] - whole[0] : rect[2] - whole[0]]
