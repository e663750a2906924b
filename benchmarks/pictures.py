"""Whole pictures through the Python library, beside every peer that can draw them."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cache
from pathlib import Path
from timeit import timeit

import numpy as np

from benchmarks.artwork import Artwork
from benchmarks.contenders import Contender
from benchmarks.contenders.blend2d import Blend2D
from benchmarks.contenders.node import Sharp, Skia
from benchmarks.contenders.numpy_sort import NumpySort
from benchmarks.contenders.opencv import OpenCV
from benchmarks.contenders.ours import FromFiles, Ours, scene_of
from benchmarks.contenders.pillow import Pillow
from benchmarks.contenders.vips import Vips
from benchmarks.race import Score, race, row_of
from benchmarks.report import Row
from benchmarks.workloads import WORKLOADS, Piece, Workload, collage
from compositor.devices.cpu import kernels

PEERS = Blend2D, Skia, OpenCV, Vips, Sharp, Pillow, NumpySort
# These two take minutes and gigabytes for thousands of layers.
_NOT_FOR = {"swarm": (Vips, Sharp), "8k": (Sharp,)}
_HAS_AVX_512 = kernels.target().lanes == 16
TARGETS = {
    "collage": {"raw": 6 if _HAS_AVX_512 else 4, "jpeg": 3, "png": 4},
    "masks": {"raw": 5 if _HAS_AVX_512 else 3.5},
    "stack": {"raw": 1.5 if _HAS_AVX_512 else 1, "png": 4},
    "swarm": {"raw": 2 if _HAS_AVX_512 else 1.5},
    **{name: {"raw": 4} for name in ("perspective", "shadows", "8k")},
    "modes": {"raw": 3},
    "tiny": {"raw": 1},
    "pile": {"raw": 20},
}


def pictures(name: str, art: Artwork, seed: int, seconds: float) -> Iterator[Row]:
    workload = WORKLOADS[name](art, seed)
    peers = [
        peer for peer in PEERS if workload.feature in peer.features and peer not in _NOT_FOR.get(name, ())
    ]
    with ExitStack() as stack:
        contenders = [stack.enter_context(closing(each())) for each in (Ours, *peers)]
        for format, target in TARGETS.get(name, {"raw": None}).items():
            scores = race(contenders, workload, format, seconds)
            yield row_of(f"{name}, {format}", scores, None if name == "tiny" else target)
            if name == "tiny":
                yield row_of(f"{name}, {format}", scores, target, Pillow.name)
                yield _many(workload, contenders[0], contenders[peers.index(Pillow) + 1])


def _many(workload: Workload, ours: Ours, peer: Contender) -> Row:
    """500 pictures at a time, each of which is let go before the next."""
    size, frames = workload.size, list(map(workload.frame, range(500)))
    ways = {
        ours.name: lambda: ours.session.render_many(scene_of(size, each, ours.uploaded) for each in frames),
        peer.name: lambda: (peer.draw(size, each) for each in frames),
    }
    rounds = [[timeit(lambda way=way: deque(way(), 0), number=1) for way in ways.values()] for _ in range(7)]
    ms = 1000 * np.median(rounds, 0) / len(frames)
    return row_of(
        "tiny, render_many", {name: Score(own, 0, {}) for name, own in zip(ways, ms, strict=True)}, 2
    )


def unseen(art: Artwork, seed: int, seconds: float) -> Iterator[Row]:
    """A photo and twelve cut-outs that no contender has met: a few more bytes at its end make a file new."""
    known = collage(art, seed, 12)

    @cache
    def frame(n: int) -> list[Piece]:
        return [replace(piece, file=_renewed(piece.file, n)) for piece in known.frame(n)]

    with ExitStack() as stack:
        kinds = FromFiles, *(peer for peer in PEERS if "png" in peer.formats)
        contenders = [stack.enter_context(closing(each())) for each in kinds]
        yield row_of("unseen files, png", race(contenders, Workload(known.size, frame), "png", seconds), 2)


def _renewed(file: Path, n: int) -> Path:
    copy = file.with_stem(f"{file.stem}-copy-{n}")
    copy.write_bytes(file.read_bytes() + os.urandom(8))
    return copy
