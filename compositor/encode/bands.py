"""The encoded bands of a picture, which serve again for one that differs from it in only some rows."""

from collections.abc import Callable, Hashable, Sequence, Sized
from typing import Any, TypeVar, cast

from numpy.typing import NDArray

from compositor.util.rects import Rect

Band = TypeVar("Band", bound=Sized)


class Bands:
    def __init__(self, under: "Bands | None" = None, damage: Sequence[Rect] = ()) -> None:
        """Outside the damage, they are the bands of the picture `under` this one."""
        self._under, self._damage = under, damage
        self._known: dict[tuple[int, int, Hashable], tuple[Hashable, Sized]] = {}
        """By their rows and their encoder: its last settings, and what they gave."""

    @property
    def nbytes(self) -> int:
        return sum(len(band) for _, band in self._known.values())

    def without(self, damage: Sequence[Rect]) -> "Bands":
        """For the next picture."""
        (kept := Bands())._known = {
            key: band for key, band in self._known.copy().items() if not _touches(damage, *key[:2])
        }
        return kept

    def encoded(
        self, encode: Callable[..., Band], array: NDArray[Any], top: int, bottom: int, *settings: Hashable
    ) -> Band:
        """`encode(array[top:bottom], *settings)`."""
        if self._under and not _touches(self._damage, top, bottom):
            return self._under.encoded(encode, array, top, bottom, *settings)
        known = self._known.get(key := (top, bottom, encode))
        if known is None or known[0] != settings:
            known = self._known[key] = settings, encode(array[top:bottom], *settings)
        return cast(Band, known[1])


def _touches(damage: Sequence[Rect], top: int, bottom: int) -> bool:
    return any(rect[1] < bottom and rect[3] > top for rect in damage)
