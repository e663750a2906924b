"""Zips, opened so that no claim in them costs more than it should."""

import io
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from compositor.errors import LimitExceeded, UnsupportedFile

_ENCRYPTED = 1
_MOST_FILES = 200_000


def open_zip(data: bytes) -> ZipFile:
    # Python reads the whole directory, whatever count it states. Each entry there begins with these bytes.
    if data.count(b"PK\1\2") > _MOST_FILES:
        raise LimitExceeded(f"the zip has more than {_MOST_FILES:,} files")
    return ZipFile(io.BytesIO(data))


def open_entry(archive: ZipFile, entry: ZipInfo) -> IO[bytes]:
    """Read it with a size, or it would inflate past what the entry claims."""
    # Python bounds the output of no other method.
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED) or entry.flag_bits & _ENCRYPTED:
        raise UnsupportedFile(
            f"{entry.filename[:200]!r} is encrypted, or packed by another method than deflate"
        )
    return archive.open(entry)
