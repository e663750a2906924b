"""The sheets of .xlsx and .ods files, with each cell as the sheet shows it."""

from compositor.batch.workbooks.limits import Budget
from compositor.batch.workbooks.package import Package, reading
from compositor.batch.workbooks.sheet import Sheet
from compositor.errors import Unreadable


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0"))


def read_sheets(
    data: bytes, name: str, locale: str, only: str | None = None, max_rows: int | None = None
) -> dict[str, Sheet]:
    """By their names. Those are read that are visible, or else `only` one; the others are empty.

    `locale` says how to write an .xlsx file's numbers and dates; .ods files record that.
    """
    if not data.startswith(b"PK"):
        raise Unreadable(
            f"{name!r} is an old .xls file, or has a password: save it as .xlsx, .ods or CSV UTF-8"
        )
    with reading(name, Unreadable):
        package = Package(data, Budget(max_rows))
        if "content.xml" in package:
            from compositor.batch.workbooks.ods import read_ods

            return read_ods(package, only)
        from compositor.batch.workbooks.xlsx import read_xlsx

        return read_xlsx(package, only, locale)
