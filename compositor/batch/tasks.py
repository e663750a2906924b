"""What passes between a batch, its workers and its caller. All of it can be pickled."""

from collections.abc import Callable, Container, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from compositor.assets.source import Source
from compositor.batch.options import Options
from compositor.errors import CompositorError
from compositor.messages.findings import Look, RowFinding, about_row
from compositor.messages.queries import Size
from compositor.scene.document import Scene
from compositor.scene.files import Change, Steps
from compositor.scene.patch import Overrides
from compositor.scene.values import FileLike
from compositor.settings import Settings


class Recipe(NamedTuple):
    """What all of a batch's tasks share. Its paths, and theirs, are absolute."""

    scene: Scene
    files: Mapping[Hashable, Source]
    """The scene's, by id and by path. They are read once, so an edit to one does not reach a running batch."""
    folder: Path | None
    """None for a job, whose workers neither open nor write any path."""
    settings: Settings
    options: Options
    profile: bytes | None
    total: int | None
    """How many tasks there are, if that is known beforehand."""
    repeated: Container[FileLike]
    """Files that several rows are known to name."""
    locate: Change
    """Finds the files whose names a binding makes."""


class Task(NamedTuple):
    """One picture. A row has one for each size."""

    row: int
    file_name: str
    overrides: Overrides
    size: Size | None
    earlier: str | None
    """The recipe's hash of the picture that is there. If it still holds, nothing is drawn."""
    files: Sequence[FileLike] = ()
    """Those that its overrides and its values name."""
    data: dict[str, Any] | None = None
    file_variables: frozenset[Steps] = frozenset()


class Drawn(NamedTuple):
    row: int
    file_name: str
    file: Path | bytes
    """The hidden file that holds it or, where there is no folder, its bytes."""
    content: str
    recipe: str
    """These two are as in its `Receipt`."""
    annotations: bytes | None
    """Its labels, as the JSON of `Annotations`."""
    look: Look | None = None


class Kept(NamedTuple):
    row: int
    file_name: str


class Failure(NamedTuple):
    row: int
    error: CompositorError
    file_name: str | None = None
    is_own: bool = False
    """The fault lies in the row's cells or in a file that they name."""

    def __str__(self) -> str:
        return about_row(self.row, self.file_name, self.error)


@dataclass
class Report:
    total: int | None
    """The number of pictures, unless the rows come from an iterator."""
    ignored: list[str]
    """Columns that name no layer or variable, or files that are not images."""
    hidden: int = 0
    """How many of the rows their sheet hides. They are drawn like the others."""
    drawn: int = 0
    kept: int = 0
    """Finished by an earlier run, and unchanged since."""
    failures: list[Failure] = field(default_factory=list)
    """One for each row that this run has no picture of."""
    findings: list[RowFinding] = field(default_factory=list)
    """Of the kept pictures too. Those that need pixels come only with `check`."""


Outcome = Drawn | Kept | Failure

Executor = Callable[[Recipe, Iterable[Task]], Iterable[Sequence[Outcome]]]
"""Yields the tasks' outcomes, a few at a time. It takes tasks only as it needs them, on the caller's thread."""
