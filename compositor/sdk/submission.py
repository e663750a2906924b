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
from compositor.batch.sources import RowsInput, folder_of_images, locator
from compositor.errors import INPUT_ERRORS, InvalidInput, blaming
from compositor.messages.jobs import JobStatus
from compositor.messages.records import Saved
from compositor.scene.document import Scene
from compositor.scene.files import map_data
from compositor.scene.patch import as_data, to_json_bytes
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
    fields, files, locate = dict(given), dict[str, object](), locator(source)
    layer, fit, named = fields.pop("layer", None), fields.pop("fit", None), dict[str, FileLike]()

    def kept(file: FileLike) -> object:
        """A bad file fails the rows that name it, and no other."""
        try:
            return jobs.keep(file)
        except INPUT_ERRORS as error:
            return {"cause": error.cause}

    def by_name(file: FileLike) -> FileLike:
        """Pixels and bytes go at once, since an iterator may change them for its next row."""
        if isinstance(file, str | Path):
            return os.fspath(file)
        files[name := f"file {len(files) + 1} from memory"] = kept(file)
        return name

    def note(file: FileLike) -> FileLike:
        if is_path(file) or is_asset_id(file):
            named[str(file)] = locate(file)
        return file

    if folder_of_images(source):
        source, layer, fit = (
            image_records(Path(str(source)).absolute(), template.scene, layer, fit)[0],
            None,
            None,
        )
    if not isinstance(source, str | os.PathLike | Mapping | bytes):
        source = [map_data(as_data(_record_or_none(row)), (), by_name) for row in source]
    if options.data is not None:
        fields["data"] = map_data(options.data, (), by_name)
    columns = Columns(template, note, options.name, fields.get("data") or {})
    for row in read_rows(source, columns, options, layer, fit).rows:
        with suppress(InvalidInput):
            row.made_files(row.values())
    wanted = [name for name in named if name not in files]
    files |= zip(wanted, overlapped(kept, map(named.__getitem__, wanted), _UPLOADS_AT_ONCE), strict=True)
    if options.profile is not None:
        with blaming(None, "profile"):
            fields["profile"] = jobs.keep(options.profile)
    if isinstance(source, str | os.PathLike):
        table = f"table{Path(source).suffix}", read_file(Path(source), settings.max_request_bytes)
    else:
        table = "rows.jsonl", b"\n".join(to_json_bytes(row, str) for row in source)
    fields |= {
        "scene": saved.id,
        "revision": saved.revision,
        "table": table[0],
        "files": files,
        "webhook": webhook,
    }
    return jobs.submit(fields, table)


def _record_or_none(row: object) -> dict[str, Any] | None:
    """What is not a row still has its line, and fails alone."""
    with suppress(InvalidInput):
        return as_record(row)
    return None
