"""The GPS directory of EXIF, which every container keeps as a small TIFF."""

import re
import struct
from contextlib import suppress
from typing import Literal

from compositor.util.watch import checkpoint

_TIFF = re.compile(rb"II[*+]\0|MM\0[*+]")
_GPS_DIRECTORY = 0x8825
_MOST_ENTRIES, _MOST_PAGES = 512, 1024
_TYPE_SIZES = {3: 2, 4: 4, 5: 8, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8, 16: 8}


def blank_exif(file: bytearray) -> None:
    for header in _TIFF.finditer(bytes(file)):
        checkpoint()
        with suppress(struct.error):  # Those four bytes can be anything else.
            _blank_directories(memoryview(file)[header.start() :])


def _blank_directories(tiff: memoryview) -> None:
    order: Literal["<", ">"] = "<" if tiff[0] == ord("I") else ">"
    is_big = ord("+") in tiff[2:4]
    count, offset, entry = (
        struct.Struct(order + each) for each in (("Q", "Q", "HHQQ") if is_big else ("H", "I", "HHII"))
    )

    def entries(at: int) -> list[tuple[int, ...]]:
        (length,) = count.unpack_from(tiff, at)
        if length > _MOST_ENTRIES:
            raise struct.error
        return [entry.unpack_from(tiff, at + count.size + each * entry.size) for each in range(length)]

    def blank(at: int, size: int) -> None:
        if at + size <= len(tiff):
            tiff[at : at + size] = bytes(size)

    (page,) = offset.unpack_from(tiff, offset.size)
    for _ in range(_MOST_PAGES):
        if not page:
            break
        listed = entries(page)
        for tag, _, length, at in listed:
            if (tag, length) == (_GPS_DIRECTORY, 1) and at:
                for _, kind, values, place in (gps := entries(at)):
                    if (size := values * _TYPE_SIZES.get(kind, 1)) > offset.size:
                        blank(place, size)
                blank(at, count.size + len(gps) * entry.size)
        (page,) = offset.unpack_from(tiff, page + count.size + len(listed) * entry.size)
