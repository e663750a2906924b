"""Numbered stills on this machine, as one source that plays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from compositor.errors import InvalidInput, MissingFile
from compositor.util.numbered import Numbered


@dataclass(frozen=True)
class Stills:
    """Stands as a source's `read`. The library opens its files one by one, and nobody else can have them."""

    name: str
    files: Sequence[Callable[[], bytes]]

    def __call__(self) -> bytes:
        raise InvalidInput(
            f"{self.name!r} is numbered stills, which cannot be stored or sent; make a video of them"
        )


def paths_of(pattern: Numbered) -> list[Path]:
    """From the lowest number there is to the highest."""
    if not (numbers := pattern.found()):
        raise MissingFile(f"no file has a name like {str(pattern.path_of(1))!r}")
    for expected, number in enumerate(numbers, numbers[0]):
        if number != expected:
            raise MissingFile(f"{pattern.path_of(expected).name!r} is missing from the numbered stills")
    return list(map(pattern.path_of, numbers))
