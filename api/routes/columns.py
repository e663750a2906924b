"""The variables that a table could fill."""

from typing import Any

from compositor.api.bodies import FileBody
from compositor.api.openapi import TABLE_BODY
from compositor.api.parameters import InQuery, TheService
from fastapi import APIRouter
from pydantic import BaseModel

from compositor.batch.rows import TableOptions
from compositor.batch.samples import samples_of

router = APIRouter(tags=["Variants and links"])


class TableColumns(BaseModel):
    data: dict[str, Any]
    """A variable and its sample for each column whose title can name one."""


@router.post("/v1/columns", openapi_extra=TABLE_BODY)
def read_columns(service: TheService, query: InQuery[TableOptions], body: FileBody) -> TableColumns:
    """The `data` that a scene needs to be filled by a table. Nothing is stored."""
    return TableColumns(data=samples_of(body.file(), "the table", query, service.settings.max_variants))
