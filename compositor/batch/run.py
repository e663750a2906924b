"""A batch from start to end."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain, repeat
from pathlib import Path

from compositor.backend import Backend
from compositor.batch.dataset import Dataset
from compositor.batch.folder import Folder
from compositor.batch.inputs import Inputs
from compositor.batch.jobs import Drawn, Executor, Failed, Failure, Job, Kept, Outcome, Recipe, Report
from compositor.batch.label_files import IMAGES
from compositor.batch.ledger import open_ledger
from compositor.batch.migration import migrate
from compositor.batch.options import BatchOptions, Options, parse_options, recipe_of
from compositor.batch.pictures import Pictures, setup_of, table_of
from compositor.batch.rows import Row, RowsInput, folder_of_images, read_rows
from compositor.batch.uploads import with_uploads
from compositor.encode.filenames import FileNames
from compositor.errors import INPUT_ERRORS, Conflict, InvalidInput
from compositor.inputs import SceneInput, load_scene
from compositor.labels.formats import is_yolo
from compositor.scene.files import files_in
from compositor.scene.parse import parse_scene
from compositor.settings import Settings
from compositor.util.disk import sized_name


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
    written_to = [out, out / IMAGES] if any(map(is_yolo, options.labels)) else [out]
    if (images := folder_of_images(source)) and images.resolve() in map(Path.resolve, written_to):
        raise InvalidInput(
            "the pictures need another folder than the images, which they would replace or join"
        )
    inputs = Inputs([scene, options.profile, *files_in(recipe.scene)], source, rows.rows, settings)
    executor = partial(with_uploads, backend.assets, options.executor) if options.executor else usual
    report = Report(rows.total and rows.total * len(options.canvases), rows.ignored, rows.hidden)
    table = table_of(source, out, options)
    setup = setup_of(recipe.scene, options, table, backend.assets.source)

    with open_ledger(recipe.folder) as ledger:
        migrate(folder := Folder(recipe.folder, ledger, options.overwrite, inputs.holds))
        with folder.writing():
            dataset = Dataset(folder, recipe.labels, recipe.classes)
            pictures = Pictures(folder, dataset, table, setup)
            _Run(options, inputs, pictures, report).finish(executor, replace(recipe, total=report.total))
            if report.drawn or report.kept or dataset.is_outdated or not report.failures:
                dataset.write(pictures)
    return report


class _Run:
    def __init__(self, options: Options, inputs: Inputs, pictures: Pictures, report: Report) -> None:
        self._options, self._inputs, self._pictures, self._report = options, inputs, pictures, report
        self._names = FileNames(options.format, "row")
        self._failed: list[Failed] = []
        self._failed_rows: set[int] = set()
        self._has_conflict = False

    def finish(self, executor: Executor, recipe: Recipe) -> None:
        held = []
        with closing(self._outcomes(executor, recipe)) as outcomes:
            for outcome in chain.from_iterable(outcomes):
                if isinstance(outcome, Drawn) and self._must_wait(outcome.file_name):
                    held.append(outcome)
                else:
                    self._note(outcome)
        for outcome in held:
            self._note(outcome)
        self._report.failures.sort(key=lambda failure: failure.row)
        self._settle_failures()

    def _outcomes(self, executor: Executor, recipe: Recipe) -> Generator[Sequence[Outcome], None, None]:
        yield from executor(recipe, (job for row in self._inputs.rows() for job in self._jobs(row)))

    def _must_wait(self, name: str) -> bool:
        """A row that is yet to come may read the file that it would replace."""
        return not self._inputs.can_read_ahead and self._pictures.would_overwrite(name)

    def _jobs(self, row: Row) -> Iterator[Job]:
        sizes = self._options.canvases
        names: list[str] = []
        try:
            stem = self._names.take(row.name(), row.number)
            names = [
                self._pictures.add(sized_name(stem, size, len(sizes)), not row.named()) for size in sizes
            ]
            overrides, files = self._inputs.overrides(row)
        except INPUT_ERRORS as error:
            self._inputs.note(row.files())
            for each in names or repeat(None, len(sizes)):
                self._note(Failed(Failure(row.number, error, each), is_own=True))
            return
        for name, size in zip(names, sizes, strict=True):
            try:
                job = Job(row.number, name, overrides, size, self._pictures.earlier_recipe(name), files)
            except Conflict as error:
                self._note_conflict(Failure(row.number, error, name))
            else:
                yield job

    def _note(self, outcome: Outcome) -> None:
        match outcome:
            case Failed():
                self._failed.append(outcome)
                return self._tell(outcome.failure)
            case Kept():
                self._pictures.keep(outcome.file_name)
                self._report.kept += 1
            case Drawn():
                try:
                    self._pictures.commit(outcome)
                except Conflict as error:
                    outcome.partial.unlink()
                    return self._note_conflict(Failure(outcome.row, error, outcome.file_name))
                self._report.drawn += 1
        return self._tell()

    def _note_conflict(self, failure: Failure) -> None:
        self._has_conflict = True
        self._tell(failure)

    def _tell(self, failure: Failure | None = None) -> None:
        if failure and failure.row not in self._failed_rows:
            self._failed_rows.add(failure.row)
            self._report.failures.append(failure)
        if self._options.progress:
            self._options.progress(self._report)

    def _settle_failures(self) -> None:
        """If every row has failed, the cause most likely lies elsewhere, whatever each error says."""
        report, own = self._report, [each.failure for each in self._failed if each.is_own]
        if report.drawn or report.kept or len(report.failures) < 2:
            for name in filter(None, (failure.file_name for failure in own)):
                self._pictures.withdraw(name)
        elif not own and not self._has_conflict:
            raise report.failures[0].error
