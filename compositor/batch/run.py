"""A batch into a folder, from start to end."""

from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path

from compositor.backend import Backend
from compositor.batch.dataset import Dataset
from compositor.batch.folder import Folder
from compositor.batch.label_files import IMAGES
from compositor.batch.ledger import open_ledger
from compositor.batch.migration import migrate
from compositor.batch.options import PictureOptions
from compositor.batch.outputs import Outputs, setup_of, table_of
from compositor.batch.planning import Batch
from compositor.batch.review import REVIEW, review_page
from compositor.batch.sources import RowsInput, folder_of_images
from compositor.batch.tasks import (
    Drawn,
    Executor,
    Failure,
    Kept,
    Outcome,
    Report,
    Task,
)
from compositor.errors import Conflict, InvalidInput
from compositor.inputs import SceneInput
from compositor.messages.findings import Look
from compositor.settings import Settings


class BatchOptions(PictureOptions, total=False):
    overwrite: bool
    progress: Callable[[Report], object] | None
    executor: Executor | None


def run_batch(
    backend: Backend,
    usual: Executor,
    settings: Settings,
    scene: SceneInput,
    source: RowsInput,
    out: Path,
    given: BatchOptions,
) -> Report:
    batch = Batch(backend.assets, settings, scene, source, out := out.absolute(), given)
    options, report = batch.options, batch.report
    written_to = [out, out / IMAGES] if options.yolo else [out]
    if (images := folder_of_images(source)) and images.resolve() in map(Path.resolve, written_to):
        raise InvalidInput(
            "the pictures need another folder than the images, which they would replace or join"
        )
    table = table_of(source, out, options)

    with open_ledger(out) as ledger:
        migrate(folder := Folder(out, ledger, options.overwrite, batch.inputs.holds))
        with folder.writing():
            dataset = Dataset(folder, options)
            outputs = Outputs(folder, dataset, table, setup_of(batch.recipe.scene, options, table))
            if options.review:
                folder.check(REVIEW)
            (run := _Run(batch, outputs)).finish(usual)
            if options.review:
                folder.write(REVIEW, review_page(report.failures, run.pictures))
            if report.drawn or report.kept or dataset.is_outdated or not report.failures:
                dataset.write(outputs)
    return report


class _Run:
    def __init__(self, batch: Batch, outputs: Outputs) -> None:
        self._batch, self._outputs, self._report = batch, outputs, batch.report
        self.pictures: dict[str, tuple[int, Look | None]] = {}
        """The row and the findings of each, if there is to be a review."""
        self._failures: dict[int, list[Failure]] = {}

    def finish(self, usual: Executor) -> None:
        held, inputs = [], self._batch.inputs
        with closing(self._batch.outcomes(usual, self._tasks())) as outcomes:
            for each in outcomes:
                # A row that is yet to come may read the file that it would replace.
                if (
                    isinstance(each, Drawn)
                    and not inputs.can_read_ahead
                    and self._outputs.would_overwrite(each.file_name)
                ):
                    held.append(each)
                else:
                    self._note(each)
        for each in held:
            self._note(each)
        self._report.failures.sort(key=lambda failure: failure.row)
        self._report.findings.sort(key=lambda finding: finding.row)
        self._settle_failures()

    def _tasks(self) -> Iterator[Task]:
        for task in self._batch.tasks(self._note, self._outputs.add):
            try:
                earlier = self._outputs.earlier_recipe(task.file_name)
            except Conflict as error:
                self._note(Failure(task.row, error, task.file_name))
            else:
                yield task._replace(earlier=earlier)

    def _note(self, outcome: Outcome) -> None:
        match outcome:
            case Failure():
                if outcome.row not in self._failures:
                    self._report.failures.append(outcome)
                self._failures.setdefault(outcome.row, []).append(outcome)
            case Kept():
                self._picture(outcome, self._outputs.keep(outcome.file_name))
                self._report.kept += 1
            case Drawn():
                try:
                    self._outputs.commit(outcome)
                except Conflict as error:
                    assert isinstance(outcome.file, Path)
                    outcome.file.unlink()
                    self._note(Failure(outcome.row, error, outcome.file_name))
                    return
                self._picture(outcome, outcome.look)
                self._report.drawn += 1
        if progress := self._batch.options.progress:
            progress(self._report)

    def _picture(self, outcome: Drawn | Kept, look: Look | None) -> None:
        row, name = outcome.row, outcome.file_name
        if self._batch.options.review:
            self.pictures[name] = row, look
        if look:
            self._report.findings += look.of_row(row, name)

    def _settle_failures(self) -> None:
        """If every row has failed, the cause most likely lies elsewhere, whatever each error says."""
        report, failures = self._report, list(chain.from_iterable(self._failures.values()))
        if report.drawn or report.kept or len(report.failures) < 2:
            for name in filter(None, (each.file_name for each in failures if each.is_own)):
                self._outputs.withdraw(name)
        elif not any(each.is_own or isinstance(each.error, Conflict) for each in failures):
            raise report.failures[0].error
