"""Takes the place where a photo was taken out of its file, and leaves its pixels as they are.

Every container keeps EXIF as a small TIFF and XMP as text. They are blanked where they lie, so no offset moves, and
previews and other pictures within the file are reached too.
"""

import base64
import gzip
import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from compositor.util.watch import checkpoint

_TIFF = re.compile(rb"II[*+]\0|MM\0[*+]")
_GPS_DIRECTORY = 0x8825
_MOST_ENTRIES, _MOST_PAGES = 512, 1024
_TYPE_SIZES = {3: 2, 4: 4, 5: 8, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8, 16: 8}
_NAME = rb"[\w-]{1,30}:(?i:gps\w{1,30}|\w{0,30}(?:latitude|longitude|longtitude))"
_XMP = re.compile(
    rb"""\s%b\s*=\s*(?:"[ !#-~]{0,200}"|'[ -&(-~]{0,200}')|<(%b)>[ -;=-~]{0,200}</\1>""" % (_NAME, _NAME)
)
_OF_A_VIDEO = re.compile(
    rb"(?<=\xa9xyz....)[-+][-+.\d]+/|(?<=data\0\0\0\x01....)[-+]\d\d\.\d+[-+][-+.\d]+/", re.DOTALL
)
_EMBEDDED = re.compile(rb"(data:(?:image|img)/[\w+.-]+;base64,)((?:[\w+/=\s]|&#\w+;)+)")


def without_location(data: bytes, media_type: str) -> bytes:
    if media_type == "image/svg+xml":
        return _of_svg(gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data)
    if data.startswith(b"\x89PNG"):
        return data[:8] + b"".join(_png_chunks(data))
    if data.startswith(b"\0\0\0\x0cJXL "):
        return b"".join(_jxl_boxes(data))
    return _blanked(data) if media_type.startswith("image/") else data


def _blanked(data: bytes) -> bytes:
    result = bytearray(data)
    for header in _TIFF.finditer(data):
        checkpoint()
        with suppress(struct.error):  # Those four bytes can be anything else.
            _blank_exif(memoryview(result)[header.start() :])
    for hint, pattern in ((b"rdf:Description", _XMP), (b"moov", _OF_A_VIDEO)):
        for found in pattern.finditer(data) if hint in data else ():
            result[found.start() : found.end()] = b" " * len(found[0])
    return bytes(result)


def _blank_exif(tiff: memoryview) -> None:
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


def _png_chunks(data: bytes) -> Iterator[bytes]:
    at = 8
    while at < len(data):
        end = at + 12 + int.from_bytes(data[at : at + 4])
        kind, chunk = data[at + 4 : at + 8], data[at:end]
        if kind in (b"eXIf", b"tEXt", b"zTXt", b"iTXt"):
            keyword, _, rest = chunk[8:].partition(b"\0")
            is_packed = kind == b"zTXt" or (kind == b"iTXt" and rest[:1] == b"\1")
            # ImageMagick writes EXIF as hexadecimal text, and again tag by tag.
            if keyword.startswith((b"Raw profile", b"exif:GPS")) or (
                is_packed and keyword.startswith(b"XML:")
            ):
                chunk = b""
            else:
                body = _blanked(chunk[4:-4])
                chunk = chunk[:4] + body + zlib.crc32(body).to_bytes(4)
        yield chunk
        at = end


def _jxl_boxes(data: bytes) -> Iterator[bytes]:
    """Its orientation is in the code stream, so its metadata, which is often compressed, can go whole."""
    at = 0
    while at < len(data):
        size = int.from_bytes(data[at : at + 4])
        size = int.from_bytes(data[at + 8 : at + 16]) if size == 1 else size
        end = at + size if size >= 8 else len(data)
        if data[at + 4 : at + 8] not in (b"Exif", b"xml ", b"brob", b"jbrd"):
            yield data[at:end]
        at = end


def _of_svg(data: bytes) -> bytes:
    def cleaned(found: re.Match[bytes]) -> bytes:
        with suppress(ValueError):
            image = base64.b64decode(re.sub(rb"&#\w+;", b"", found[2]) + b"==")
            if (
                clean := without_location(image, "image/svg+xml" if b"svg" in found[1] else "image/")
            ) != image:
                return found[1] + base64.b64encode(clean)
        return found[0]

    return _blanked(_EMBEDDED.sub(cleaned, data))
