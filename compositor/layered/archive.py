"""Zips, in memory. A name in one is a key, and never a path on disk."""

import io
from collections.abc import Mapping
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from compositor.assets.zips import open_entry, open_zip
from compositor.encode.zips import member
from compositor.errors import DamagedFile, LimitExceeded
from compositor.settings import Settings


class Archive:
    """All that is read from it, together, may be as large as one request."""

    def __init__(self, data: bytes, settings: Settings) -> None:
        self.settings = settings
        self._zip = open_zip(data)
        self.names = {entry.filename: entry for entry in self._zip.infolist()}
        self.comment = self._zip.comment
        self._read: dict[str, bytes] = {}
        self._unpacked = 0

    def read(self, name: str, limit_name: str = "max_upload_bytes") -> bytes:
        if name not in self._read:
            self._read[name] = self._unpack(name, limit_name)
        return self._read[name]

    def _unpack(self, name: str, limit_name: str) -> bytes:
        if (entry := self.names.get(name)) is None:
            raise DamagedFile(f"the zip has no file named {name[:200]!r}")
        self._unpacked += entry.file_size
        for what, size, setting in (
            (repr(name[:200]), entry.file_size, limit_name),
            ("the zip", self._unpacked, "max_request_bytes"),
        ):
            if size > (limit := getattr(self.settings, setting)):
                raise LimitExceeded(f"{what} unpacks to more than {limit:,} bytes ({setting})")
        with open_entry(self._zip, entry) as file:
            return file.read(entry.file_size)


def write_zip(files: Mapping[str, bytes], comment: bytes = b"") -> bytes:
    """In this order and with no dates, so that the same files give the same bytes."""
    packed = io.BytesIO()
    with ZipFile(packed, "w") as archive:
        archive.comment = comment
        for name, data in files.items():
            compressible = name.endswith((".json", ".xml", ".svg", ".npy", ".bmp"))
            archive.writestr(
                member(name), data, ZIP_DEFLATED if compressible else ZIP_STORED, compresslevel=1
            )
    return packed.getvalue()
