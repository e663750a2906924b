"""The sheets of .xlsx and .ods files, with each cell as the sheet shows it."""

import io
import zipfile
import zlib
from xml.etree.ElementTree import ParseError

from compositor.batch.workbooks.cells import Sheet
from compositor.errors import TooLarge, Unreadable

_MAX_UNPACKED_BYTES = 2**30


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0"))


def read_sheets(data: bytes, name: str, locale: str) -> dict[str, Sheet]:
    """By their names. `locale` says how to write an .xlsx file's numbers and dates; .ods files record that."""
    if not data.startswith(b"PK"):
        raise Unreadable(
            f"{name!r} is an old .xls file, or has a password: save it as .xlsx, .ods or CSV UTF-8"
        )
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED_BYTES:
                raise TooLarge(f"{name!r} unpacks to more than {_MAX_UNPACKED_BYTES:,} bytes")
            if "content.xml" in archive.namelist():
                from compositor.batch.workbooks.ods import read_ods

                return read_ods(archive)
        from compositor.batch.workbooks.xlsx import read_xlsx

        return read_xlsx(data, locale)
    except (
        zipfile.BadZipFile,
        zlib.error,
        ParseError,
        OSError,
        EOFError,
        LookupError,
        ValueError,
        TypeError,
        RuntimeError,
    ) as error:
        raise Unreadable(
            f"{name!r} cannot be read as .xlsx or .ods ({error}): save it again, with no password"
        ) from None
