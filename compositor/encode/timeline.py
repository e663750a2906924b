"""What the animation encoders share: frames in a format's own ticks."""

from collections.abc import Iterable, Iterator, Sequence
from typing import IO, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from compositor.util.pixels import Pixels

Shot = tuple[Pixels, float]
"""A frame, and the seconds for which it shows."""
Sound = Iterator[NDArray[np.float32]]
"""Runs of samples at `SAMPLE_RATE`, with a row for each of one or two channels."""
SAMPLE_RATE = 48_000


class Playback(NamedTuple):
    """What is known of an animation before its frames are drawn."""

    plays: int = 0
    """0 is for ever. A video has no such count."""
    is_steady: bool = False
    """Its frames are all of one length, except that the last may be cut short."""
    sound: Sound | None = None
    """In stereo, and at least as long as the frames are."""

    @classmethod
    def of(cls, lengths: Sequence[float], plays: int, sound: Sound | None = None) -> Self:
        return cls(plays, max(lengths) - min(lengths[:-1] or lengths) < 1e-6, sound)


def in_ticks(
    shots: Iterable[Shot], per_second: int, shortest: int, longest: int
) -> Iterator[tuple[Pixels, int]]:
    """Rounding does not add up. A frame is held for longer in place of one like it, or if it is too short."""
    held, start, now = None, 0, 0.0
    for pixels, seconds in shots:
        ticks = round(now * per_second) - start
        if held is None:
            held = pixels
        elif ticks >= shortest and not _are_equal(held, pixels):
            yield from _split(held, ticks, longest)
            held, start = pixels, start + ticks
        elif ticks < shortest:
            held = pixels
        now += seconds
    if held is not None:
        yield from _split(held, max(round(now * per_second) - start, shortest), longest)


def parts_of(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    return iter(lambda: file.read(1 << 20), b"")


def _are_equal(one: Pixels, other: Pixels) -> bool:
    return all(np.array_equal(one.view(np.uint32)[::step], other.view(np.uint32)[::step]) for step in (16, 1))


def _split(pixels: Pixels, ticks: int, longest: int) -> Iterator[tuple[Pixels, int]]:
    count = -(-ticks // longest)
    return ((pixels, (ticks + part) // count) for part in range(count))
