"""A batch from start to end."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from numbers import Number
from pathlib import Path
from typing import Annotated, TypedDict

from pydantic import BeforeValidator, Field

from compositor.assets.local import LocalFiles, is_asset_id, is_path, is_url
from compositor.batch.dataset import Dataset
from compositor.batch.folder import Folder, open_folder
from compositor.batch.jobs import Drawn, Executor, Failure, Job, Outcome, Recipe
from compositor.batch.rows import Rows, RowsInput, TableOptions, folder_of_images, read_rows
from compositor.encode import Format, check_encodable
from compositor.encode.filenames import FileNames
from compositor.errors import INPUT_ERRORS, InvalidInput, blaming
from compositor.labels.formats import LabelFormat, is_yolo, numbered
from compositor.scene.document import Fit, Scene
from compositor.scene.explain import validated
from compositor.scene.files import map_files
from compositor.scene.parse import SceneLike, parse_scene
from compositor.scene.values import FileLike, FileRef
from compositor.sdk.backend import Backend
from compositor.sdk.queries import FormatName, LabelQuery, Quality, Size, View
from compositor.settings import Settings
from compositor.util.disk import sized_name


@dataclass
class Report:
    total: int | None
    """The number of pictures, unless the rows come from an iterator."""
    ignored: list[str]
    """Columns that name no layer, or files that are not images."""
    drawn: int = 0
    kept: int = 0
    """Finished by an earlier run, and unchanged since."""
    failures: list[Failure] = field(default_factory=list)
    """One for each row that lacks a picture."""


class BatchOptions(TypedDict, total=False):
    """docs/batches.md says what they mean."""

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
    time: float
    scale: float
    region: tuple[float, float, float, float] | None
    labels: str | Sequence[LabelFormat]
    classes: Sequence[str] | None
    threshold: float
    min_area: int
    overwrite: bool
    progress: Callable[[Report], object] | None
    executor: Executor | None


def _listed(value: object) -> object:
    return [item.strip() for item in value.split(",")] if isinstance(value, str) else value


def _sizes(value: object) -> object:
    is_one = isinstance(value, Sequence) and len(value) > 0 and isinstance(value[0], Number)
    return [value] if is_one else _listed(value or [])


class _Options(LabelQuery, TableOptions):
    layer: str | None = None
    fit: Fit | None = None
    name: str | None = None
    format: FormatName | None = None
    quality: Quality | None = None
    profile: FileRef | None = None
    sizes: Annotated[list[Size], BeforeValidator(_sizes)] = Field(default_factory=list)
    labels: Annotated[list[LabelFormat], BeforeValidator(_listed)] = Field(default_factory=list)
    classes: Annotated[list[str], BeforeValidator(_listed)] | None = None
    overwrite: bool = False
    progress: Callable[[Report], object] | None = None
    executor: Executor | None = None


def run_batch(
    backend: Backend,
    usual: Executor,
    settings: Settings,
    scene: SceneLike,
    source: RowsInput,
    out: Path,
    given: BatchOptions,
) -> Report:
    options = validated(_Options, {**given, "size": None, "sizes": given.get("size")})
    recipe = _recipe(backend, parse_scene(scene, settings), out, settings, options)
    rows = read_rows(source, recipe.scene, options.layer, options.name, options, options.fit)
    if (images := folder_of_images(source)) and images.resolve() in _written_to(out, options):
        raise InvalidInput(
            "the pictures need another folder than the images, which they would replace or join"
        )
    with open_folder(recipe.folder, options.overwrite) as folder:
        return _Run(recipe, rows, options, folder).finish(options.executor or usual)


def _written_to(out: Path, options: _Options) -> list[Path]:
    return [out.resolve(), *((out / "images").resolve() for _ in filter(is_yolo, options.labels))]


def _recipe(backend: Backend, scene: Scene, out: Path, settings: Settings, options: _Options) -> Recipe:
    def absolute(file: FileLike) -> FileLike:
        return Path(str(file)).absolute() if is_path(file) else file

    profile = options.profile
    with blaming(None, "profile"):
        profile = backend.assets.fetch(str(profile)) if is_url(profile) else profile
        profile = backend.assets.download(str(profile)) if is_asset_id(profile) else profile
        profile = None if profile is None else LocalFiles(settings.max_upload_bytes)(profile).read()
    # With no format, each name chooses its own.
    check_encodable(options.format or "tiff", (1, 1), profile=profile)
    numbered(options.classes, ())
    if sum(map(is_yolo, set(options.labels))) > 1:
        raise InvalidInput("choose yolo or yolo-seg, whose polygons serve for boxes too", field="labels")
    query = LabelQuery(**{name: getattr(options, name) for name in LabelQuery.model_fields})
    scene = map_files(scene, absolute)
    view = View(**query.model_dump(include={"time", "scale", "region"} & options.model_fields_set))
    return Recipe(
        scene,
        out.absolute(),
        settings,
        view,
        options.quality,
        profile,
        options.labels,
        query,
        options.classes,
    )


class _Run:
    def __init__(self, recipe: Recipe, rows: Rows, options: _Options, folder: Folder) -> None:
        self._recipe, self._rows, self._folder = recipe, rows, folder
        self._progress = options.progress
        self._sizes: list[tuple[int, int] | None] = [*dict.fromkeys(options.sizes)] or [None]
        self._names = FileNames(options.format, "row")
        self._dataset = Dataset(folder, recipe)
        self._report = Report(rows.total and rows.total * len(self._sizes), rows.ignored)
        self._finished: list[tuple[int, str]] = []
        self._failed: set[int] = set()

    def finish(self, executor: Executor) -> Report:
        for outcome in executor(replace(self._recipe, total=self._report.total), self._jobs()):
            self._note(outcome)
        self._dataset.write([name for _, name in sorted(self._finished)])
        self._report.failures.sort(key=lambda failure: failure.row)
        return self._report

    def _jobs(self) -> Iterator[Job]:
        for row in self._rows.rows:
            names: list[str] = []
            try:
                name = self._names.take(row.name(), row.number)
                names = [
                    self._dataset.place(sized_name(name, size, len(self._sizes))) for size in self._sizes
                ]
                overrides, jobs = row.overrides(), []
                for name, size in zip(names, self._sizes, strict=True):
                    self._dataset.claim(name)
                    jobs.append(Job(row.number, name, overrides, size, self._folder.claim(name)))
            except INPUT_ERRORS as error:
                for each, _ in zip_longest(names, self._sizes):
                    self._note(Failure(row.number, error, each))
            else:
                yield from jobs

    def _note(self, outcome: Outcome) -> None:
        if isinstance(outcome, Failure):
            if outcome.file_name:  # An earlier picture must not pass for this row's.
                self._dataset.outdate(outcome.file_name)
                self._folder.remove(outcome.file_name)
            if outcome.row not in self._failed:
                self._failed.add(outcome.row)
                self._report.failures.append(outcome)
        else:
            self._finished.append((outcome.row, outcome.file_name))
            if isinstance(outcome, Drawn):
                self._dataset.outdate(outcome.file_name)
                self._folder.record(outcome)
                self._report.drawn += 1
            else:
                self._report.kept += 1
        if self._progress:
            self._progress(self._report)
