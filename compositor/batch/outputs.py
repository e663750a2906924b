"""The pictures that one run's rows name: when each may be replaced, and what goes with it."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pydantic_core import to_json

from compositor.assets.local import is_asset_id, is_url
from compositor.batch.dataset import Dataset
from compositor.batch.folder import Folder, content_of
from compositor.batch.ledger import Receipt
from compositor.batch.options import Options
from compositor.batch.sources import RowsInput
from compositor.batch.tasks import Drawn
from compositor.errors import Conflict
from compositor.messages.findings import Look
from compositor.scene.document import Scene
from compositor.scene.files import map_files

_NO_PART_OF_A_SETUP = {"profile", "overwrite", "progress", "executor", "keypoint_names", "check", "review"}


def table_of(source: RowsInput, out: Path, options: Options) -> str:
    """What tells it from another. The path is relative, so that a project can move."""
    if not isinstance(source, str | os.PathLike):
        return "rows from Python"
    path = Path(source).absolute()
    with suppress(ValueError):  # On Windows it may lie on another drive.
        path = Path(os.path.relpath(path.parent.resolve() / path.name, out.resolve()))
    return ascii(path.as_posix()) + (f", sheet {options.sheet!r}" if options.sheet else "")


def setup_of(template: Scene, options: Options, table: str) -> str:
    """A hash of all but the rows. The template names its files by id, if they can be read."""
    chosen = options.model_dump(exclude=_NO_PART_OF_A_SETUP)
    named = map_files(template, lambda file: file if is_url(file) or is_asset_id(file) else "unreadable")
    return content_of(
        [named.model_dump_json(exclude_unset=True).encode(), to_json([table, chosen], fallback=str)]
    )


class Outputs:
    def __init__(self, folder: Folder, dataset: Dataset, table: str, setup: str) -> None:
        self._folder, self._dataset, self._table, self._setup = folder, dataset, table, setup
        self._numbered_by: dict[str, str | None] = {}

    def __iter__(self) -> Iterator[str]:
        """In the order of their rows."""
        return iter(self._numbered_by)

    def add(self, name: str, is_numbered: bool) -> None:
        self._numbered_by[name] = self._table if is_numbered else None

    def earlier_recipe(self, name: str) -> str | None:
        """Of the picture that is there. If it cannot be kept, a conflict is raised now, which spares drawing it."""
        if earlier := self._folder.intact(name):
            return earlier.recipe
        self._check(name)
        return None

    def would_overwrite(self, name: str) -> bool:
        """Whether it takes the place of a file that is not a batch's."""
        return self._folder.overwrite and any(map(self._folder.is_foreign, self._with_twin(name)))

    def keep(self, name: str) -> Look | None:
        earlier = self._folder.ledger.receipt(name)
        if earlier and earlier.setup != self._setup:
            self._folder.ledger.amend(name, earlier._replace(setup=self._setup))
        found = earlier and self._folder.ledger.findings(earlier.recipe)
        return Look.model_validate_json(found) if found else None

    def commit(self, drawn: Drawn) -> None:
        self._check(name := drawn.file_name)
        if twin := self._dataset.twin(name):
            self._remove(twin)
        self._dataset.outdate(name)
        receipt = Receipt(drawn.content, drawn.recipe, self._setup, self._numbered_by[name])
        if drawn.look:
            self._folder.ledger.note_findings(drawn.recipe, drawn.look.model_dump_json())
        assert isinstance(drawn.file, Path)
        self._folder.commit(name, drawn.file, receipt, drawn.annotations)

    def withdraw(self, name: str) -> None:
        """A bad row's earlier picture must not pass for its own. But under another setup it may not be to blame."""
        earlier = self._folder.intact(name)
        if earlier and (earlier.setup, earlier.numbered_by) == (self._setup, self._numbered_by[name]):
            with suppress(Conflict):
                self._check(name)
                if not any(map(self._folder.is_foreign, self._dataset.describing(name))):
                    self._remove(name)

    def _remove(self, name: str) -> None:
        self._dataset.outdate(name)
        self._folder.delete(name)
        self._folder.ledger.forget(name)

    def _check(self, picture: str) -> None:
        for name in self._with_twin(picture):
            self._folder.check(name)
            earlier = None if self._folder.overwrite else self._folder.ledger.receipt(name)
            if earlier and earlier.numbered_by not in (None, self._table) and self._folder.content(name):
                raise Conflict(
                    f"{name!r} is from another table ({earlier.numbered_by}): "
                    "add a `file` column, choose another folder, or ask to overwrite"
                )
        for name in self._dataset.describing(picture):
            self._folder.check(name)

    def _with_twin(self, name: str) -> list[str]:
        return [name, twin] if (twin := self._dataset.twin(name)) else [name]
