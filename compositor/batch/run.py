"""A batch from start to end."""

import os
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from pathlib import Path

from pydantic_core import to_json

from compositor.batch.dataset import IMAGES, Dataset
from compositor.batch.folder import Folder, content_of
from compositor.batch.inputs import Inputs
from compositor.batch.jobs import Drawn, Executor, Failed, Failure, Job, Kept, Outcome, Recipe, Report
from compositor.batch.ledger import Receipt, open_ledger
from compositor.batch.migration import migrate
from compositor.batch.options import BatchOptions, Options, parse_options, recipe_of
from compositor.batch.rows import Rows, RowsInput, folder_of_images, read_rows
from compositor.batch.uploads import with_uploads
from compositor.encode.filenames import FileNames
from compositor.errors import INPUT_ERRORS, CompositorError, Conflict, InvalidInput
from compositor.labels.formats import is_yolo
from compositor.scene.files import files_in, map_files
from compositor.scene.parse import parse_scene
from compositor.sdk.backend import Backend
from compositor.sdk.inputs import SceneInput, load_scene
from compositor.settings import Settings
from compositor.util.disk import sized_name

_FAILURES_THAT_END_IT = 50


def run_batch(
    backend: Backend,
    usual: Executor,
    settings: Settings,
    scene: SceneInput,
    source: RowsInput,
    out: Path,
    given: BatchOptions,
) -> Report:
    options = parse_options(given)
    recipe = recipe_of(backend, parse_scene(load_scene(scene, settings), settings), out, settings, options)
    rows = read_rows(source, recipe.scene, options.layer, options.name, options, options.fit)
    written_to = [out.resolve(), *((out / IMAGES).resolve() for _ in filter(is_yolo, options.labels))]
    if (images := folder_of_images(source)) and images.resolve() in written_to:
        raise InvalidInput(
            "the pictures need another folder than the images, which they would replace or join"
        )
    inputs = Inputs([scene, source, options.profile, *files_in(recipe.scene)], rows)
    executor = partial(with_uploads, backend.assets, options.executor) if options.executor else usual
    with open_ledger(recipe.folder) as ledger:
        migrate(folder := Folder(recipe.folder, ledger, options.overwrite, inputs))
        with folder.writing():
            return _Run(recipe, rows, options, folder, inputs, _table(source, out, options)).finish(executor)


def _table(source: RowsInput, out: Path, options: Options) -> str:
    """What tells it from another. The path is relative, so that a project can move."""
    if not isinstance(source, str | os.PathLike):
        return "rows from Python"
    path = os.path.realpath(source)
    with suppress(ValueError):  # On Windows it may lie on another drive.
        path = os.path.relpath(path, out.resolve())
    return ascii(Path(path).as_posix()) + (f", sheet {options.sheet!r}" if options.sheet else "")


def _setup(recipe: Recipe, options: Options, table: str) -> str:
    """All but the rows, and the content of files."""
    scene = map_files(recipe.scene, lambda file: ascii(file) if isinstance(file, str | Path) else "")
    chosen = options.model_dump(exclude={"profile", "overwrite", "progress", "executor"})
    return content_of([scene.model_dump_json(exclude_unset=True).encode(), to_json([table, chosen])])


class _Run:
    def __init__(
        self, recipe: Recipe, rows: Rows, options: Options, folder: Folder, inputs: Inputs, table: str
    ) -> None:
        self._recipe, self._folder, self._inputs = recipe, folder, inputs
        self._table, self._setup = table, _setup(recipe, options, table)
        self._progress = options.progress
        self._sizes: list[tuple[int, int] | None] = [*dict.fromkeys(options.sizes)] or [None]
        self._names = FileNames(options.format, "row")
        self._dataset = Dataset(folder, recipe.labels, recipe.classes)
        self._report = Report(rows.total and rows.total * len(self._sizes), rows.ignored, rows.hidden)
        self._pictures: dict[str, str | None] = {}
        """Those that the rows name, in order, each with the table if its name is only a position there."""
        self._failed: set[int] = set()
        self._has_withdrawn = False
        self._blameless = True
        """No row has failed so far by a fault of its own."""

    def finish(self, executor: Executor) -> Report:
        held = []
        with closing(self._outcomes(executor)) as outcomes:
            for outcome in outcomes:
                if not self._inputs.can_read_ahead and self._would_overwrite(outcome):
                    held.append(outcome)  # A row that is yet to come may read the file.
                else:
                    self._note(outcome)
                if len(self._failed) == _FAILURES_THAT_END_IT:
                    self._end_if_hopeless(alike=True)
        for outcome in held:
            self._note(outcome)
        self._end_if_hopeless(alike=False)
        report = self._report
        if report.drawn or report.kept or self._has_withdrawn or not report.failures:
            self._dataset.write(self._pictures)
        report.failures.sort(key=lambda failure: failure.row)
        return report

    def _outcomes(self, executor: Executor) -> Generator[Outcome, None, None]:
        yield from executor(replace(self._recipe, total=self._report.total), self._jobs())

    def _jobs(self) -> Iterator[Job]:
        for row in self._inputs.rows():
            names: list[str] = []
            try:
                name = self._names.take(row.name(), row.number)
                names = [
                    self._dataset.place(sized_name(name, size, len(self._sizes))) for size in self._sizes
                ]
                self._pictures |= dict.fromkeys(names, None if row.named() else self._table)
                overrides = self._inputs.overrides(row)
            except INPUT_ERRORS as error:
                for each, _ in zip_longest(names, self._sizes):
                    self._note(Failed(Failure(row.number, error, each), is_own=True))
                continue
            for name, size in zip(names, self._sizes, strict=True):
                try:
                    if not (earlier := self._folder.intact(name)):
                        self._check(name)  # It is checked again once it is drawn; this spares the drawing.
                except Conflict as error:
                    self._fail(Failure(row.number, error, name))
                else:
                    yield Job(row.number, name, overrides, size, earlier.recipe if earlier else None)

    def _note(self, outcome: Outcome) -> None:
        if isinstance(outcome, Failed):
            if outcome.is_own and outcome.failure.file_name:
                self._withdraw(outcome.failure.file_name)
            return self._fail(outcome.failure, blameless=not outcome.is_own)
        name, numbered_by = outcome.file_name, self._pictures[outcome.file_name]
        if isinstance(outcome, Kept):
            earlier = self._folder.ledger.receipt(name)
            if earlier and (earlier.setup, earlier.numbered_by) != (self._setup, numbered_by):
                self._folder.ledger.amend(name, earlier._replace(setup=self._setup, numbered_by=numbered_by))
            self._report.kept += 1
        else:
            try:
                self._commit(outcome, Receipt(outcome.content, outcome.recipe, self._setup, numbered_by))
            except Conflict as error:
                outcome.partial.unlink()
                return self._fail(Failure(outcome.row, error, name))
            self._report.drawn += 1
        return self._tell()

    def _commit(self, drawn: Drawn, receipt: Receipt) -> None:
        self._check(name := drawn.file_name)
        for other in self._dataset.displaced(name):
            self._dataset.outdate(other)
            self._folder.remove(other)
        self._dataset.outdate(name)
        self._folder.commit(name, drawn.partial, receipt, drawn.annotations)

    def _withdraw(self, name: str) -> None:
        """An earlier picture must not pass for a bad row's. But under another setup, the row may not be to blame."""
        if (earlier := self._folder.intact(name)) and earlier.setup == self._setup:
            with suppress(Conflict):
                self._check(name)
                self._dataset.outdate(name)
                self._folder.remove(name)
                self._has_withdrawn = True

    def _check(self, picture: str) -> None:
        """Raises unless it may be replaced, with all that goes with it."""
        for name in picture, *self._dataset.displaced(picture):
            self._folder.check(name)
            earlier = None if self._folder.overwrite else self._folder.ledger.receipt(name)
            if earlier and earlier.numbered_by not in (None, self._table) and self._folder.content(name):
                raise Conflict(
                    f"{name!r} is from another table ({earlier.numbered_by}): "
                    "add a `file` column, choose another folder, or ask to overwrite"
                )
        self._dataset.check(picture)

    def _would_overwrite(self, outcome: Outcome) -> bool:
        if not (self._folder.overwrite and isinstance(outcome, Drawn)):
            return False
        return any(
            map(self._folder.is_foreign, [outcome.file_name, *self._dataset.displaced(outcome.file_name)])
        )

    def _fail(self, failure: Failure, blameless: bool = False) -> None:
        self._blameless &= blameless
        if failure.row not in self._failed:
            self._failed.add(failure.row)
            self._report.failures.append(failure)
        self._tell()

    def _tell(self) -> None:
        if self._progress:
            self._progress(self._report)

    def _end_if_hopeless(self, alike: bool) -> None:
        """A fault that fails every row, and is none of theirs, is the batch's."""
        report = self._report
        if self._blameless and len(report.failures) > 1 and not report.drawn + report.kept:
            errors: list[CompositorError] = [failure.error for failure in report.failures]
            if not alike or len(set(map(str, errors))) == 1:
                raise errors[0]
