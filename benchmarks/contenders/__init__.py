"""Compositor and its peers behind one interface. Each keeps the files that it has decoded."""

from collections.abc import Callable
from time import perf_counter
from typing import Any, ClassVar, NamedTuple

import numpy as np

from benchmarks.workloads import Piece

JPEG_QUALITY = 85


class Result(NamedTuple):
    seconds: float
    file_bytes: int
    picture: Callable[[], np.ndarray]
    """RGB. Getting it is not timed."""


class Contender:
    name: ClassVar[str]
    features: ClassVar[set[str]] = {"plain"}
    formats: ClassVar[set[str]] = {"raw", "png", "jpeg"}

    def run(self, size: tuple[int, int], pieces: list[Piece], format: str) -> Result:
        start = perf_counter()
        drawn = self.draw(size, pieces)
        data = b"" if format == "raw" else self.encode(drawn, format)
        return Result(perf_counter() - start, len(data), lambda: self.rgb(drawn))

    def draw(self, size: tuple[int, int], pieces: list[Piece]) -> Any:
        raise NotImplementedError

    def encode(self, drawn: Any, format: str) -> bytes:
        raise NotImplementedError

    def rgb(self, drawn: Any) -> np.ndarray:
        return np.asarray(drawn)[..., :3]

    def close(self) -> None:
        pass
