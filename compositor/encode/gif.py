"""GIF. Each frame holds only what has changed, so what stands still cannot flicker."""

import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import prod

import imagecodecs
import numpy as np

from compositor.encode.palette import CLEAR, DEFAULT_QUALITY, Palette, Words
from compositor.encode.timeline import Playback, Shot, in_ticks
from compositor.util.bands import CORES
from compositor.util.morphology import Window, window_of
from compositor.util.overlap import overlapped
from compositor.util.pixels import Pixels, is_opaque

_TICKS, _SHORTEST, _LONGEST = 100, 2, 0xFFFF  # Browsers slow a shorter frame down to ten ticks.
_OPAQUE = np.uint32(0xFF000000)
_KEEP, _CLEAR_AFTERWARDS = 1, 2
_PIXELS_FOR_A_THREAD = 1 << 18  # With fewer, passing the GIL to and fro costs more than the thread gains.
_CODES_START = 13 + 768 + 10  # In what giflib writes: after the header, the palette and the frame's place.


@dataclass
class _Cel:
    left: int
    top: int
    indices: Pixels
    palette: Words
    ticks: int
    disposal: int = _KEEP

    @property
    def window(self) -> Window:
        return np.s_[self.top : self.top + len(self.indices), self.left : self.left + self.indices.shape[1]]

    def widen(self, other: Window) -> None:
        margins = [
            (max(a.start - b.start, 0), max(b.stop - a.stop, 0))
            for a, b in zip(self.window, other, strict=True)
        ]
        self.indices = np.pad(self.indices, margins, constant_values=CLEAR)
        self.top, self.left = self.top - margins[0][0], self.left - margins[1][0]


def animate_gif(
    shots: Iterable[Shot], size: tuple[int, int], quality: int | None, playback: Playback
) -> Iterator[bytes]:
    yield b"GIF89a" + struct.pack("<HHB2x", *size, 0x70)
    if (plays := playback.plays) != 1:
        yield b"!\xff\x0bNETSCAPE2.0\3\1" + struct.pack("<Hx", min(max(plays - 1, 0), 0xFFFF))
    screen = _Screen(size, quality or DEFAULT_QUALITY)
    timed = in_ticks(shots, _TICKS, _SHORTEST, _LONGEST)
    cels = overlapped(screen.show, timed, 1) if prod(size) > _PIXELS_FOR_A_THREAD else map(screen.show, timed)
    yield from overlapped(_packed, filter(None, cels), min(CORES, 4))
    assert screen.held
    yield _packed(screen.held) + b";"


class _Screen:
    """What a viewer has been shown so far."""

    def __init__(self, size: tuple[int, int], quality: int) -> None:
        self._palette = Palette(quality)
        self._asked = np.zeros(size[::-1], np.uint32)
        self._shown = np.zeros(size[::-1], np.uint8)
        """Where that is known, in the present palette."""
        self.held: _Cel | None = None

    def show(self, shot: tuple[Pixels, int]) -> _Cel | None:
        """Gives the cel before. It was held back since only it can make a pixel clear again."""
        words, last = shot[0].view(np.uint32)[..., 0], self.held
        if has_holes := not is_opaque(shot[0]):  # Each pixel becomes opaque, or else 0.
            words = (words | _OPAQUE) & (words.view(np.int32) >> 31).view(np.uint32)
        if last and has_holes and (vanished := window_of((words == 0) & (self._asked != 0))):
            last.widen(vanished)
            self._asked = self._asked.copy()  # It may be the caller's frame.
            last.disposal, self._asked[last.window], self._shown[last.window] = _CLEAR_AFTERWARDS, 0, CLEAR
        changed = words != self._asked
        window = (
            (window_of(changed) or np.s_[0:1, 0:1]) if last else np.s_[0 : len(words), 0 : words.shape[1]]
        )
        corner = window[1].start, window[0].start
        indices = self._palette.indices_of(words[window], changed[window], corner)
        if last and last.palette is not self._palette.words:
            self._shown[:] = CLEAR
        drawn = changed[window] & (indices != self._shown[window])
        indices *= drawn
        self._shown[window] = self._shown[window] * ~drawn + indices
        self._asked, self.held = words, _Cel(*corner, indices, self._palette.words, shot[1])
        return last


def _packed(cel: _Cel) -> bytes:
    height, width = cel.indices.shape
    bits = max((len(cel.palette) - 1).bit_length(), 1)
    colors = np.zeros((1 << bits, 3), np.uint8)
    colors[: len(cel.palette)] = cel.palette[:, None].view(np.uint8)[:, :3]
    control = struct.pack("<3sBHBx", b"!\xf9\4", cel.disposal << 2 | 1, cel.ticks, CLEAR)
    place = struct.pack("<c4HB", b",", cel.left, cel.top, width, height, 0x80 | bits - 1)
    # Noise takes up to twelve bits a pixel, which is more than imagecodecs would make room for.
    room = bytearray(2 * (cel.indices.size + _CODES_START))
    codes = imagecodecs.gif_encode(np.ascontiguousarray(cel.indices), out=room)
    return b"".join([control, place, colors.tobytes(), memoryview(codes)[_CODES_START:-1]])
