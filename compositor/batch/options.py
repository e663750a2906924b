"""A batch's options, and the `Recipe` that they make of its scene. docs/batches.md says what they mean."""

import os
from collections.abc import Callable, Sequence
from numbers import Number
from pathlib import Path
from typing import Annotated, TypedDict

from pydantic import BeforeValidator, Field

from compositor.assets.local import is_path
from compositor.backend import Backend
from compositor.batch.jobs import Executor, Recipe, Report
from compositor.batch.rows import TableOptions
from compositor.encode import Format, check_encodable
from compositor.errors import InvalidInput, blaming
from compositor.labels.formats import LabelFormat, is_yolo, numbered
from compositor.messages.queries import FormatName, LabelQuery, Quality, Size, View
from compositor.scene.document import Fit, Scene
from compositor.scene.explain import validated
from compositor.scene.files import map_files
from compositor.scene.values import FileLike, FileRef
from compositor.settings import Settings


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


class Options(LabelQuery, TableOptions):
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

    @property
    def canvases(self) -> list[tuple[int, int] | None]:
        """Those on which each row is drawn. None is the scene's own."""
        return [*dict.fromkeys(self.sizes)] or [None]


def parse_options(given: BatchOptions) -> Options:
    return validated(Options, {**given, "size": None, "sizes": given.get("size")})


def recipe_of(backend: Backend, scene: Scene, out: Path, settings: Settings, options: Options) -> Recipe:
    def absolute(file: FileLike) -> FileLike:
        return Path(str(file)).absolute() if is_path(file) else file

    with blaming(None, "profile"):
        profile = None if options.profile is None else backend.assets.source(options.profile).read()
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
        options.overwrite,
    )
