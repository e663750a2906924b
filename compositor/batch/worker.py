"""Draws each task into a hidden file, to which the batch then gives its name."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from pydantic_core import to_json

from compositor.assets.local import is_url
from compositor.assets.source import Source
from compositor.backend import Backend, Checked
from compositor.batch.digests import Digests
from compositor.batch.downloads import Downloads
from compositor.batch.folder import content_of
from compositor.batch.tasks import Drawn, Failure, Kept, Outcome, Recipe, Task
from compositor.encode.formats import format_of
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
from compositor.labels import Labels
from compositor.labels.formats import annotations_of, numbered, ordered
from compositor.messages.findings import Look
from compositor.messages.queries import Encoding, LayoutQuery, Size
from compositor.scene.document import Scene, walk
from compositor.scene.files import files_of
from compositor.scene.values import FileLike
from compositor.templates.template import Template
from compositor.util.bands import CORES, occupying
from compositor.util.cache import ByteCache
from compositor.util.disk import write_partial
from compositor.util.overlap import overlapped

THREADS = min(CORES + 1, 8)
_REMEMBERED_BYTES = 2**23
_Picture = Callable[[], Frame | tuple[Frame, Labels]]


class _Wanted(NamedTuple):
    task: Task
    checked: Checked
    made_from: str
    animates: bool


class Worker:
    """Threads may share one."""

    def __init__(self, backend: Backend, recipe: Recipe) -> None:
        self._backend, self._recipe, self._options = backend, recipe, recipe.options
        self._template, self._parts = (
            Template(recipe.scene, recipe.settings),
            ByteCache(recipe.settings.frame_cache_bytes),
        )
        self.downloads = Downloads(backend.assets.source)
        self._digests = Digests(recipe, self._template, backend.assets)
        self._first_rows = ByteCache(_REMEMBERED_BYTES)

    @occupying()
    def draw(self, tasks: Sequence[Task]) -> list[Outcome]:
        """Those of one size are laid out together."""
        caches = {task.row: ByteCache(self._recipe.settings.image_cache_bytes) for task in tasks}
        sources: dict[Path, Source] = {}
        found = [self._look_up(task, caches[task.row], sources) for task in tasks]
        stills = [each for each in found if isinstance(each, _Wanted) and not each.animates]
        pictures: dict[str, _Picture] = {}
        for size in dict.fromkeys(each.task.size for each in stills):
            alike = {each.task.file_name: each.checked for each in stills if each.task.size == size}
            pictures |= zip(alike, self._pictures([*alike.values()], size), strict=True)
        outcomes, last = [], {task.row: task for task in tasks}
        for task, each in zip(tasks, found, strict=True):
            picture = pictures.pop(task.file_name, None)
            outcomes.append(self._written(each, picture) if isinstance(each, _Wanted) else each)
            if task is last[task.row]:
                caches[task.row].clear()
        return outcomes

    def close(self) -> None:
        self.downloads.close()

    def _look_up(self, task: Task, cache: ByteCache, sources: dict[Path, Source]) -> Outcome | _Wanted:
        """`sources` has the files that the tasks before it have found, a moment ago."""

        def resolve(file: FileLike) -> Source:
            """What is made from a file goes with its row, unless another row is known to have the file too."""
            if not isinstance(file, Path):
                source = self.downloads.source(file)
            else:
                source = sources.get(file) or sources.setdefault(file, self.downloads.source(file))
            is_repeated = isinstance(file, str | Path) and file in self._recipe.repeated
            is_repeated |= self._first_rows.get(source.id, lambda: task.row) != task.row
            return source if is_repeated else replace(source, cache=cache)

        try:
            scene = self._template.instance(task.size, task.data, task.overrides, self._recipe.locate)
            checked, made_from = self._digests.of(scene, resolve)
        except INPUT_ERRORS as error:
            return self._failed(task, error, is_as_before=False)
        if made_from == task.earlier and not self._options.overwrite:
            return Kept(task.row, task.file_name)
        return _Wanted(
            task, checked, made_from, self._options.given_view.animates(scene, format_of(task.file_name))
        )

    def _pictures(self, scenes: list[Checked], size: Size | None) -> Sequence[_Picture]:
        if not self._options.labels:
            return self._backend.pictures(
                scenes, self._options.given_view.model_copy(update={"size": size}), self._parts
            )
        return self._backend.labelled_pictures(scenes, self._options.label_query, with_depth=False)

    def _written(self, wanted: _Wanted, picture: _Picture | None) -> Outcome:
        task, made_from = wanted.task, wanted.made_from
        try:
            data, annotations, look = self._encoded(wanted, picture)
        except INPUT_ERRORS as error:
            return self._failed(task, error, is_as_before=made_from == task.earlier)
        file = write_partial(folder / task.file_name, [data]) if (folder := self._recipe.folder) else data
        return Drawn(task.row, task.file_name, file, content_of([data]), made_from, annotations, look)

    def _failed(self, task: Task, error: CompositorError, is_as_before: bool) -> Failure:
        is_own = not is_as_before and _is_own(error, task, self._recipe.scene)
        # Its traceback would keep the row's pictures alive until the batch ends.
        return Failure(task.row, copy(error), task.file_name, is_own)

    def _encoded(self, wanted: _Wanted, picture: _Picture | None) -> tuple[bytes, bytes | None, Look | None]:
        (task, checked, *_), options, profile = wanted, self._options, self._recipe.profile
        encoding = Encoding(
            format=(format := format_of(task.file_name)), quality=options.quality, profile=profile
        )

        def written_whole() -> bytes:
            return b"".join(self._backend.output(checked, options.given_view, encoding))

        if picture is None:
            if options.labels or profile:
                raise InvalidInput(
                    "an animation has no labels or profile: give a `time` for a still", field="format"
                )
            return written_whole(), None, None
        drawn, annotations = picture(), None
        if not isinstance(drawn, Frame):
            drawn, labels = drawn
            numbered(options.classes, labels.names)
            ordered(options.keypoint_names, labels.keypoint_names)
            annotations = to_json(annotations_of(labels, options.labels))
        needs_scene = profile is not None or format == "exr" or (options.labels and options.bits > 8)
        data = written_whole() if needs_scene else drawn.encode(format, options.quality)
        return data, annotations, self._look(checked, drawn)

    def _look(self, scene: Checked, frame: Frame) -> Look | None:
        options = self._options
        found = (
            self._backend.findings(scene, LayoutQuery(time=options.time)) if options.check else frame.findings
        )
        if not found:
            return None
        whole = 0, 0, frame.width / options.scale, frame.height / options.scale
        return Look(window=options.region or whole, findings=found)


def on_threads(backend: Backend, recipe: Recipe, tasks: Iterable[Task]) -> Iterator[list[Outcome]]:
    """The usual `Executor` of a client, once it is given a backend."""
    with closing(Worker(backend, recipe)) as worker:
        yield from overlapped(worker.draw, ([task] for task in worker.downloads.ahead_of(tasks)), THREADS)


def _is_own(error: CompositorError, task: Task, template: Scene) -> bool:
    """Not if it comes of a limit, of a server, or of a field that the row leaves as the template has it."""
    if isinstance(error, LimitExceeded | TooLarge | UnreachableFile | Conflict):
        return False
    if isinstance(error, DamagedFile | UnsupportedFile) and any(map(is_url, files_of(task.overrides))):
        return False  # A server that is down may answer with a page that says so.
    layer = next((each for each in walk(template.layers) if each.id == error.layer), None)
    if layer is None:
        return True
    from_the_row = {"bind", "when", "repeat", *task.overrides.get(layer.name, ())}
    return (error.field or "").partition(".")[0] in from_the_row.union(
        path.partition(".")[0] for path in layer.bind or ()
    )
