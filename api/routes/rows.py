"""A table as the variants of a stored scene."""

from typing import Any

from compositor.api.bodies import FileBody
from compositor.api.openapi import TABLE_BODY
from compositor.api.parameters import InQuery, TheService
from compositor.api.replies import json_reply
from fastapi import APIRouter, Response

from compositor.batch.columns import Columns
from compositor.batch.rows import Row, TableOptions, table_rows
from compositor.errors import INPUT_ERRORS, LimitExceeded
from compositor.sdk.queries import AtRevision, PatchesById
from compositor.sdk.records import Record
from compositor.util.watch import checkpoint

router = APIRouter(tags=["Variants and links"])


class RowOptions(TableOptions, AtRevision):
    name: str | None = None
    """A pattern for the rows' names, such as `{sku}-{n}`."""


class TableRow(Record):
    row: int
    """As a spreadsheet shows it."""
    name: str
    overrides: PatchesById
    """Files are named as the table has them."""
    problem: str | None = None
    """Why it has no overrides."""


class TableRows(Record):
    rows: list[TableRow]
    ignored: list[str]
    """The columns that name no layer."""


@router.post("/v1/scenes/{scene_id}/rows", response_model=TableRows, openapi_extra=TABLE_BODY)
def read_table(service: TheService, scene_id: str, options: InQuery[RowOptions], body: FileBody) -> Response:
    """Turn a CSV, JSON Lines, .xlsx or .ods file into overrides, as a batch does. Nothing is drawn or stored."""
    columns = Columns(service.scenes.get(scene_id, options.revision).scene, None, options.name)
    rows = table_rows(body.file(), "the table", columns, options)
    if (rows.total or 0) > (limit := service.settings.max_variants):
        raise LimitExceeded(f"the table has more than {limit:,} rows (max_variants)")
    return json_reply(TableRows(rows=list(map(_described, rows.rows)), ignored=rows.ignored))


def _described(row: Row) -> TableRow:
    checkpoint()
    fields: dict[str, Any] = {"row": row.number, "name": "", "overrides": {}}
    try:
        fields["name"] = row.name()
        fields["overrides"] = row.overrides()
    except INPUT_ERRORS as error:
        fields["problem"] = str(error)
    return TableRow(**fields)
