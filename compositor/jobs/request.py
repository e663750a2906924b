"""What is sent to make a job, and what is stored of it."""

import json
import re
from collections.abc import Mapping
from typing import Any, Self

from pydantic import create_model
from pydantic_core import PydanticSerializationError, to_json

from compositor.assets.source import ID_PATTERN
from compositor.batch.options import Options
from compositor.batch.planning import Batch
from compositor.batch.sources import TABLE_SUFFIXES, SentTable
from compositor.errors import InvalidInput, blaming
from compositor.messages.jobs import Submission
from compositor.messages.problems import Mistake
from compositor.messages.records import Record
from compositor.service import Service
from compositor.service.assets import Parts

_ONLY_FOR_FOLDERS = "layer", "fit", "overwrite", "progress", "executor", "findings", "size"
_OPTIONS: dict[str, Any] = {
    "size" if name == "sizes" else name: (field.annotation, field)
    for name, field in Options.model_fields.items()
    if name not in _ONLY_FOR_FOLDERS
}
JobRequest: type[Submission] = create_model("JobRequest", __base__=Submission, **_OPTIONS)


class StoredRequest(Record):
    options: dict[str, Any]
    table_name: str
    files: dict[str, str | Mistake]

    @classmethod
    def read(cls, text: str) -> Self:
        return cls.model_validate(json.loads(text))

    def text(self) -> str:
        """In ASCII, since a name may hold what a database's text cannot."""
        return json.dumps(self.model_dump())

    def batch(self, service: Service, document: str, rows: bytes, **more: object) -> Batch:
        table = SentTable(self.table_name, rows, self.files)
        return Batch(service.assets, service.settings, document.encode(), table, None, self.options | more)


def options_in(fields: Mapping[str, Any]) -> dict[str, Any]:
    options = {name: value for name, value in fields.items() if name in _OPTIONS}
    try:
        to_json(options)
    except PydanticSerializationError:
        raise InvalidInput(
            "an option holds half a character: it may have been cut in the middle of one"
        ) from None
    return options | ({"encoding": None} if fields.get("rows") else {})


def table_of(service: Service, asked: Submission, parts: Parts) -> tuple[str, bytes]:
    """Its name and its content. Rows become JSON Lines, and a lone table in the request need not be named."""
    name = asked.table
    if name is None and len(sent := [each for each in parts if each.lower().endswith(TABLE_SUFFIXES)]) == 1:
        (name,) = sent
    if asked.rows and name is None:
        return "rows.jsonl", "\n".join(map(json.dumps, asked.rows)).encode()
    if name is None or asked.rows is not None:
        raise InvalidInput("give one or more `rows`, or else a `table`", field="rows")
    with blaming(None, "table"):
        source = service.assets.resolver(parts)(name) if name in parts else service.assets.source(name)
        return name if name in parts else "the table", source.read()


def asset_ids_in(*texts: bytes) -> set[str]:
    return {each.decode() for text in texts for each in re.findall(ID_PATTERN.encode(), text)}
