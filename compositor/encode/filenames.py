"""File names from users' text."""

import unicodedata
from pathlib import PurePath

from pathvalidate import FileNameSanitizer

from compositor.encode.formats import SUFFIXES, Format
from compositor.errors import InvalidInput

_SANITIZER = FileNameSanitizer(max_len=240, fs_encoding="utf-8")


class FileNames:
    """Hands out names that any system takes, that stay in their folder, and that differ in more than case.

    Without a `format`, a name's own suffix chooses one, and PNG stands in for none.
    """

    def __init__(self, format: Format | None, noun: str) -> None:
        self._format = format
        self._noun = noun
        self._taken: dict[str, int] = {}

    def take(self, wanted: str, number: int) -> str:
        stem, suffix = wanted.strip(), PurePath(wanted.strip()).suffix.lower()
        if suffix in SUFFIXES:
            stem = stem[: -len(suffix)]
        if suffix not in SUFFIXES or self._format not in (None, SUFFIXES[suffix]):
            suffix = ".jpg" if self._format == "jpeg" else f".{self._format or 'png'}"
        # A leading dot would hide the file, and a leading dash make it an option.
        stem = unicodedata.normalize("NFC", stem).encode(errors="replace").decode().lstrip(".- ")
        stem = _SANITIZER.sanitize(stem, "_")
        if not stem:
            raise InvalidInput(f"{wanted!r} does not make a file name")
        if (first := self._taken.setdefault(stem.casefold(), number)) != number:
            raise InvalidInput(f"{self._noun} {first} has taken the name {stem!r}")
        return stem + suffix
