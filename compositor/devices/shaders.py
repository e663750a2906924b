"""The WGSL files. Each names those that it needs on a line that begins `// uses:`."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from compositor import wgsl
from compositor.devices.frontend.source import File

_ROOT = Path(wgsl.__file__).parent
_ENTRY_POINT = re.compile(r"@compute\s+@workgroup_size\(\s*\w+\s*,\s*(\w+)\s*\)\s*fn\s+(\w+)")


class _EntryPoint(NamedTuple):
    file: str
    workgroup_height: str


@cache
def _read(name: str) -> File:
    return File(f"{name}.wgsl", (_ROOT / f"{name}.wgsl").read_text("utf-8"))


def files_of(*names: str) -> list[File]:
    """These and all that they use, each once."""
    found: list[File] = []
    for file in map(_read, names):
        uses = re.search(r"^// uses: (.*)", file.text, re.MULTILINE)
        found += (*files_of(*(uses[1].split(", ") if uses else ())), file)
    return list(dict.fromkeys(found))


@cache
def _entry_points() -> dict[str, _EntryPoint]:
    paths = sorted(path for folder in ("tiles", "filters") for path in (_ROOT / folder).glob("*.wgsl"))
    return {
        kernel: _EntryPoint(name, height)
        for name in (f"{path.parent.name}/{path.stem}" for path in paths)
        for height, kernel in _ENTRY_POINT.findall(_read(name).text)
    }


def kernels() -> dict[str, str]:
    """Each compute entry point, with its file."""
    return {kernel: entry.file for kernel, entry in _entry_points().items()}


def goes_by_columns(kernel: str) -> bool:
    """Whether its workgroups are one line high."""
    return _entry_points()[kernel].workgroup_height == "1"
