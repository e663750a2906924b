"""What passes between a batch, its workers and its caller. All of it can be pickled."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from compositor.errors import CompositorError
from compositor.labels.formats import LabelFormat
from compositor.messages.queries import LabelQuery, View
from compositor.scene.document import Scene
from compositor.scene.patch import Overrides
from compositor.scene.values import FileLike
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
    overwrite: bool
    total: int | None = None
    """How many jobs there are, if that is known beforehand."""


class Job(NamedTuple):
    """One picture. A row has one for each size."""

    row: int
    file_name: str
    overrides: Overrides
    size: tuple[int, int] | None
    earlier: str | None
    """The recipe's hash of the picture that is there. If it still holds, nothing is drawn."""
    files: Sequence[FileLike] = ()
    """Those that its overrides name."""


class Drawn(NamedTuple):
    row: int
    file_name: str
    partial: Path
    """The hidden file that holds it."""
    content: str
    recipe: str
    """These two are as in its `Receipt`."""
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


class Failed(NamedTuple):
    failure: Failure
    is_own: bool
    """The fault lies in the row's cells or in a file that they name."""


@dataclass
class Report:
    total: int | None
    """The number of pictures, unless the rows come from an iterator."""
    ignored: list[str]
    """Columns that name no layer, or files that are not images."""
    hidden: int = 0
    """How many of the rows their sheet hides. They are drawn like the others."""
    drawn: int = 0
    kept: int = 0
    """Finished by an earlier run, and unchanged since."""
    failures: list[Failure] = field(default_factory=list)
    """One for each row that this run has no picture of."""


Outcome = Drawn | Kept | Failed

Executor = Callable[[Recipe, Iterable[Job]], Iterable[Sequence[Outcome]]]
"""Yields the jobs' outcomes, a few at a time. It takes jobs only as it needs them, on the caller's thread."""
