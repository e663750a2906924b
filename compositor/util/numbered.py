"""File names such as `shot.####.exr`, where a frame's number takes the place of the hashes."""

import os
import re
from pathlib import Path
from typing import NamedTuple

_PATTERN = re.compile(r"(.*?)(#{2,})(\.\w+)")


class Numbered(NamedTuple):
    folder: Path
    stem: str
    digits: int
    suffix: str

    def path_of(self, number: int) -> Path:
        return self.folder / f"{self.stem}{number:0{self.digits}}{self.suffix}"

    def found(self) -> list[int]:
        """The numbers of the files that are there, in order."""
        name = re.compile(f"{re.escape(self.stem)}([0-9]+){re.escape(self.suffix)}")
        matches = filter(None, (name.fullmatch(path.name) for path in self.folder.glob("*")))
        return sorted(int(each[1]) for each in matches if self.path_of(int(each[1])).name == each[0])


def numbered(path: str | os.PathLike[str]) -> Numbered | None:
    """None for any other name."""
    if "##" not in os.fspath(path) or not (parts := _PATTERN.fullmatch(Path(path).name)):
        return None
    return Numbered(Path(path).parent, parts[1], len(parts[2]), parts[3])
