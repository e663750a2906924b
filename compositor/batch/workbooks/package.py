"""A workbook's zip archive, whose XML parts are streamed within a budget."""

import posixpath
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import IO, NamedTuple, NoReturn
from urllib.parse import unquote
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from compositor.assets.zips import open_entry, open_zip
from compositor.batch.workbooks.limits import Budget
from compositor.errors import CompositorError, DamagedFile, LimitExceeded, TooLarge, UnsupportedFile
from compositor.util.watch import checkpoint

_MAX_PICTURE_BYTES = 2**26
_MAX_DEPTH = 100
# These two are for what is held at once, such as a row.
_MAX_HELD_ELEMENTS = 100_000
_MAX_HELD_BYTES = 2**22
_CHUNK_BYTES = 2**16
_TAGS_PER_PART = 200  # Opening one takes as long.

Elements = Iterator[tuple[str, Element]]
"""Each with the name of its parent. Names have no prefixes, as writers differ in them and in their namespaces."""


class Relationship(NamedTuple):
    kind: str
    target: str
    """A part's name, or an address outside the package."""


@contextmanager
def reading(name: str, error_type: type[CompositorError]) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The zip, the XML and its values fail with errors of every type.
        if isinstance(error, CompositorError | MemoryError) and not isinstance(error, UnsupportedFile):
            raise
        raise error_type(
            f"{name!r} cannot be read as .xlsx or .ods ({str(error)[:200]}): save it again, with no password"
        ) from None


class Package:
    def __init__(self, data: bytes, budget: Budget) -> None:
        self.budget = budget
        self._archive = open_zip(data)
        self._parts = {part.filename.lower(): part for part in self._archive.infolist()}

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._parts

    def picture(self, name: str) -> bytes:
        with reading(name, DamagedFile), self._open(name) as part:
            if (size := self._parts[name.lower()].file_size) > _MAX_PICTURE_BYTES:
                raise TooLarge(f"the picture has more than {_MAX_PICTURE_BYTES:,} bytes")
            if self.budget.pictures:
                self.budget.pictures.spend(size)
            return part.read(size)

    def elements(self, name: str | None, whole: Collection[str] = (), bare: Collection[str] = ()) -> Elements:
        """Those that are named, with or without their content. The part is measured now, and parsed later."""
        if name is None:
            return iter(())
        with self._open(name) as part:
            self.budget.bytes.spend(self._parts[name.lower()].file_size)
            self.budget.tags.spend(_TAGS_PER_PART)
            while chunk := part.read(_CHUNK_BYTES):
                checkpoint()
                self.budget.tags.spend(chunk.count(b"<"))
        return self._parsed(name, _Parser(whole, bare))

    def relationships(self, name: str) -> dict[str, Relationship]:
        """A part's, by their ids (ECMA-376, part 2). The package's own are those of ""."""
        folder, file = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", f"{file}.rels")
        found = {}
        for _, each in self.elements(listing if listing in self else None, bare={"Relationship"}):
            target = each.get("Target", "")
            if each.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join("/", folder, unquote(target))).lstrip("/")
            found[each.get("Id", "")] = Relationship(each.get("Type", "").rpartition("/")[2], target)
        return found

    def _open(self, name: str) -> IO[bytes]:
        if name not in self:
            raise ValueError(f"it lacks {name}")
        return open_entry(self._archive, self._parts[name.lower()])

    def _parsed(self, name: str, parser: "_Parser") -> Elements:
        with self._open(name) as part:
            while chunk := part.read(_CHUNK_BYTES):
                checkpoint()
                yield from parser.feed(chunk)
        yield from parser.feed(b"")


class _Parser:
    def __init__(self, whole: Collection[str], bare: Collection[str]) -> None:
        self._whole, self._bare = whole, bare
        self._path = [""]
        self._found: list[tuple[str, Element]] = []
        self._builder: TreeBuilder | None = None
        self._root_depth = self._held_elements = self._held_bytes = 0
        self._expat = expat.ParserCreate()
        self._expat.buffer_text = True
        self._expat.StartElementHandler = self._start
        self._expat.EndElementHandler = self._end
        self._expat.StartDoctypeDeclHandler = _refuse_doctype

    def feed(self, chunk: bytes) -> list[tuple[str, Element]]:
        """An empty chunk is the last."""
        self._held_bytes += len(chunk)
        self._expat.Parse(chunk, not chunk)
        if self._held_bytes > _MAX_HELD_BYTES or self._held_elements > _MAX_HELD_ELEMENTS:
            raise LimitExceeded(
                f"a row or a text of the workbook has more than {_MAX_HELD_BYTES:,} bytes "
                f"or {_MAX_HELD_ELEMENTS:,} elements of XML"
            )
        found, self._found = self._found, []
        return found

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        path = self._path
        path.append(name := _local(name))
        if len(path) > _MAX_DEPTH:
            raise LimitExceeded(f"the workbook's XML is nested more than {_MAX_DEPTH} deep")
        if attributes:
            attributes = {_local(key): value for key, value in attributes.items()}
        if self._builder is None:
            self._held_elements = self._held_bytes = 0
            if name in self._bare:
                self._found.append((path[-2], Element(name, attributes)))
            if name not in self._whole:
                return
            self._builder, self._root_depth = TreeBuilder(), len(path)
            self._expat.CharacterDataHandler = self._builder.data
        self._held_elements += 1
        self._builder.start(name, attributes)

    def _end(self, _: str) -> None:
        name = self._path.pop()
        if self._builder is not None:
            element = self._builder.end(name)
            if len(self._path) < self._root_depth:
                self._found.append((self._path[-1], element))
                self._builder = self._expat.CharacterDataHandler = None


@lru_cache(256)
def _local(name: str) -> str:
    return name.rpartition(":")[2]


def _refuse_doctype(*_: object) -> NoReturn:
    """Its entities could stand for any number of tags."""
    raise ValueError("its XML has a DOCTYPE")
