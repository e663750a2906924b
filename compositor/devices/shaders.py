"""The WGSL files. Each names those that it needs on a line that begins `// uses:`."""

import re
from functools import cache
from pathlib import Path

from compositor import wgsl
from compositor.devices.cpu.compiler.source import File

_ROOT = Path(wgsl.__file__).parent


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
def goes_by_columns(kernel: str) -> bool:
    return f"@workgroup_size(TILE, 1)\nfn {kernel}(" in _read(kernels()[kernel]).text


@cache
def kernels() -> dict[str, str]:
    """Each compute entry point, with its file."""
    names = (
        f"{path.parent.name}/{path.stem}"
        for folder in ("tiles", "filters")
        for path in (_ROOT / folder).glob("*.wgsl")
    )
    return {
        entry: name
        for name in sorted(names)
        for entry in re.findall(r"@compute.*\nfn (\w+)", _read(name).text)
    }
