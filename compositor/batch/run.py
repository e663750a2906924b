"""A batch from start to end."""

import os
from collections.abc import Callable, Generator, Hashable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from functools import partial
from itertools import chain, repeat
from pathlib import Path
from typing import Any, TypedDict

from compositor.assets.local import is_asset_id, is_path, is_url
from compositor.assets.source import Source
from compositor.backend import AssetBackend, Backend
from compositor.batch.dataset import Dataset
from compositor.batch.downloads import with_uploads
from compositor.batch.folder import Folder
from compositor.batch.inputs import Inputs
from compositor.batch.label_files import IMAGES
from compositor.batch.ledger import open_ledger
from compositor.batch.migration import migrate
from compositor.batch.options import parse_options
from compositor.batch.outputs import Outputs, setup_of, table_of
from compositor.batch.review import REVIEW, review_page
from compositor.batch.rows import Row, RowsInput, folder_of, folder_of_images, read_rows
from compositor.batch.tasks import (
    Drawn,
    Executor,
    Failure,
    Kept,
    Look,
    Outcome,
    Recipe,
    Report,
    RowFinding,
    Task,
)
from compositor.encode.filenames import FileNames
from compositor.encode.formats import Format, check_encodable
from compositor.errors import INPUT_ERRORS, Conflict, InvalidInput, Mistakes, NotFound, blaming
from compositor.inputs import SceneInput, load_scene
from compositor.labels.formats import LabelFormat, is_yolo
from compositor.messages.queries import size_name
from compositor.scene.document import Fit, Scene
from compositor.scene.files import file_variables, files_in, map_files
from compositor.scene.parse import parse_scene
from compositor.scene.values import FileLike
from compositor.settings import Settings
from compositor.templates.template import Template, sizes_in
from compositor.util.disk import sized_name


class BatchOptions(TypedDict, total=False):
    layer: str | None
    fit: Fit | None
    name: str | None
    encoding: str | None
    sheet: str | None
    locale: str
    format: Format | None
    quality: int | None
    profile: bytes | str | os.PathLike[str] | None
    size: tuple[int, int] | str | Sequence[tuple[int, int] | str] | None
    data: Mapping[str, Any] | None
    time: float
    scale: float
    region: tuple[float, float, float, float] | None
    labels: str | Sequence[LabelFormat]
    classes: Sequence[str] | None
    keypoint_names: Sequence[str] | None
    threshold: float
    min_area: int
    check: bool
    review: bool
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
    options, template = parse_options(given), parse_scene(load_scene(scene, settings), settings)
    with blaming(None, "profile"):
        profile = None if options.profile is None else backend.assets.source(options.profile).read()
    # With no format, each name has its own.
    check_encodable(options.format or "tiff", (1, 1), profile=profile)
    sizes = sizes_in(template, options.sizes)
    prepared = Template(template, settings)
    with Mistakes() as mistakes:
        for size in sizes:
            with mistakes.noting():
                prepared.at(size)
    rows = read_rows(source, prepared, options.layer, options.name, options, options.fit, options.data or {})
    written_to = [out, out / IMAGES] if any(map(is_yolo, options.labels)) else [out]
    if (images := folder_of_images(source)) and images.resolve() in map(Path.resolve, written_to):
        raise InvalidInput(
            "the pictures need another folder than the images, which they would replace or join"
        )
    report = Report(rows.total and rows.total * len(sizes), rows.ignored, rows.hidden)
    template, files = _pinned(template, backend.assets, uploads_too=options.executor is not None)
    inputs = Inputs([scene, options.profile, *files, *files_in(template)], source, rows.rows, settings)
    sent = options.model_copy(update={"progress": None, "executor": None, "data": None, "sizes": sizes})
    recipe = Recipe(
        template,
        files,
        out.absolute(),
        settings,
        sent,
        profile,
        report.total,
        rows.repeated,
        folder_of(source),
    )
    table = table_of(source, out, options)

    with open_ledger(recipe.folder) as ledger:
        migrate(folder := Folder(recipe.folder, ledger, options.overwrite, inputs.holds))
        with folder.writing():
            dataset = Dataset(folder, options)
            outputs = Outputs(folder, dataset, table, setup_of(template, options, table))
            executor = partial(with_uploads, backend.assets, options.executor) if options.executor else usual
            if options.review:
                folder.check(REVIEW)
            (run := _Run(recipe, inputs, outputs, report, options.progress)).finish(executor)
            if options.review:
                folder.write(REVIEW, review_page(report.failures, run.pictures))
            if report.drawn or report.kept or dataset.is_outdated or not report.failures:
                dataset.write(outputs)
    return report


def _pinned(template: Scene, assets: AssetBackend, uploads_too: bool) -> tuple[Scene, dict[Hashable, Source]]:
    """It names the files that can be read by their ids. The others may be placeholders that no row needs."""
    files: dict[Hashable, Source] = {}

    def pin(file: FileLike) -> FileLike:
        path = Path(str(file)).absolute() if is_path(file) else None
        if is_url(file) or (is_asset_id(file) and not uploads_too):
            return file
        with suppress(*INPUT_ERRORS, NotFound):
            source = files.get(path) or assets.source(path or file)
            if source.id not in files:
                # A lambda cannot be pickled.
                files[source.id] = Source(source.id, partial(bytes, source.read()))
            files[path or source.id] = files[source.id]
            return source.id
        return path or file

    return map_files(template, pin), files


class _Run:
    def __init__(
        self,
        recipe: Recipe,
        inputs: Inputs,
        outputs: Outputs,
        report: Report,
        progress: Callable[[Report], object] | None,
    ) -> None:
        self._recipe, self._inputs, self._outputs = recipe, inputs, outputs
        self._report, self._progress = report, progress
        self._names = FileNames(recipe.options.format, "row")
        self._file_variables = file_variables(recipe.scene)
        self.pictures: dict[str, tuple[int, Look | None]] = {}
        """The row and the findings of each, if there is to be a review."""
        self._failures: dict[int, list[Failure]] = {}

    def finish(self, executor: Executor) -> None:
        held, inputs = [], self._inputs
        with closing(self._outcomes(executor)) as outcomes:
            for each in chain.from_iterable(outcomes):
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

    def _outcomes(self, executor: Executor) -> Generator[Sequence[Outcome], None, None]:
        yield from executor(self._recipe, chain.from_iterable(map(self._tasks, self._inputs.rows())))

    def _tasks(self, row: Row) -> Iterator[Task]:
        sizes = self._recipe.options.sizes
        names: list[str] = []
        try:
            stem = self._names.take(row.name(), row.number)
            names = [
                self._outputs.add(sized_name(stem, size_name(size), len(sizes)), not row.named())
                for size in sizes
            ]
            (overrides, data), files = self._inputs.values(row, self._file_variables)
        except INPUT_ERRORS as error:
            self._inputs.note(row.files())
            for each in names or repeat(None, len(sizes)):
                self._note(Failure(row.number, error, each, is_own=True))
            return
        for name, size in zip(names, sizes, strict=True):
            try:
                earlier = self._outputs.earlier_recipe(name)
            except Conflict as error:
                self._note(Failure(row.number, error, name))
            else:
                yield Task(row.number, name, overrides, size, earlier, files, data, self._file_variables)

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
                    outcome.partial.unlink()
                    self._note(Failure(outcome.row, error, outcome.file_name))
                    return
                self._picture(outcome, outcome.look)
                self._report.drawn += 1
        if self._progress:
            self._progress(self._report)

    def _picture(self, outcome: Drawn | Kept, look: Look | None) -> None:
        row, name = outcome.row, outcome.file_name
        if self._recipe.options.review:
            self.pictures[name] = row, look
        if look:
            self._report.findings += (
                RowFinding(row=row, file_name=name, **dict(each)) for each in look.findings
            )

    def _settle_failures(self) -> None:
        """If every row has failed, the cause most likely lies elsewhere, whatever each error says."""
        report, failures = self._report, list(chain.from_iterable(self._failures.values()))
        if report.drawn or report.kept or len(report.failures) < 2:
            for name in filter(None, (each.file_name for each in failures if each.is_own)):
                self._outputs.withdraw(name)
        elif not any(each.is_own or isinstance(each.error, Conflict) for each in failures):
            raise report.failures[0].error
