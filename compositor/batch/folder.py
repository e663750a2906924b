"""The output folder. A file there is a batch's only while it holds the very bytes that the ledger names."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from xxhash import xxh3_128

from compositor.batch.ledger import Ledger, Receipt
from compositor.errors import Conflict
from compositor.util.disk import PARTIAL_FILES, move_into_place, write_partial


def content_of(chunks: Iterable[bytes]) -> str:
    digest = xxh3_128()
    for chunk in chunks:
        digest.update(chunk)
    return digest.hexdigest()


class Folder:
    def __init__(self, path: Path, ledger: Ledger, overwrite: bool, is_input: Callable[[Path], bool]) -> None:
        self.path = path
        self.ledger = ledger
        self.overwrite = overwrite
        self._is_input = is_input
        self._foreign: set[str] = set()
        """Every row may ask after one large file of labels."""

    def content(self, name: str) -> str | None:
        """The hash of the file, if there is one."""
        if not (path := self.path / name).is_file():
            return None
        with path.open("rb") as file:
            return content_of(iter(lambda: file.read(2**20), b""))

    def intact(self, name: str) -> Receipt | None:
        """Its receipt, if it is as a batch wrote it."""
        receipt = self.ledger.receipt(name)
        return receipt if receipt and receipt.content == self.content(name) else None

    def is_foreign(self, name: str) -> bool:
        """Whether something is there that no batch is known to have written."""
        if name in self._foreign:
            return True
        if not os.path.lexists(path := self.path / name) or self.intact(name):
            return False
        # A power cut can leave a file empty. An empty file of labels, though, says that there are no objects.
        if path.suffix != ".txt" and path.is_file() and not path.stat().st_size and self.ledger.receipt(name):
            return False
        self._foreign.add(name)
        return True

    def check(self, name: str) -> None:
        """Raises unless this run may replace or delete what has that name."""
        if not os.path.lexists(path := self.path / name):
            return
        if self._is_input(path):
            raise Conflict(f"{name!r} is one of this batch's inputs: choose another name or folder")
        if path.is_dir():
            raise Conflict(f"{name!r} is a folder")
        if not self.overwrite and self.is_foreign(name):
            edited = self.ledger.receipt(name) is not None
            cause = "has been changed since a batch wrote it" if edited else "is there, and no batch wrote it"
            raise Conflict(f"{name!r} {cause}: move it, or ask to overwrite")

    def commit(self, name: str, partial: Path, receipt: Receipt, annotations: bytes | None = None) -> None:
        """Give a finished file its name, which has been checked."""
        self.ledger.intend(name, receipt, annotations)
        move_into_place(partial, self.path / name)
        self.ledger.settle(True)
        self._foreign.discard(name)

    def write(self, name: str, chunks: Iterable[bytes]) -> None:
        partial = write_partial(self.path / name, chunks)
        self.check(name)
        self.commit(name, partial, Receipt(str(self.content(os.fspath(partial)))))

    def delete(self, name: str) -> None:
        self.check(name)
        (self.path / name).unlink(missing_ok=True)
        self._foreign.discard(name)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """First it settles what a killed batch has left."""
        for name, content in self.ledger.pending():
            self.ledger.settle(self.content(name) == content)
        self._clear_partial_files()
        try:
            yield
        finally:
            self._clear_partial_files()

    def _clear_partial_files(self) -> None:
        for pattern in PARTIAL_FILES, f"images/{PARTIAL_FILES}", f"labels/{PARTIAL_FILES}":
            for partial in self.path.glob(pattern):
                partial.unlink(missing_ok=True)
