"""What is asked of a job, and what the service says about it."""

from typing import Annotated, Any, Literal

from pydantic import Field

from compositor.messages.findings import RowFinding, about_row
from compositor.messages.problems import Mistake, Problem
from compositor.messages.queries import AtRevision
from compositor.messages.records import Record, Timestamp

JobState = Literal["queued", "running", "done", "failed", "cancelled"]
UNFINISHED = "queued", "running"
BRIEF = 20
"""How many failures and findings are given in a list of jobs, an event or a webhook."""


class Submission(AtRevision):
    """All but the batch's options."""

    scene: str
    """A stored scene's id."""
    rows: list[dict[str, Any]] | None = None
    """Each has a table's columns and cells."""
    table: str | None = None
    """In the place of `rows`: CSV, JSON Lines, .xlsx or .ods. It is a URL, or the name of a file in the request."""
    files: dict[str, str | Mistake] = Field(default_factory=dict)
    """For each file name in the rows, its asset id. A `cause` in the place of one fails the rows that name it."""
    webhook: Annotated[str, Field(max_length=2000)] | None = None
    """A URL that is sent the job when it ends. Its host must be in the setting `allowed_hosts`."""


class RowFailure(Problem):
    row: int
    """As a spreadsheet shows it, or its place from 1."""
    file_name: str | None = None

    def __str__(self) -> str:
        return about_row(self.row, self.file_name, self.detail)


class JobStatus(Record):
    id: str
    scene: str
    revision: int
    state: JobState
    """A job is `done` even if rows have failed. It has `failed` if it could not go on."""
    total: int
    """Pictures: one for each row and size."""
    drawn: int
    failed: int
    """Rows."""
    failures: list[RowFailure]
    findings: list[RowFinding]
    ignored: list[str]
    """Columns that name no layer or variable."""
    error: Problem | None
    """Why it has failed."""
    created: Timestamp
    ended: Timestamp | None
    expires: Timestamp | None
    """When it is deleted, with its files."""

    @property
    def has_ended(self) -> bool:
        return self.state not in UNFINISHED


class JobPage(Record):
    jobs: list[JobStatus]
    """The newest first."""
    next: str | None
    """The `cursor` of the next page, if there is one."""


class JobFile(Record):
    name: str
    bytes: int
    row: int | None
    """Label files and the review page have none."""


class JobFiles(Record):
    files: list[JobFile]
    """In the order in which they were stored."""
