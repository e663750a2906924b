"""A batch from start to end."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Annotated, Literal, TypedDict

from pydantic import Field

from compositor.assets.local import is_asset_id
from compositor.batch.dataset import INDEXES, boxes_file, discard_labels, write_labels
from compositor.batch.folder import open_folder
from compositor.batch.jobs import Drawn, Executor, Failure, Job, Outcome, Recipe
from compositor.batch.rows import Rows, RowsInput, folder_of_images, read_rows
from compositor.batch.worker import on_threads
from compositor.encode import Format, check_encodable
from compositor.encode.filenames import FileNames
from compositor.errors import INPUT_ERRORS, InvalidInput
from compositor.labels.formats import LabelFormat, numbered
from compositor.scene.document import Fit, Scene
from compositor.scene.explain import validated
from compositor.scene.files import map_files
from compositor.scene.parse import SceneLike, parse_scene
from compositor.scene.values import FileLike
from compositor.sdk.backend import Backend
from compositor.sdk.queries import LabelQuery
from compositor.settings import Settings


@dataclass
class Report:
    total: int | None
    """The number of rows, unless they come from an iterator."""
    ignored: list[str]
    """Columns that name no layer, or files that are not images."""
    drawn: int = 0
    kept: int = 0
    """Finished by an earlier run, and unchanged since."""
    failures: list[Failure] = field(default_factory=list)


class BatchOptions(TypedDict, total=False):
    """docs/batches.md says what they mean."""

    layer: str | None
    fit: Fit | None
    name: str | None
    encoding: str | None
    format: Format | None
    quality: int | None
    scale: float
    region: tuple[float, float, float, float] | None
    labels: LabelFormat | Sequence[LabelFormat]
    classes: Sequence[str] | None
    threshold: float
    min_area: int
    overwrite: bool
    progress: Callable[[Report], object] | None
    executor: Executor | None


class _Options(LabelQuery):
    layer: str | None = None
    fit: Fit | None = None
    name: str | None = None
    encoding: str | None = None
    format: Format | None = None
    quality: Annotated[int, Field(ge=1, le=100)] | None = None
    labels: Literal["coco", "yolo"] | list[LabelFormat] = Field(default_factory=list)
    classes: list[str] | None = None
    overwrite: bool = False
    progress: Callable[[Report], object] | None = None
    executor: Executor | None = None


def run_batch(
    backend: Backend, settings: Settings, scene: SceneLike, source: RowsInput, out: Path, given: BatchOptions
) -> Report:
    options = validated(_Options, given)
    recipe = _recipe(parse_scene(scene, settings), out, settings, options)
    rows = read_rows(source, recipe.scene, options.layer, options.name, options.encoding, options.fit)
    if (images := folder_of_images(source)) and images.resolve() == out.resolve():
        raise InvalidInput(
            "the pictures need another folder than the images, which they would replace or join"
        )
    return _run(recipe, rows, options, options.executor or partial(on_threads, backend))


def _recipe(scene: Scene, out: Path, settings: Settings, options: _Options) -> Recipe:
    def absolute(file: FileLike) -> FileLike:
        is_path = isinstance(file, str | os.PathLike) and not is_asset_id(file) and "://" not in str(file)
        return Path(str(file)).absolute() if is_path else file

    check_encodable(options.format or "png", (1, 1))
    numbered(options.classes, ())
    query = LabelQuery(**{name: getattr(options, name) for name in LabelQuery.model_fields})
    labels = [options.labels] if isinstance(options.labels, str) else options.labels
    scene = map_files(scene, absolute)
    return Recipe(
        scene, out.absolute(), settings, query.view, options.quality, labels, query, options.classes
    )


def _run(recipe: Recipe, rows: Rows, options: _Options, executor: Executor) -> Report:
    report = Report(rows.total, rows.ignored)
    names = FileNames(options.format, "row")
    finished: dict[int, str] = {}

    def note(outcome: Outcome) -> None:
        if isinstance(outcome, Failure):
            report.failures.append(outcome)
        else:
            finished[outcome.row] = outcome.file_name
            if isinstance(outcome, Drawn):
                discard_labels(folder, outcome.file_name)
                folder.record(outcome)
                report.drawn += 1
            else:
                report.kept += 1
        if options.progress:
            options.progress(report)

    def jobs() -> Iterator[Job]:
        for row in rows.rows:
            try:
                wanted, overrides = row.read()
                name = names.take(wanted, row.number)
                if "yolo" in recipe.labels:
                    folder.claim(boxes_file(name))
                job = Job(row.number, name, overrides, folder.claim(name))
            except INPUT_ERRORS as error:
                note(Failure(row.number, error))
            else:
                yield job

    with open_folder(recipe.folder, options.overwrite) as folder:
        for format in recipe.labels:
            folder.claim(INDEXES[format])
        for outcome in executor(recipe, jobs()):
            note(outcome)
        if recipe.labels:
            write_labels(folder, recipe, [finished[row] for row in sorted(finished)])
    report.failures.sort(key=lambda failure: failure.row)
    return report
