"""The container that AVIF and HEIC share (ISO/IEC 23008-12): items, their properties and their links."""

import io
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

_IN_IDAT = 1
_MOST_BOXES = 200_000  # Side by side. A photo has some hundreds.
_ESSENTIAL = (b"av1C", b"hvcC", b"irot", b"imir", b"clap")


class Box(NamedTuple):
    kind: bytes
    body: bytes

    def __bytes__(self) -> bytes:
        return struct.pack(">I4s", 8 + len(self.body), self.kind) + self.body


@dataclass
class Item:
    kind: bytes
    parts: list[memoryview] = field(default_factory=list)
    properties: list[Box] = field(default_factory=list)
    links: dict[bytes, list[int]] = field(default_factory=dict)
    """By kind: `dimg` names the tiles of a grid, and `auxl` the image whose alpha or depth this is."""
    missing: int = 0
    """How many of its bytes lie past the end of the file."""

    def bodies(self, kind: bytes) -> list[bytes]:
        return [box.body for box in self.properties if box.kind == kind]


def boxes(data: bytes | bytearray | memoryview) -> Iterator[tuple[bytes, memoryview]]:
    """Each box's kind and body. The last may be cut short."""
    view, start, count = memoryview(data), 0, 0
    while start + 8 <= len(view):
        if (count := count + 1) > _MOST_BOXES:
            raise ValueError(f"it has more than {_MOST_BOXES:,} boxes")
        size, kind = struct.unpack_from(">I4s", view, start)
        header = 16 if size == 1 else 8
        size = int.from_bytes(view[start + 8 : start + 16]) if size == 1 else size or len(view) - start
        if size < header:
            return
        yield kind, view[start + header : start + size]
        start += size


def find(data: bytes | bytearray | memoryview, *path: bytes) -> memoryview:
    """The body of the first box down that path, which is empty if there is none."""
    for name in path:
        data = next((body for kind, body in boxes(data) if kind == name), b"")
    return memoryview(data)


def read_items(data: bytes | bytearray) -> tuple[dict[int, Item], int]:
    """The items by id, and the id of the primary one."""
    meta = find(data, b"meta")[4:]
    items, listing = {}, find(meta, b"iinf")
    for _, body in boxes(listing[8 if _Fields(listing).version else 6 :]):
        entry = _Fields(body)
        item_id, _ = entry.take(2 if entry.version < 3 else 4), entry.take(2)
        items[item_id] = Item(entry.read(4))
    _locate(items, _Fields(find(meta, b"iloc")), data, find(meta, b"idat"))
    _attach_properties(items, find(meta, b"iprp"))
    links = find(meta, b"iref")
    for kind, body in boxes(links[4:]):
        link, width = _Fields(body, versioned=False), 4 if links[0] else 2
        item = items.get(link.take(width), Item(b""))
        item.links[kind] = [link.take(width) for _ in range(link.take(2))]
    return items, int.from_bytes(find(meta, b"pitm")[4:])


def write_items(items: list[Item], brands: bytes) -> bytes:
    """Ids count from 1, and the first is the primary item. Those with `dimg` links to them are hidden."""
    numbered = list(enumerate(items, 1))
    tiles = {tile for item in items for tile in item.links.get(b"dimg", [])}
    shared = list(dict.fromkeys(box for item in items for box in item.properties))
    listing, links, uses = b"", b"", b""
    for item_id, item in numbered:
        listing += bytes(Box(b"infe", struct.pack(">B2xBHH4sx", 2, item_id in tiles, item_id, 0, item.kind)))
        for kind, targets in item.links.items():
            links += bytes(Box(kind, struct.pack(f">{2 + len(targets)}H", item_id, len(targets), *targets)))
        uses += struct.pack(">HB", item_id, len(item.properties))
        uses += bytes((box.kind in _ESSENTIAL) << 7 | shared.index(box) + 1 for box in item.properties)

    def header(start: int) -> bytes:
        places = b""
        for item_id, item in numbered:
            length = sum(map(len, item.parts))
            places += struct.pack(">HHHII", item_id, 0, 1, start, length)
            start += length
        properties = Box(b"ipco", _joined(*shared)), Box(b"ipma", struct.pack(">4xI", len(items)) + uses)
        meta = _joined(
            Box(b"hdlr", struct.pack(">8x4s13x", b"pict")),
            Box(b"pitm", struct.pack(">4xH", 1)),
            Box(b"iloc", struct.pack(">4xBxH", 0x44, len(items)) + places),
            Box(b"iinf", struct.pack(">4xH", len(items)) + listing),
            Box(b"iref", bytes(4) + links),
            Box(b"iprp", _joined(*properties)),
        )
        return _joined(Box(b"ftyp", brands[:4] + bytes(4) + brands), Box(b"meta", bytes(4) + meta))

    content = Box(b"mdat", b"".join(part for item in items for part in item.parts))
    return header(len(header(0)) + 8) + bytes(content)


class _Fields(io.BytesIO):
    def __init__(self, body: memoryview, versioned: bool = True) -> None:
        super().__init__(body)
        self.version, self.flags = (self.take(1), self.take(3)) if versioned else (0, 0)

    def take(self, size: int) -> int:
        if len(data := self.read(size)) < size:
            raise EOFError("its header stops early")
        return int.from_bytes(data)


def _locate(items: dict[int, Item], table: _Fields, data: bytes | bytearray, idat: memoryview) -> None:
    offset_size, length_size, base_size, index_size = (*divmod(table.take(1), 16), *divmod(table.take(1), 16))
    id_size = 2 if table.version < 2 else 4
    for _ in range(table.take(id_size)):
        item = items.get(table.take(id_size), Item(b""))
        home = idat if table.version and table.take(2) & 15 == _IN_IDAT else memoryview(data)
        _, base, extents = table.take(2), table.take(base_size), table.take(2)
        for _ in range(extents if length_size else 1):
            table.take(index_size if table.version else 0)
            start, length = base + table.take(offset_size), table.take(length_size)
            item.parts.append(home[start : start + length] if length else home[start:])
            item.missing += max(0, length - len(item.parts[-1]))


def _attach_properties(items: dict[int, Item], properties: memoryview) -> None:
    shared = [Box(kind, bytes(body)) for kind, body in boxes(find(properties, b"ipco"))]
    for table in (_Fields(body) for kind, body in boxes(properties) if kind == b"ipma"):
        for _ in range(table.take(4)):
            item = items.get(table.take(4 if table.version else 2), Item(b""))
            for _ in range(table.take(1)):
                if index := table.take(2) & 0x7FFF if table.flags & 1 else table.take(1) & 0x7F:
                    item.properties.append(shared[index - 1])


def _joined(*parts: Box) -> bytes:
    return b"".join(map(bytes, parts))
