"""A table as the variants of a stored scene."""

from base64 import b64encode
from collections.abc import Iterator
from typing import Any

from compositor.api.bodies import FileBody
from compositor.api.openapi import TABLE_BODY
from compositor.api.parameters import InQuery, TheService
from compositor.api.replies import json_reply
from fastapi import APIRouter, Response

from compositor.assets.local import is_path
from compositor.batch.columns import Columns
from compositor.batch.rows import Row, RowLimit, TableOptions, table_rows
from compositor.errors import INPUT_ERRORS
from compositor.messages.queries import AtRevision
from compositor.messages.records import Record
from compositor.scene.data import PatchesById
from compositor.scene.files import map_data, map_overrides
from compositor.scene.values import FileLike
from compositor.templates.template import Template
from compositor.util.watch import checkpoint

router = APIRouter(tags=["Variants and links"])


class RowQuery(TableOptions, AtRevision):
    name: str | None = None
    """A pattern for the rows' names, such as `{sku}-{n}`."""


class RowFile(Record):
    name: str
    at: list[str | int] | None
    """The way to it in the row, such as `["overrides", "photo", "image"]`. A name that a binding makes has none."""


class TableRow(Record):
    row: int
    """As a spreadsheet shows it."""
    name: str
    overrides: PatchesById
    """Files are named as the table has them. A picture in a cell is a `data:` URL."""
    data: dict[str, Any] | None = None
    """Its values, if the scene has variables."""
    files: list[RowFile]
    """Those that it names by neither an asset id nor a URL."""
    problem: str | None = None
    """Why it has no overrides."""


class TableRows(Record):
    rows: list[TableRow]
    ignored: list[str]
    """The columns that name no layer or variable, and the other sheets."""
    hidden: int
    """How many of the rows their sheet hides."""


@router.post("/v1/scenes/{scene_id}/rows", response_model=TableRows, openapi_extra=TABLE_BODY)
def read_table(service: TheService, scene_id: str, query: InQuery[RowQuery], body: FileBody) -> Response:
    """Read a CSV, JSON Lines, .xlsx or .ods file as a batch does. Nothing is drawn or stored."""
    columns = Columns(
        Template(service.scenes.get(scene_id, query.revision).scene, service.settings), _marked, query.name
    )
    table = table_rows(
        body.file(), "the table", columns, query, RowLimit(service.settings.max_variants, "max_variants")
    )
    rows = list(map(_described, table.rows))
    return json_reply(TableRows(rows=rows, ignored=table.ignored, hidden=table.hidden))


def _described(row: Row) -> TableRow:
    checkpoint()
    fields: dict[str, Any] = {"row": row.number, "name": "", "overrides": {}, "files": []}
    try:
        fields["name"] = row.name()
        overrides, data = values = row.values()
        given = {"overrides": map_overrides(overrides, _as_text), "data": map_data(data, (), _as_text)}
        files = list(_files_in(given, []))
        made = set(map(str, filter(is_path, row.made_files(values)))) - {file.name for file in files}
        fields |= given | {"files": files + [RowFile(name=name, at=None) for name in sorted(made)]}
    except INPUT_ERRORS as error:
        fields["problem"] = str(error)
    return TableRow(**fields)


class _FileName(str):
    """It stands out from the texts around it."""


def _marked(file: FileLike) -> FileLike:
    return _FileName(file) if is_path(file) else file


def _files_in(value: object, at: list[str | int]) -> Iterator[RowFile]:
    if isinstance(value, _FileName):
        yield RowFile(name=value, at=at)
    elif isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _files_in(inner, [*at, step])


def _as_text(file: FileLike) -> FileLike:
    if isinstance(file, bytes):
        return f"data:application/octet-stream;base64,{b64encode(file).decode()}"
    return file
