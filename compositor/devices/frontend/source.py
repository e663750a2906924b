"""What goes into the compiler, and what it says of a fault. Neither needs the parser to be loaded."""

from typing import NamedTuple


class File(NamedTuple):
    name: str
    text: str


class CompileError(Exception):
    def __init__(self, file: str, line: int, cause: str) -> None:
        super().__init__(f"{file}:{line}: {cause}")
