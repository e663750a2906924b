"""Turns a batch's rows into a job's, which name no file of this machine: the store is given each first."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from compositor.assets.local import is_asset_id, is_path, read_file
from compositor.backend import JobBackend
from compositor.batch.columns import Columns
from compositor.batch.options import parse_options
from compositor.batch.rows import as_record, image_records, read_rows
from compositor.batch.sources import RowsInput, can_read_ahead, folder_of_images, locator
from compositor.errors import INPUT_ERRORS, InvalidInput, blaming
from compositor.messages.jobs import JobStatus
from compositor.messages.records import Saved
from compositor.scene.document import Scene
from compositor.scene.files import map_data
from compositor.scene.patch import to_json_bytes
from compositor.scene.values import FileLike
from compositor.settings import Settings
from compositor.templates.template import Template
from compositor.util.overlap import overlapped

_UPLOADS_AT_ONCE = 4


def submit(
    jobs: JobBackend,
    settings: Settings,
    saved: Saved,
    source: RowsInput,
    webhook: str | None,
    given: Mapping[str, Any],
) -> JobStatus:
    options, template = parse_options(given), Template(Scene.model_validate_json(saved.document), settings)
    fields, files = dict(given), _Files(jobs, source)
    layer, fit = fields.pop("layer", None), fields.pop("fit", None)
    if options.data is not None:
        fields["data"] = map_data(options.data, (), files.named)
    columns = Columns(template, files.note, options.name, fields.get("data") or {})
    if folder_of_images(source):
        source, _ = image_records(Path(str(source)).absolute(), template.scene, layer, fit)
        layer = fit = None
    if not isinstance(source, str | os.PathLike | Mapping | bytes):
        source = [_portable(row, columns, files) for row in source]
    if not (rows := read_rows(source, columns, options, layer, fit)).total:
        raise InvalidInput("there are no rows")
    for row in rows.rows:
        with suppress(InvalidInput):
            row.made_files(row.values())
    if options.profile is not None:
        with blaming(None, "profile"):
            fields["profile"] = jobs.keep(options.profile)
    if isinstance(source, str | os.PathLike):
        name, table = f"table{Path(source).suffix}", read_file(Path(source), settings.max_request_bytes)
    else:
        name, table = "rows.jsonl", b"\n".join(to_json_bytes(row, _as_text) for row in source)
        fields.pop("encoding", None)
    fields |= {"scene": saved.id, "revision": saved.revision, "webhook": webhook}
    return jobs.submit(fields | {"table": name, "files": files.kept()}, (name, table))


class _Files:
    """Those that the rows name. A bad one fails the rows that name it, and no other."""

    def __init__(self, jobs: JobBackend, source: RowsInput) -> None:
        self._jobs, self._locate = jobs, locator(source)
        self._may_change = not can_read_ahead(source)
        self._kept, self._noted = dict[str, object](), dict[str, FileLike]()

    def named(self, file: FileLike) -> FileLike:
        """An iterator may change or delete a file for its next row, so that goes at once, as pixels do."""
        is_named = isinstance(file, str | Path)
        if is_named and not (self._may_change and is_path(file) and str(file).strip()):
            return str(file)
        name, now = str(file) if is_named else "in memory", self._keep(self._locate(file))
        if self._kept.setdefault(name, now) != now:
            self._kept[name := f"{name} ({len(self._kept)})"] = now
        return name

    def note(self, file: FileLike) -> FileLike:
        if (is_path(file) or is_asset_id(file)) and str(file) not in self._kept:
            self._noted[str(file)] = self._locate(file)
        return file

    def kept(self) -> dict[str, object]:
        """The job's `files`."""
        uploaded = overlapped(self._keep, self._noted.values(), _UPLOADS_AT_ONCE)
        return self._kept | dict(zip(self._noted, uploaded, strict=True))

    def _keep(self, file: FileLike) -> object:
        try:
            return self._jobs.keep(file)
        except INPUT_ERRORS as error:
            return {"cause": error.cause}


def _portable(row: object, columns: Columns, files: _Files) -> Any:
    """What is not a row, or has cells past its last column, still gets a line, and fails alone."""
    with suppress(InvalidInput):
        if None not in (record := as_record(row)):
            return columns.portable(record, files.named)
    return None


def _as_text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
