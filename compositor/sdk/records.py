"""What the service says about stored things. Shared by the store, the routes and the clients."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict

from compositor.sdk.queries import Hit

Expected = Collection[int] | None
"""The revisions that a change may be made to. None stands for any."""


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True, defer_build=True)


class Asset(Record):
    id: str
    """`sha256:` and the hash of the file's bytes."""
    width: int | None
    height: int | None
    """The upright size. A font has none."""
    media_type: str


class Upload(NamedTuple):
    """A file that has been decoded once, and so may be stored."""

    asset: Asset
    data: bytes


class SceneSummary(Record):
    id: str
    revision: int
    width: int
    height: int
    updated: datetime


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
    document: str
    """The scene as JSON."""
