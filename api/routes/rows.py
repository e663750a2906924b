"""A table as the variants of a stored scene."""

from base64 import b64encode
from typing import Any

from compositor.api.bodies import FileBody
from compositor.api.openapi import TABLE_BODY
from compositor.api.parameters import InQuery, TheService
from compositor.api.replies import json_reply
from fastapi import APIRouter, Response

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


class TableRow(Record):
    row: int
    """As a spreadsheet shows it."""
    name: str
    overrides: PatchesById
    """Files are named as the table has them. A picture in a cell is a `data:` URL."""
    data: dict[str, Any] | None = None
    """Its values, if the scene has variables."""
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
        Template(service.scenes.get(scene_id, query.revision).scene, service.settings), None, query.name
    )
    table = table_rows(
        body.file(), "the table", columns, query, RowLimit(service.settings.max_variants, "max_variants")
    )
    rows = list(map(_described, table.rows))
    return json_reply(TableRows(rows=rows, ignored=table.ignored, hidden=table.hidden))


def _described(row: Row) -> TableRow:
    checkpoint()
    fields: dict[str, Any] = {"row": row.number, "name": "", "overrides": {}}
    try:
        fields["name"] = row.name()
        overrides, data = row.values()
        fields |= {"overrides": map_overrides(overrides, _as_text), "data": map_data(data, (), _as_text)}
    except INPUT_ERRORS as error:
        fields["problem"] = str(error)
    return TableRow(**fields)


def _as_text(file: FileLike) -> FileLike:
    if isinstance(file, bytes):
        return f"data:application/octet-stream;base64,{b64encode(file).decode()}"
    return file
