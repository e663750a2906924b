"""What the worker and a helper say to each other, as pickles on a socket that only they hold."""

import asyncio
import pickle
from typing import Any, NamedTuple

from compositor.api.helpers.caches import CacheFigures
from starlette.types import Message, Scope


class Job(NamedTuple):
    scope: Scope
    body: bytes
    occupied_cores: int
    deletions: int
    """How many assets the worker has deleted."""


class Answer(NamedTuple):
    start: Message | None
    """None leaves the request to the worker."""
    body: bytes
    seconds: dict[str, float]
    route: Scope
    error: str | None
    """These three are for the log."""
    caches: CacheFigures


def write(writer: asyncio.StreamWriter, number: int, message: Job | Answer | None) -> None:
    """None calls off the job of that number. From a helper, it says that it is ready."""
    data = pickle.dumps((number, message), pickle.HIGHEST_PROTOCOL)
    if not writer.is_closing():
        writer.writelines((len(data).to_bytes(8), data))


async def read(reader: asyncio.StreamReader) -> tuple[int, Any]:
    """Raises `EOFError` or `OSError` once the other has gone."""
    size = int.from_bytes(await reader.readexactly(8))
    numbered: tuple[int, Any] = pickle.loads(await reader.readexactly(size))
    return numbered
