"""Draws one job and writes its file."""

from collections.abc import Hashable, Iterable, Iterator
from contextlib import closing
from copy import copy
from functools import lru_cache
from itertools import count
from pathlib import Path

from pydantic_core import to_json
from xxhash import xxh3_128_hexdigest

from compositor.batch.digests import Digests
from compositor.batch.downloads import Downloads
from compositor.batch.jobs import Drawn, Failure, Job, Kept, Outcome, Receipt, Recipe
from compositor.encode import format_of
from compositor.errors import INPUT_ERRORS, InvalidInput
from compositor.labels.formats import annotations_of, numbered
from compositor.scene.document import Scene
from compositor.scene.edits import apply_overrides
from compositor.sdk.backend import Backend
from compositor.sdk.queries import Encoding
from compositor.sdk.records import Checked
from compositor.util.bands import CORES, occupying
from compositor.util.disk import write_whole
from compositor.util.overlap import overlapped

THREADS = min(CORES + 1, 8)


class Worker:
    """Threads may share one."""

    def __init__(self, backend: Backend, recipe: Recipe) -> None:
        self._backend = backend
        self._recipe = recipe
        self._token = object()
        self._uses = lru_cache(1024)(lambda _: count())
        self.downloads = Downloads(backend.assets.fetch)
        self._digests = Digests(recipe, self.downloads.fetched)

    @occupying()
    def __call__(self, job: Job) -> Outcome:
        try:
            scene = apply_overrides(self._recipe.scene, job.overrides, self._recipe.settings)
            scene, made_from = self._digests.of(scene, job.size)
            path = self._recipe.folder / job.file_name
            if job.earlier and job.earlier.recipe == made_from and job.earlier.content == _content_of(path):
                return Kept(job.row, job.file_name)
            data, annotations = self._draw(scene, job)
        except INPUT_ERRORS as error:
            # Its traceback would keep the row's pictures alive until the batch ends.
            return Failure(job.row, copy(error), job.file_name)
        write_whole(path, [data])
        return Drawn(job.row, job.file_name, Receipt(made_from, xxh3_128_hexdigest(data)), annotations)

    def close(self) -> None:
        self.downloads.close()

    def _draw(self, scene: Scene, job: Job) -> tuple[bytes, bytes | None]:
        recipe, annotations, canvas = self._recipe, None, {"size": job.size}
        view, format = recipe.view.model_copy(update=canvas), format_of(job.file_name)
        if view.animates(scene, format):
            if recipe.labels or recipe.profile:
                raise InvalidInput(
                    "an animation has no labels or profile: give a `time` for a still", field="format"
                )
            encoding = Encoding(format=format, quality=recipe.quality)
            return b"".join(self._backend.output(Checked(scene), view, encoding)), None
        if recipe.labels:
            frame, labels = self._backend.render_labelled(
                Checked(scene), recipe.label_query.model_copy(update=canvas)
            )
            numbered(recipe.classes, labels.names)
            annotations = to_json(annotations_of(labels, recipe.labels))
        else:
            frame = self._backend.render(Checked(scene), view, series=self._series_of(scene))
        return frame.encode(format, recipe.quality, recipe.profile), annotations

    def _series_of(self, scene: Scene) -> Hashable:
        """Pictures on the same backdrop are likely to differ only in parts. The first may stay the only one."""
        backdrop = scene.layers[0].image if scene.layers else None
        name = backdrop if isinstance(backdrop, str | Path) else None
        return (self._token, name) if next(self._uses(name)) else None


def on_threads(backend: Backend, recipe: Recipe, jobs: Iterable[Job]) -> Iterator[Outcome]:
    """The usual `Executor` of a client, once it is given a backend."""
    with closing(Worker(backend, recipe)) as worker:
        yield from overlapped(worker, worker.downloads.ahead_of(jobs), THREADS)


def _content_of(path: Path) -> str | None:
    try:
        return xxh3_128_hexdigest(path.read_bytes())
    except FileNotFoundError:
        return None
