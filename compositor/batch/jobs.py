"""What passes between a batch and its workers. All of it can be pickled."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from compositor.errors import CompositorError
from compositor.labels.formats import LabelFormat
from compositor.scene.document import Scene
from compositor.scene.patch import Overrides
from compositor.sdk.queries import LabelQuery, View
from compositor.settings import Settings


@dataclass(frozen=True)
class Recipe:
    """What all of a batch's jobs share. Its paths, and theirs, are absolute."""

    scene: Scene
    folder: Path
    settings: Settings
    view: View
    quality: int | None
    profile: bytes | None
    labels: Sequence[LabelFormat]
    label_query: LabelQuery
    classes: Sequence[str] | None
    total: int | None = None
    """How many jobs there are, if that is known beforehand."""


class Receipt(NamedTuple):
    recipe: str
    """A hash of all that the picture was made from, the content of its files included."""
    content: str
    """A hash of the file that was written."""


class Job(NamedTuple):
    """One picture. A row has one for each size."""

    row: int
    file_name: str
    overrides: Overrides
    size: tuple[int, int] | None
    earlier: Receipt | None
    """From an earlier run. If it still holds, nothing is drawn."""


class Drawn(NamedTuple):
    row: int
    file_name: str
    receipt: Receipt
    annotations: bytes | None
    """Its labels, as the JSON of `Annotations`."""


class Kept(NamedTuple):
    row: int
    file_name: str


class Failure(NamedTuple):
    row: int
    error: CompositorError
    file_name: str | None = None

    def __str__(self) -> str:
        return f"row {self.row}{f' ({self.file_name})' if self.file_name else ''}: {self.error}"


Outcome = Drawn | Kept | Failure

Executor = Callable[[Recipe, Iterable[Job]], Iterable[Outcome]]
"""Yields each job's outcome, in any order. It takes jobs only as it needs them, on the caller's thread."""
