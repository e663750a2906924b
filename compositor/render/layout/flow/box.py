"""A layer as a box that can be asked for its size. Axis 0 is x, and axis 1 is y."""

import math
from collections.abc import Callable, Hashable
from functools import wraps
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar, cast

from compositor.scene.boxes import MAXIMA, MINIMA, SIZES
from compositor.scene.document import Layer
from compositor.scene.flow import sides_of
from compositor.scene.units import number_in

Room = tuple[float | None, float | None]
"""The size of which percentages are taken. None while it depends on the box itself."""

NO_ROOM: Room = None, None
TINY = 1e-6  # To the engine, a size of 0 is none at all.

Method = TypeVar("Method", bound=Callable[..., Any])

_FARTHEST = 1e7  # As for a length in a scene.
_SIZES, _MINIMA, _MAXIMA = (attrgetter(*names) for names in (SIZES, MINIMA, MAXIMA))


class Area(NamedTuple):
    """Where a box lies in its parent's, before it is scaled and turned."""

    left: float
    top: float
    width: float
    height: float
    definite: bool
    """Whether the height was imposed on it, so that its children can depend on that."""


def pixels(length: float | str | None, whole: float | None) -> float | None:
    if not isinstance(length, str):
        return length
    return None if whole is None else min(max(number_in(length) * whole / 100, -_FARTHEST), _FARTHEST)


def remembered(method: Method) -> Method:
    """Of a box, which is asked the same again and again."""

    @wraps(method)
    def ask(box: "Box", *question: Hashable) -> Any:
        if (answer := box.answers.get(key := (method, question))) is None:
            answer = box.answers[key] = method(box, *question)
        return answer

    return cast(Method, ask)


class Box:
    """By itself it is empty, as a fill is. Sizes include the padding."""

    def __init__(self, layer: Layer) -> None:
        self.layer = layer
        self.padding = left, top, right, bottom = sides_of(layer.padding)
        self.padded = left + right, top + bottom
        self._sizes, self._minima, self._maxima = _SIZES(layer), _MINIMA(layer), _MAXIMA(layer)
        self.answers: dict[Hashable, Any] = {}

    @property
    def takes_room(self) -> bool:
        return self.layer.visible

    def content_widths(self, room: Room, height: float | None) -> tuple[float, float]:
        """The least and the most that its content can use: CSS's min-content and max-content."""
        return 0, 0

    def content_height(self, room: Room, width: float) -> float:
        return 0

    def baseline(self, area: Area) -> float:
        return area.height

    def origin(self, axis: int) -> float:
        """How far beyond its x or y the box begins, if it has no anchor."""
        return 0

    def given(self, axis: int, room: Room) -> float | None:
        return pixels(self._sizes[axis], room[axis])

    def least(self, axis: int, room: Room) -> float | None:
        return None if (least := self._minima[axis]) is None else pixels(least, room[axis]) or 0

    def most(self, axis: int, room: Room) -> float:
        return math.inf if (most := pixels(self._maxima[axis], room[axis])) is None else most

    def clamped(self, axis: int, size: float, room: Room) -> float:
        if self._minima[axis] is not None or self._maxima[axis] is not None:
            size = max(min(size, self.most(axis, room)), self.least(axis, room) or 0)
        return max(size, self.padded[axis])

    def given_height(self, room: Room) -> float | None:
        height = self.given(1, room)
        return None if height is None else self.clamped(1, height, room)

    def width_in(self, room: Room, available: float, height: float | None) -> float:
        """With no width of its own, it takes as much of what is available as its content can use."""
        if (width := self.given(0, room)) is None:
            least, most = self.content_widths(room, height)
            width = min(most, max(least, available))
        return self.clamped(0, width, room)

    def height_in(self, room: Room, width: float) -> float:
        height = self.given(1, room)
        return self.clamped(1, self.content_height(room, width) if height is None else height, room)
