"""Zips that are sent while they are made. Their members are not compressed."""

import io
from collections.abc import Iterable, Iterator
from zipfile import ZipFile, ZipInfo


def member(name: str, comment: str = "") -> ZipInfo:
    """The same on every system, and at any time."""
    entry = ZipInfo(name)
    entry.create_system, entry.external_attr, entry.comment = 3, 0o100644 << 16, comment.encode()
    return entry


def zipped(members: Iterable[tuple[ZipInfo, bytes]]) -> Iterator[bytes]:
    window = _Window(0)
    with ZipFile(window, "w") as archive:
        for entry, data in members:
            archive.writestr(entry, data)
            yield window.drain()
    yield window.drain()


def directory(members: Iterable[ZipInfo], start: int) -> bytes:
    """The end of a zip whose members have their places, sizes and checksums, and stop at `start`."""
    window = _Window(start)
    with ZipFile(window, "w") as archive:
        archive.infolist().extend(members)
    return window.drain()


class _Window(io.BytesIO):
    """The part of a stream that is not sent yet.

    zipfile can go back in it to put a member's size in its header, which readers that also stream need.
    """

    def __init__(self, sent: int) -> None:
        super().__init__()
        self._sent = sent

    def drain(self) -> bytes:
        data = self.getvalue()
        self._sent += len(data)
        super().seek(0)
        self.truncate()
        return data

    def tell(self) -> int:
        return self._sent + super().tell()

    def seek(self, position: int, whence: int = io.SEEK_SET, /) -> int:
        assert whence == io.SEEK_SET
        return self._sent + super().seek(position - self._sent)
