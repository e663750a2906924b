"""What the service says about stored things. Shared by the store, the routes and the clients."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from compositor.messages.queries import Hit, RevisionNumber
from compositor.scene.values import Model

Expected = Collection[int] | None
"""The revisions that a change may be made to. None stands for any."""

Progress = Callable[[int, int], object]
"""Is told how many frames are done, and how many there are."""

# SQLite drops the time zone.
Timestamp = Annotated[datetime, AfterValidator(lambda moment: moment.replace(tzinfo=moment.tzinfo or UTC))]


def _one_line(name: str) -> str:
    if re.search(r"[\x00-\x1f\x7f]", name):
        raise ValueError("must not hold line breaks or control characters")
    return name


Name = Annotated[str, Field(max_length=256), AfterValidator(_one_line)]


class Naming(Model):
    name: Name | None
    """Null or an empty one takes the name away."""


class Restore(Model):
    revision: RevisionNumber


class Search(Model):
    search: Name | None = None
    """Only the scenes whose name holds all of these words, in any letter case."""


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True, defer_build=True)


class Asset(Record):
    id: str
    """`sha256:` and the hash of the file's bytes."""
    width: int | None
    height: int | None
    """The upright size. A font has none."""
    media_type: str
    depth: bool = False
    """Whether the file holds a depth map, for `"depth": "embedded"`."""


class Upload(NamedTuple):
    """A file that has been decoded once, and so may be stored."""

    asset: Asset
    data: bytes


class SceneSummary(Record):
    id: str
    name: str | None
    revision: int
    width: int
    height: int
    updated: Timestamp


class Revision(Record):
    revision: int
    created: Timestamp
    linked: bool
    """Whether a link that still works draws it."""


class RevisionList(Record):
    revisions: list[Revision]
    """The newest first."""


class ScenePage(Record):
    scenes: list[SceneSummary]
    """The newest first."""
    next: str | None
    """The `cursor` of the next page, if there is one."""


class Raised(Record):
    hit: Hit | None
    """As it was before the move."""
    raised: bool
    """Whether the layer is now in front. It is not where its depth varies or its order is listed."""
    revision: int


class Secret(Record):
    secret: str


@dataclass(frozen=True)
class Saved:
    """One revision of a stored scene."""

    id: str
    revision: int
    name: str | None
    document: str
    """The scene as JSON."""
