"""What a batch's rows may be given as, and where the files then are that they name."""

import os
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from compositor.assets.local import is_path
from compositor.errors import InvalidInput, MissingFile
from compositor.messages.problems import Mistake
from compositor.scene.files import Change
from compositor.scene.values import FileLike

RowsInput = str | os.PathLike[str] | Iterable[Mapping[str, Any]]

TABLE_SUFFIXES = ".csv", ".tsv", ".jsonl", ".ndjson", ".xlsx", ".ods"
IMAGE_NAME = re.compile(
    r".+\.(png|jpe?g|jfif|webp|avif|hei[cf]|tiff?|gif|bmp|svgz?|jxl|exr|pfm|np[yz])", re.IGNORECASE
)


class SentTable(NamedTuple):
    """A job's. It comes from elsewhere, so none of its cells is a path on this machine."""

    name: str
    data: bytes
    files: Mapping[str, str | Mistake]
    """By the name that cells have for it: its asset id, or why it has none."""


def folder_of_images(source: RowsInput | SentTable) -> Path | None:
    """Where the rows' images lie, if the rows are images."""
    if not isinstance(source, str | os.PathLike):
        return None
    path = Path(source).absolute()
    return path if path.is_dir() else path.parent if IMAGE_NAME.fullmatch(path.name) else None


def can_read_ahead(source: RowsInput | SentTable) -> bool:
    """Any other source may be endless, or make each row's pixels and files only as it is asked."""
    return isinstance(source, str | os.PathLike | list | tuple)


def locator(source: RowsInput | SentTable) -> Change:
    """It can be pickled."""
    if isinstance(source, SentTable):
        return partial(_among, source.files)
    if not isinstance(source, str | os.PathLike):
        return partial(_located, Path.cwd())
    return partial(_located, folder_of_images(source) or Path(source).absolute().parent)


def _among(files: Mapping[str, str | Mistake], file: FileLike) -> FileLike:
    if not is_path(file):
        return file
    if (found := files.get(name := str(file))) is None:
        raise MissingFile(f"{name[:200]!r} is not an asset id, a URL or the name of one of the job's files")
    if isinstance(found, Mistake):
        raise InvalidInput(found.cause)
    return found


def _located(folder: Path, file: FileLike) -> FileLike:
    return _in_folder(folder, file) if isinstance(file, str | Path) and is_path(file) else file


@lru_cache(4096)
def _in_folder(folder: Path, file: str | Path) -> Path:
    return folder / (file.replace("\\", "/") if isinstance(file, str) else file)
