"""Font files: recognised by content, unpacked within the limits, and checked."""

import io
import struct

import numpy as np
import uharfbuzz as hb

from compositor.errors import CompositorError, DamagedFile, LimitExceeded, TooLarge, UnsupportedFile
from compositor.settings import Settings

_MEDIA_TYPES = {
    b"\0\1\0\0": "font/ttf",
    b"true": "font/ttf",
    b"OTTO": "font/otf",
    b"ttcf": "font/collection",
    b"wOFF": "font/woff",
    b"wOF2": "font/woff2",
}
_GLYPH_TABLES = {"glyf", "CFF ", "CFF2", "CBDT", "sbix", "SVG "}
_MAX_FACES = 256


def is_font(data: bytes) -> bool:
    return data[:4] in _MEDIA_TYPES


def check_font(data: bytes, settings: Settings) -> str:
    """The media type of a font that can be used."""
    open_face(data, settings)
    return _MEDIA_TYPES[data[:4]]


def open_face(data: bytes, settings: Settings) -> hb.Face:
    """Of a collection, the first."""
    if not is_font(data):
        raise UnsupportedFile("the file is not a TTF, OTF, TTC, WOFF or WOFF2 font")
    if len(data) > settings.max_upload_bytes:
        raise TooLarge(f"the font has {len(data):,} bytes; the limit is {settings.max_upload_bytes:,}")
    try:
        sfnt = _unpacked(data, settings.max_upload_bytes) if data.startswith(b"wOF") else data
        _check_whole(sfnt)
        face = hb.Face(sfnt)
        # Either fails on a tag that is not text.
        (tables, _), *_ = [(each.table_tags, each.axis_infos) for each in faces_beside(face)]
    except (CompositorError, ImportError):
        raise
    except Exception as error:
        raise DamagedFile("the font is damaged or cut short") from error
    if not _GLYPH_TABLES.intersection(tables) and {"EBDT", "bdat"}.intersection(tables):
        raise UnsupportedFile("the font has only black-and-white bitmaps (EBDT), which are not drawn")
    if not (face.glyph_count and len(face.unicodes) and _GLYPH_TABLES.intersection(tables)):
        raise DamagedFile("the font has no glyphs for any character")
    return face


def faces_beside(first: hb.Face) -> list[hb.Face]:
    """All the faces in the file that `open_face` opened."""
    return [first, *(hb.Face(first.blob, index) for index in range(1, first.count))]


def _unpacked(data: bytes, limit: int) -> bytes:
    from fontTools.ttLib.sfnt import SFNTReader, SFNTWriter

    def check(size: int) -> None:
        if size > limit:
            raise LimitExceeded(f"the font unpacks to {size:,} bytes; the limit is {limit:,}")

    # The header's total is only a claim; fontTools holds each table to the length that it states.
    check(int.from_bytes(data[16:20]))
    reader, file = SFNTReader(io.BytesIO(data)), io.BytesIO()
    check(sum(entry.origLength for entry in reader.tables.values()))
    writer = SFNTWriter(file, len(reader.tables), reader.sfntVersion)
    for tag in reader.tables:
        writer[tag] = reader[tag]
    writer.close()
    return file.getvalue()


def _check_whole(sfnt: bytes) -> None:
    """HarfBuzz reads a missing table as an empty one, and would draw nothing."""
    starts: tuple[int, ...] = (0,)
    if sfnt.startswith(b"ttcf"):
        if (faces := int.from_bytes(sfnt[8:12])) > _MAX_FACES:
            raise LimitExceeded(f"the collection has {faces:,} fonts; the limit is {_MAX_FACES}")
        starts = struct.unpack_from(f">{faces}I", sfnt, 12)
    for start in starts:
        (count,) = struct.unpack_from(">H", sfnt, start + 4)
        tables = np.frombuffer(sfnt, ">u4", 4 * count, start + 12).reshape(count, 4)
        if (tables[:, 2:].sum(1) > len(sfnt)).any():  # Offset and length.
            raise EOFError
