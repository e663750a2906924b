"""What a batch is to draw, wherever its pictures go."""

from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import Any

from compositor.assets.local import is_asset_id, is_path, is_url
from compositor.assets.source import Source
from compositor.backend import AssetBackend
from compositor.batch.columns import Columns
from compositor.batch.downloads import with_uploads
from compositor.batch.inputs import Inputs
from compositor.batch.label_files import IMAGES
from compositor.batch.options import parse_options
from compositor.batch.rows import RowLimit, read_rows, table_rows
from compositor.batch.sources import RowsInput, SentTable, locator
from compositor.batch.tasks import Executor, Failure, Outcome, Recipe, Report, Task
from compositor.encode.filenames import FileNames
from compositor.encode.formats import check_encodable
from compositor.errors import INPUT_ERRORS, Mistakes, NotFound, blaming
from compositor.inputs import SceneInput, load_scene
from compositor.messages.queries import size_name
from compositor.scene.document import Scene
from compositor.scene.files import file_variables, files_in, map_files
from compositor.scene.parse import parse_scene
from compositor.scene.values import FileLike
from compositor.settings import Settings
from compositor.templates.template import Template, sizes_in
from compositor.util.disk import sized_name


class Batch:
    """Making one raises for whatever is wrong with the template, the options or the table as a whole."""

    def __init__(
        self,
        assets: AssetBackend,
        settings: Settings,
        scene: SceneInput,
        source: RowsInput | SentTable,
        out: Path | None,
        given: Mapping[str, Any],
    ) -> None:
        options, template = parse_options(given), parse_scene(load_scene(scene, settings), settings)
        with blaming(None, "profile"):
            profile = None if options.profile is None else assets.source(options.profile).read()
        # With no format, each name has its own.
        check_encodable(options.format or "tiff", (1, 1), profile=profile, bits=options.bits)
        sizes, prepared = sizes_in(template, options.sizes), Template(template, settings)
        with Mistakes() as mistakes:
            for size in sizes:
                with mistakes.noting():
                    prepared.at(size)
        columns = Columns(prepared, locator(source), options.name, options.data or {})
        if isinstance(source, SentTable):
            limit = RowLimit(max(1, settings.max_job_rows // len(sizes)), "max_job_rows")
            rows = table_rows(source.data, source.name, columns, options, limit)
        else:
            rows = read_rows(source, columns, options, options.layer, options.fit)
        template, files = _pinned(template, assets, uploads_too=options.executor is not None)
        sent = options.model_copy(update={"progress": None, "executor": None, "data": None, "sizes": sizes})
        self._assets, self.options = assets, options
        self.report = Report(total := rows.total and rows.total * len(sizes), rows.ignored, rows.hidden)
        self.inputs = Inputs(
            [scene, options.profile, *files, *files_in(template)], source, rows.rows, settings
        )
        self.recipe = Recipe(
            template, files, out, settings, sent, profile, total, rows.repeated, columns.file
        )

    def tasks(self, fail: Callable[[Failure], None], claim: Callable[[str, bool], None]) -> Iterator[Task]:
        """`claim` hears of each picture's name, a bad row's too, and whether that is only the row's place."""
        sizes, variables = self.recipe.options.sizes, file_variables(self.recipe.scene)
        file_names, folder = FileNames(self.options.format, "row"), f"{IMAGES}/" if self.options.yolo else ""
        for row in self.inputs.rows():
            names: list[str] = []
            try:
                stem = file_names.take(row.name(), row.number)
                names = [folder + sized_name(stem, size_name(size), len(sizes)) for size in sizes]
                for name in names:
                    claim(name, not row.named())
                (overrides, data), files = self.inputs.values(row, variables)
            except INPUT_ERRORS as error:
                self.inputs.note(row.files())
                for each in names or repeat(None, len(sizes)):
                    fail(Failure(row.number, error, each, is_own=True))
            else:
                for name, size in zip(names, sizes, strict=True):
                    yield Task(row.number, name, overrides, size, None, files, data, variables)

    def outcomes(self, usual: Executor, tasks: Iterable[Task]) -> Generator[Outcome, None, None]:
        """Closing it stops the workers."""
        given = self.options.executor
        for some in (partial(with_uploads, self._assets, given) if given else usual)(self.recipe, tasks):
            yield from some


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
