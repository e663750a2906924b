"""Animated AVIF, which is a video track. Pillow decodes it a frame at a time."""

import struct
from collections.abc import Iterator
from itertools import accumulate, chain, repeat
from math import ceil

from PIL.AvifImagePlugin import AvifImageFile

from compositor.assets.animation import Timing
from compositor.assets.color import Colors
from compositor.assets.formats.heif import check_avif_size, profile_in
from compositor.assets.formats.pillow import PillowReader, samples_of
from compositor.assets.formats.reader import Shown, as_shown, check_parts
from compositor.settings import Settings
from compositor.util.heif import Box, boxes, find

_BEFORE_PROPERTIES = 78  # The fixed fields of a visual sample entry.
_REPEATS = 1


class AvifSequence(PillowReader):
    name, media_type, plugin = "AVIF", "image/avif", AvifImageFile
    image: AvifImageFile

    def __init__(self, data: bytes, settings: Settings) -> None:
        self._track = find(data, b"moov", b"trak")
        self._samples = find(self._track, b"mdia", b"minf", b"stbl")
        check_avif_size(struct.unpack(">HxxHxx", find(self._track, b"tkhd")[-8:]), settings)
        check_parts(int.from_bytes(find(self._samples, b"stsz")[8:12]))
        super().__init__(data, settings)
        entry = find(find(self._samples, b"stsd")[8:], b"av01")[_BEFORE_PROPERTIES:]
        self.profile = profile_in([Box(kind, bytes(body)) for kind, body in boxes(entry)])

    def timing(self) -> Timing | None:
        if self.image.n_frames < 2:
            return None
        header = find(self._track, b"mdia", b"mdhd")
        (per_second,) = struct.unpack_from(">I", header, 20 if header[0] else 12)
        runs = list(struct.iter_unpack(">II", find(self._samples, b"stts")[8:]))
        ticks = chain(*(repeat(length, count) for count, length in runs), repeat(runs[-1][1]))
        seconds = (max(next(ticks), 1) / per_second for _ in range(self.image.n_frames))
        return Timing(tuple(accumulate(seconds)), self._plays())

    def frames(self, first: int) -> Iterator[Shown]:
        for index in range(self.image.n_frames):
            self.image.seek(index)
            yield as_shown(Colors(samples_of(self.image), self.profile))

    def _plays(self) -> int:
        """An edit list says whether it repeats, and the track's duration for how long. With none, browsers loop."""
        edits, header = find(self._track, b"edts", b"elst"), find(self._track, b"tkhd")
        if not edits or not edits[3] & _REPEATS:
            return int(bool(edits))
        total = header[28:36] if header[0] else header[20:24]
        once = int.from_bytes(edits[8:16] if edits[0] else edits[8:12])
        return 0 if set(total) == {0xFF} or not once else ceil(int.from_bytes(total) / once)
