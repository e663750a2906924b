"""Draws one job and writes its file."""

import os
from collections.abc import Hashable, Iterable, Iterator
from importlib.metadata import version
from pathlib import Path

from pydantic_core import to_json
from xxhash import xxh3_128_hexdigest

from compositor.assets.local import LocalFiles, is_asset_id
from compositor.batch.jobs import Drawn, Failure, Job, Kept, Outcome, Receipt, Recipe
from compositor.encode import format_of
from compositor.errors import INPUT_ERRORS
from compositor.labels.formats import numbered, to_sheet
from compositor.scene.document import Scene
from compositor.scene.edits import apply_overrides
from compositor.scene.files import map_files
from compositor.scene.values import FileLike
from compositor.sdk.backend import Backend
from compositor.util.disk import write_whole
from compositor.util.overlap import overlapped

_MOST_THREADS = 8


class Worker:
    """Threads may share one."""

    def __init__(self, backend: Backend, recipe: Recipe) -> None:
        self._backend = backend
        self._recipe = recipe
        self._token = object()
        self._files = LocalFiles(recipe.settings.max_upload_bytes)
        labels = (sorted(recipe.labels), recipe.label_query, recipe.classes) if recipe.labels else None
        self._shared = to_json([version("compositor"), recipe.view, recipe.quality, labels])

    def __call__(self, job: Job) -> Outcome:
        try:
            scene = apply_overrides(self._recipe.scene, job.overrides, self._recipe.settings)
            made_from = self._fingerprint(scene)
            path = self._recipe.folder / job.file_name
            if job.earlier and job.earlier.recipe == made_from and job.earlier.content == _content_of(path):
                return Kept(job.row, job.file_name)
            data, sheet = self._draw(scene, job.file_name)
        except INPUT_ERRORS as error:
            # Its traceback would keep the row's pictures alive until the batch ends.
            return Failure(job.row, type(error)(error.cause, error.layer, error.field), job.file_name)
        write_whole(path, [data])
        return Drawn(job.row, job.file_name, Receipt(made_from, xxh3_128_hexdigest(data)), sheet)

    def _draw(self, scene: Scene, file_name: str) -> tuple[bytes, bytes | None]:
        recipe, sheet = self._recipe, None
        if recipe.labels:
            frame, labels = self._backend.render_labelled(scene, recipe.label_query)
            numbered(recipe.classes, labels.names)
            sheet = to_json(to_sheet(labels, masks="coco" in recipe.labels))
        else:
            frame = self._backend.render(scene, recipe.view, series=self._series_of(scene))
        return frame.encode(format_of(file_name), recipe.quality), sheet

    def _series_of(self, scene: Scene) -> Hashable:
        """Pictures on the same backdrop are likely to differ only in parts."""
        backdrop = scene.layers[0].image if scene.layers else None
        return self._token, backdrop if isinstance(backdrop, str | Path) else None

    def _fingerprint(self, scene: Scene) -> str:
        def content_id(file: FileLike) -> FileLike:
            return file if is_asset_id(file) else self._files(file).id

        document = map_files(scene, content_id).model_dump_json(exclude_unset=True)
        return xxh3_128_hexdigest(self._shared + document.encode())


def on_threads(backend: Backend, recipe: Recipe, jobs: Iterable[Job]) -> Iterator[Outcome]:
    """The usual `Executor`, once it is given a backend. Codecs and the device all work outside the GIL."""
    return overlapped(Worker(backend, recipe), jobs, min((os.cpu_count() or 1) + 1, _MOST_THREADS))


def _content_of(path: Path) -> str | None:
    try:
        return xxh3_128_hexdigest(path.read_bytes())
    except FileNotFoundError:
        return None
