"""Draws one job into a hidden file, to which the batch then gives its name."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import closing
from copy import copy
from functools import lru_cache
from itertools import count

from pydantic_core import to_json

from compositor.assets.local import is_url
from compositor.batch.digests import Digests
from compositor.batch.downloads import Downloads
from compositor.batch.folder import content_of
from compositor.batch.jobs import Drawn, Failed, Failure, Job, Kept, Outcome, Recipe
from compositor.encode import format_of
from compositor.errors import (
    INPUT_ERRORS,
    CompositorError,
    Conflict,
    DamagedFile,
    InvalidInput,
    LimitExceeded,
    TooLarge,
    UnreachableFile,
    UnsupportedFile,
)
from compositor.labels.formats import annotations_of, numbered
from compositor.scene.document import Scene, walk
from compositor.scene.edits import apply_overrides
from compositor.scene.files import files_of
from compositor.sdk.backend import Backend, Checked
from compositor.sdk.queries import Encoding
from compositor.util.bands import CORES, occupying
from compositor.util.disk import write_partial
from compositor.util.overlap import overlapped

THREADS = min(CORES + 1, 8)


class Worker:
    """Threads may share one."""

    def __init__(self, backend: Backend, recipe: Recipe) -> None:
        self._backend = backend
        self._recipe = recipe
        self._token = object()
        self._uses = lru_cache(1024)(lambda _: count())
        self.downloads = Downloads(backend.assets.source)
        self._digests = Digests(recipe, backend.assets)

    @occupying()
    def __call__(self, job: Job) -> Outcome:
        recipe, made_from = self._recipe, None
        try:
            scene = apply_overrides(recipe.scene, job.overrides, recipe.settings)
            checked, made_from = self._digests.of(scene, job.size, self.downloads.source)
            if made_from == job.earlier and not recipe.overwrite:
                return Kept(job.row, job.file_name)
            data, annotations = self._draw(checked, job)
        except INPUT_ERRORS as error:
            is_as_before = made_from is not None and made_from == job.earlier
            # Its traceback would keep the row's pictures alive until the batch ends.
            failure = Failure(job.row, copy(error), job.file_name)
            return Failed(failure, not is_as_before and _is_own(error, job, recipe.scene))
        partial = write_partial(recipe.folder / job.file_name, [data])
        return Drawn(job.row, job.file_name, partial, content_of([data]), made_from, annotations)

    def draw(self, jobs: Sequence[Job]) -> list[Outcome]:
        """Neighbouring jobs take less time together than apart."""
        return list(map(self, jobs))

    def close(self) -> None:
        self.downloads.close()

    def _draw(self, checked: Checked, job: Job) -> tuple[bytes, bytes | None]:
        recipe, annotations, canvas = self._recipe, None, {"size": job.size}
        view, format = recipe.view.model_copy(update=canvas), format_of(job.file_name)
        if view.animates(checked.scene, format):
            if recipe.labels or recipe.profile:
                raise InvalidInput(
                    "an animation has no labels or profile: give a `time` for a still", field="format"
                )
            encoding = Encoding(format=format, quality=recipe.quality)
            return b"".join(self._backend.output(checked, view, encoding)), None
        if recipe.labels:
            frame, labels = self._backend.render_labelled(
                checked, recipe.label_query.model_copy(update=canvas)
            )
            numbered(recipe.classes, labels.names)
            annotations = to_json(annotations_of(labels, recipe.labels))
        else:
            frame = self._backend.render(checked, view, series=self._series_of(checked.scene))
        return frame.encode(format, recipe.quality, recipe.profile), annotations

    def _series_of(self, scene: Scene) -> Hashable:
        """Pictures on the same backdrop are likely to differ only in parts. The first may stay the only one."""
        backdrop = str(scene.layers[0].image) if scene.layers else None
        return (self._token, backdrop) if next(self._uses(backdrop)) else None


def on_threads(backend: Backend, recipe: Recipe, jobs: Iterable[Job]) -> Iterator[list[Outcome]]:
    """The usual `Executor` of a client, once it is given a backend."""
    with closing(Worker(backend, recipe)) as worker:
        yield from overlapped(worker.draw, ([job] for job in worker.downloads.ahead_of(jobs)), THREADS)


def _is_own(error: CompositorError, job: Job, template: Scene) -> bool:
    """Not if it comes of a limit, of a server, or of a field that the row leaves as the template has it."""
    if isinstance(error, LimitExceeded | TooLarge | UnreachableFile | Conflict):
        return False
    if isinstance(error, DamagedFile | UnsupportedFile) and any(map(is_url, files_of(job.overrides))):
        return False  # A server that is down may answer with a page that says so.
    if error.layer not in [layer.name for layer in walk(template.layers)]:
        return True
    return (error.field or "").partition(".")[0] in job.overrides.get(str(error.layer), {})
