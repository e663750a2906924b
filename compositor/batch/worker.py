"""Draws each job into a hidden file, to which the batch then gives its name."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from copy import copy
from dataclasses import replace
from typing import NamedTuple

from pydantic_core import to_json

from compositor.assets.local import is_url
from compositor.assets.source import Source
from compositor.backend import Backend, Checked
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
from compositor.frame import Frame
from compositor.labels.formats import annotations_of, numbered
from compositor.messages.queries import Encoding, View
from compositor.scene.document import Scene, walk
from compositor.scene.edits import apply_overrides
from compositor.scene.files import files_of
from compositor.scene.values import FileLike
from compositor.util.bands import CORES, occupying
from compositor.util.cache import ByteCache
from compositor.util.disk import write_partial
from compositor.util.overlap import overlapped

THREADS = min(CORES + 1, 8)
_REMEMBERED_BYTES = 2**23


class _Wanted(NamedTuple):
    job: Job
    checked: Checked
    made_from: str
    animates: bool


class Worker:
    """Threads may share one."""

    def __init__(self, backend: Backend, recipe: Recipe) -> None:
        self._backend = backend
        self._recipe = recipe
        self._template = ByteCache(recipe.settings.frame_cache_bytes)
        self.downloads = Downloads(backend.assets.source)
        self._digests = Digests(recipe, backend.assets)
        self._first_rows = ByteCache(_REMEMBERED_BYTES)

    @occupying()
    def draw(self, jobs: Sequence[Job]) -> list[Outcome]:
        """Those of one size are laid out together."""
        caches = {job.row: ByteCache(self._recipe.settings.image_cache_bytes) for job in jobs}
        found = [self._look_up(job, caches[job.row]) for job in jobs]
        stills = [
            each
            for each in found
            if isinstance(each, _Wanted) and not self._recipe.labels and not each.animates
        ]
        pictures: dict[str, Callable[[], Frame]] = {}
        for size in dict.fromkeys(each.job.size for each in stills):
            alike = [each for each in stills if each.job.size == size]
            ways = self._backend.pictures(
                [each.checked for each in alike], self._view_at(size), self._template
            )
            pictures |= zip((each.job.file_name for each in alike), ways, strict=True)
        outcomes, last = [], {job.row: job for job in jobs}
        for job, each in zip(jobs, found, strict=True):
            outcomes.append(
                self._written(each, pictures.pop(job.file_name, None)) if isinstance(each, _Wanted) else each
            )
            if job is last[job.row]:
                caches[job.row].clear()
        return outcomes

    def close(self) -> None:
        self.downloads.close()

    def _look_up(self, job: Job, cache: ByteCache) -> Outcome | _Wanted:
        def resolve(file: FileLike) -> Source:
            """What is made from a file goes with its row, unless an earlier row has had the file too."""
            source = self.downloads.source(file)
            return (
                replace(source, cache=cache)
                if self._first_rows.get(source.id, lambda: job.row) == job.row
                else source
            )

        recipe = self._recipe
        try:
            scene = apply_overrides(recipe.scene, job.overrides, recipe.settings)
            checked, made_from = self._digests.of(scene, job.size, resolve)
        except INPUT_ERRORS as error:
            return self._failed(job, error, is_as_before=False)
        if made_from == job.earlier and not recipe.overwrite:
            return Kept(job.row, job.file_name)
        return _Wanted(job, checked, made_from, recipe.view.animates(scene, format_of(job.file_name)))

    def _view_at(self, size: tuple[int, int] | None) -> View:
        return self._recipe.view.model_copy(update={"size": size})

    def _written(self, wanted: _Wanted, picture: Callable[[], Frame] | None) -> Outcome:
        job, made_from = wanted.job, wanted.made_from
        try:
            data, annotations = self._encoded(wanted, picture)
        except INPUT_ERRORS as error:
            return self._failed(job, error, is_as_before=made_from == job.earlier)
        partial = write_partial(self._recipe.folder / job.file_name, [data])
        return Drawn(job.row, job.file_name, partial, content_of([data]), made_from, annotations)

    def _failed(self, job: Job, error: CompositorError, is_as_before: bool) -> Failed:
        # Its traceback would keep the row's pictures alive until the batch ends.
        failure = Failure(job.row, copy(error), job.file_name)
        return Failed(failure, not is_as_before and _is_own(error, job, self._recipe.scene))

    def _encoded(self, wanted: _Wanted, picture: Callable[[], Frame] | None) -> tuple[bytes, bytes | None]:
        recipe, job, checked = self._recipe, wanted.job, wanted.checked
        format = format_of(job.file_name)
        if picture:
            return picture().encode(format, recipe.quality, recipe.profile), None
        if wanted.animates:
            if recipe.labels or recipe.profile:
                raise InvalidInput(
                    "an animation has no labels or profile: give a `time` for a still", field="format"
                )
            encoding = Encoding(format=format, quality=recipe.quality)
            return b"".join(self._backend.output(checked, self._view_at(job.size), encoding)), None
        query = recipe.label_query.model_copy(update={"size": job.size})
        frame, labels = self._backend.render_labelled(checked, query)
        numbered(recipe.classes, labels.names)
        annotations = to_json(annotations_of(labels, recipe.labels))
        return frame.encode(format, recipe.quality, recipe.profile), annotations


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
