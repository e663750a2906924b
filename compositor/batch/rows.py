"""Where a batch's rows come from: a table, JSON Lines, a folder of images, or Python's dicts."""

import os
import re
import reprlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from compositor.batch import tables
from compositor.batch.cells import decimal_mark
from compositor.batch.columns import Columns
from compositor.errors import InvalidInput, MissingFile
from compositor.scene.document import Scene, walk
from compositor.scene.hints import did_you_mean
from compositor.scene.patch import Overrides

RowsInput = str | os.PathLike[str] | Iterable[Mapping[str, Any]]

_IMAGE_NAME = re.compile(r".+\.(png|jpe?g|jfif|webp|avif|hei[cf]|tiff?|gif|bmp|svgz?|npy)", re.IGNORECASE)
_CLUTTER = re.compile(r"\..*|thumbs\.db|desktop\.ini", re.IGNORECASE)


class Row(NamedTuple):
    number: int
    """As a spreadsheet or an editor shows it, or else its place from 1."""
    read: Callable[[], tuple[str, Overrides]]
    """The name that it wants for its file, and its overrides. It raises if the row is bad."""


class Rows(NamedTuple):
    rows: Iterable[Row]
    total: int | None
    ignored: list[str]


def folder_of_images(source: RowsInput) -> Path | None:
    """Where the rows' images lie, if the rows are images."""
    if not isinstance(source, str | os.PathLike):
        return None
    path = Path(source).absolute()
    return path if path.is_dir() else path.parent if _IMAGE_NAME.fullmatch(path.name) else None


def read_rows(
    source: RowsInput,
    scene: Scene,
    layer: str | None,
    name: str | None,
    encoding: str | None,
    fit: str | None = None,
) -> Rows:
    if isinstance(source, Mapping | bytes) or not isinstance(source, os.PathLike | Iterable):
        raise InvalidInput(f"the rows are a path or an iterable of dicts, not {type(source).__name__}")
    path = Path(source).absolute() if isinstance(source, str | os.PathLike) else None
    if path is not None and not os.path.lexists(path):
        raise MissingFile(f"cannot open {os.fspath(path)!r}: there is no such file or folder")
    if path is not None and folder_of_images(path):
        return _images(path, scene, _slot(scene, layer), fit, name)
    if layer is not None or fit is not None:
        cause = "applies only to a folder of images; a table names its layers and their fields"
        raise InvalidInput(cause, field="fit" if layer is None else "layer")
    columns = Columns(scene, Path.cwd() if path is None else path.parent, name)
    if not isinstance(source, str | os.PathLike):
        total = len(source) if isinstance(source, Sized) else None
        return Rows(_numbered(columns, enumerate(source, 1), _as_dict), total, columns.ignored)

    text = tables.read_text(Path(source), encoding)
    if tables.is_json_lines(text, Path(source)):
        total = sum(1 for _ in tables.lines(text))
        rows = _numbered(columns, tables.lines(text), tables.json_record)
    else:
        table = tables.Table(text, columns.relevance)
        columns.check(table.header)
        numeric = [at for at, title in enumerate(table.header) if columns.is_numeric(title)]
        numbers = (cells[at] for _, cells in table for at in numeric if at < len(cells))
        columns.decimal_mark = decimal_mark(numbers, table.delimiter)
        total = sum(1 for _ in table)
        rows = _numbered(columns, table, table.record)
    if not total:
        raise InvalidInput(f"{os.fspath(source)!r} has no rows")
    return Rows(rows, total, columns.ignored)


def _numbered(
    columns: Columns, records: Iterable[tuple[int, Any]], parse: Callable[[Any], Mapping[str, Any]]
) -> Iterator[Row]:
    def read(record: Any, place: int) -> tuple[str, Overrides]:
        return columns.read(parse(record), f"{place:05}")

    for place, (number, record) in enumerate(records, 1):
        yield Row(number, partial(read, record, place))


def _as_dict(record: Any) -> dict[str, Any]:
    try:
        return dict(record)
    except (TypeError, ValueError):
        raise InvalidInput(f"a row is a dict of columns and cells, not {reprlib.repr(record)}") from None


def _slot(scene: Scene, layer: str | None) -> str:
    choices = [each.name for each in walk(scene.layers) if each.image is not None]
    slots = [
        each.name for each in walk(scene.layers) if each.image is not None and each.corners and each.visible
    ]
    if layer is None and len(slots or choices) == 1:
        (layer,) = slots or choices
    if layer is None or layer not in choices:
        listed = ", ".join(map(repr, [*dict.fromkeys(slots + choices)][:30])) or "but it has none"
        cause = f"say with --layer which of the scene's image layers gets the images: {listed}"
        if layer is not None:
            cause = f"{layer!r} is not among the scene's image layers: {listed}{did_you_mean(layer, choices)}"
        raise InvalidInput(cause, field="layer")
    return layer


def _images(path: Path, scene: Scene, layer: str, fit: str | None, name: str | None) -> Rows:
    """A folder's images, or a single one. `name` may use `{file}`, which is the image's name, and `{n}`."""
    folder, found = (path, os.listdir(path)) if path.is_dir() else (path.parent, [path.name])  # noqa: PTH208
    entries = sorted(entry for entry in found if not _CLUTTER.fullmatch(entry))
    images = [entry for entry in entries if _IMAGE_NAME.fullmatch(entry)]
    if not images:
        raise InvalidInput(f"{os.fspath(folder)!r} holds no images")

    stems = Counter(Path(image).stem.casefold() for image in images)
    columns = Columns(scene, folder, name)

    def record(image: str) -> dict[str, Any]:
        stem, suffix = Path(image).stem, Path(image).suffix[1:]
        file = stem if stems[stem.casefold()] == 1 else f"{stem}-{suffix}"
        return {"file": file, f"{layer}.image": folder / image, f"{layer}.fit": fit}

    ignored = [entry for entry in entries if not _IMAGE_NAME.fullmatch(entry)]
    return Rows(_numbered(columns, enumerate(images, 1), record), len(images), ignored)
