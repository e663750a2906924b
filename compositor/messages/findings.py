"""What looks wrong in a picture that can be drawn."""

from collections.abc import Sequence

from pydantic import ConfigDict, TypeAdapter
from pydantic_core import to_json

from compositor.messages.records import Record
from compositor.scene.data import FindingKind

HEADER = "Compositor-Findings"
_BRIEF_BYTES = 3000  # Proxies commonly allow 4 kB for all of a reply's headers.


def about_row(row: int, file_name: str | None, text: object) -> str:
    return f"row {row}{f' ({file_name})' if file_name else ''}: {text}"


class Finding(Record):
    kind: FindingKind
    layer: str
    box: tuple[int, int, int, int]
    """On the canvas: x, y, width and height."""
    message: str

    def __str__(self) -> str:
        return f"layer {self.layer!r}: {self.kind}: {self.message}"


class RowFinding(Finding):
    row: int
    file_name: str

    def __str__(self) -> str:
        return about_row(self.row, self.file_name, super().__str__())


class Look(Record):
    """A picture's findings."""

    window: tuple[float, float, float, float]
    """The part of the canvas that it shows: x, y, width and height."""
    findings: list[Finding]

    def of_row(self, row: int, file_name: str) -> list[RowFinding]:
        return [RowFinding(row=row, file_name=file_name, **dict(each)) for each in self.findings]


_LIST = TypeAdapter(list[Finding], config=ConfigDict(defer_build=True))


def findings_from(json: str | bytes) -> list[Finding]:
    return _LIST.validate_json(json or "[]")


def briefly(findings: Sequence[Finding]) -> str:
    """As JSON in ASCII, and only as many as fit in a header."""
    parts, room = [], _BRIEF_BYTES
    for each in findings:
        part = to_json(each, ensure_ascii=True).decode().replace("\x7f", "\\u007f")
        if (room := room - len(part)) < 0:
            break
        parts.append(part)
    return f"[{','.join(parts)}]"
