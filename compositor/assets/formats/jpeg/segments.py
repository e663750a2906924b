"""The segments of a JPEG file, and whether its scans cover the picture."""

import re
import struct
from collections.abc import Iterator
from math import ceil
from typing import NamedTuple

from compositor.assets.formats.reader import check_parts

FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
SCAN, END, APP1 = 0xDA, 0xD9, 0xE1
_RESTART_INTERVAL = 0xDD
_PROGRESSIVE = (0xC2, 0xCA)
_MARKER = re.compile(rb"\xff[^\0\1\xd0-\xd8\xff]")
_RESTART = re.compile(rb"\xff[\xd0-\xd7]")


class Segment(NamedTuple):
    marker: int
    body: memoryview
    coded: memoryview
    """The data after a scan's header."""
    end: int


def segments(data: bytes) -> Iterator[Segment]:
    """Those that are whole, up to the end mark. Stray bytes between them are left out."""
    view, found, number = memoryview(data), _MARKER.search(data), 0
    while found:
        check_parts(number := number + 1)
        marker, start = found[0][1], found.end()
        if marker == END:
            yield Segment(END, view[:0], view[:0], start)
            return
        end = start + max(int.from_bytes(view[start : start + 2]), 2)
        if end > len(data):
            return
        found = _MARKER.search(data, end)
        coded = view[end : found.start() if found else None] if marker == SCAN else view[:0]
        yield Segment(marker, view[start + 2 : end], coded, end + len(coded))


def padded(parts: list[Segment], filler: bytes) -> bytes:
    """The file again, with an end mark, and with `filler` after each run of coded data."""
    file = [b"\xff\xd8"]
    for part in parts:
        if part.marker != END:
            file.append(struct.pack(">BBH", 0xFF, part.marker, len(part.body) + 2) + part.body)
        if part.marker == SCAN:
            # A marker may be led by any number of 0xFF, and a cut may leave one of them.
            runs = _RESTART.split(part.coded)
            marks = [*_RESTART.findall(part.coded), b""]
            file += [
                bytes(run).rstrip(b"\xff") + filler + mark for run, mark in zip(runs, marks, strict=True)
            ]
    return b"".join([*file, b"\xff\xd9"])


def check_scans(parts: list[Segment]) -> None:
    """Raises if whole scans or restart intervals are missing, which a decoder would take in its stride."""
    frame = next(part for part in parts if part.marker in FRAMES)
    height, width, count = struct.unpack_from(">xHHB", frame.body)
    sampling = {frame.body[6 + 3 * index]: divmod(frame.body[7 + 3 * index], 16) for index in range(count)}
    widest, tallest = (max(factors) for factors in zip(*sampling.values(), strict=True))
    unsent, interval = {(component, term) for component in sampling for term in range(64)}, 0
    for part in parts:
        if part.marker == _RESTART_INTERVAL:
            interval = int.from_bytes(part.body)
        if part.marker != SCAN:
            continue
        components, (first, last, precision) = part.body[1:-3:2], part.body[-3:]
        if frame.marker not in _PROGRESSIVE:
            first, last, precision = 0, 63, 0
        if precision & 15 == 0:
            unsent -= {(component, term) for component in components for term in range(first, last + 1)}
        across, down = sampling.get(components[0], (1, 1)) if len(components) == 1 else (1, 1)
        units = ceil(width * across / widest / 8) * ceil(height * down / tallest / 8)
        if interval and len(_RESTART.findall(part.coded)) < ceil(units / interval) - 1:
            raise EOFError("some of its pixels are missing")
    if unsent and parts[-1].marker != END:
        raise EOFError("its last scans are missing")
