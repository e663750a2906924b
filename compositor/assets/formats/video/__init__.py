"""MP4, MOV and WebM by PyAV. Time begins with the first frame."""

import struct
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import chain
from typing import Any, ClassVar, cast

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from compositor.assets.animation import Timing
from compositor.assets.color import Colors
from compositor.assets.color.spaces import ColorSpace, of_video
from compositor.assets.formats.reader import Reader, Shown, check_parts, check_pixels
from compositor.assets.formats.video.container import PICTURE_CODECS, decoder_limits, open_container
from compositor.assets.formats.video.sound import has_sound, sound_in
from compositor.assets.formats.video.yuv import cube_of, from_yuv, is_planar_yuv, matrix_of
from compositor.encode.timeline import Sound
from compositor.errors import UnsupportedFile
from compositor.settings import Settings
from compositor.util.srgb import Floats

# By the signs of a display matrix's first two rows.
_ORIENTATIONS = {
    (-1, 0, 0, 1): 2, (-1, 0, 0, -1): 3, (1, 0, 0, -1): 4,
    (0, 1, 1, 0): 5, (0, 1, -1, 0): 6, (0, -1, -1, 0): 7, (0, -1, 1, 0): 8,
}  # fmt: skip
# FFmpeg's own decoders pass over WebM's alpha.
_WITH_ALPHA = {"vp8": "libvpx", "vp9": "libvpx-vp9"}
_MISSING_SECONDS = 0.5  # A whole file may state a little more than its last frame's end.


class _Video(Reader):
    format: ClassVar[str] = "mov"
    profile: ColorSpace

    def __init__(self, data: bytes, settings: Settings) -> None:
        self._open, self._settings = partial(open_container, data, self.format, settings), settings
        with self._open() as file:
            stream = _picture_stream(file)
            check_pixels((stream.width, stream.height), settings)
            if (first := next(self._decoded(file, threads=1), None)) is None:
                raise EOFError("it has no frames")
            self.size = round(first.width * (stream.sample_aspect_ratio or 1)), first.height
            self._origin = (first.pts or 0) * (stream.time_base or 1)
        self._first, self.profile = first, of_video(first.color_primaries, first.color_trc)
        self.is_opaque = not (
            first.format.has_palette or any(each.is_alpha for each in first.format.components)
        )
        if matrix := first.side_data.get("DISPLAYMATRIX"):
            signs = np.sign(np.round(np.divide(struct.unpack_from("2i4x2i", bytes(matrix)), 2**16), 2))
            self.orientation = _ORIENTATIONS.get(tuple(signs.tolist()), 1)

    @property
    def is_wide(self) -> bool:
        """Floats would take ten times as long, so even ten bits get them only where the output can show it."""
        return self._first.format.components[0].bits > 8 or super().is_wide

    def samples(self) -> NDArray[Any]:
        return self.colors(self.size).samples

    def colors(self, size: tuple[int, int]) -> Colors:
        return self._colors(self._first, is_exact=True)

    def timing(self) -> Timing | None:
        return self._index[1]

    def frames(self, first: int) -> Iterator[Shown]:
        """A frame that cannot be decoded is stood in for by the next, so that the rest keep their time."""
        stamps, at = self._index[0], first
        for frame in self._decoded_from(first):
            while at < len(stamps) and stamps[at] <= (frame.pts or 0):
                yield partial(self._colors, frame)
                at += 1
        raise EOFError("its last frames are missing")

    def sound(self, start: float) -> Sound | None:
        def parts() -> Sound:
            with self._open() as file:
                yield from sound_in(file, float(self._origin) + start)

        with self._open() as file:
            return parts() if has_sound(file) else None

    @cached_property
    def _cube(self) -> Floats:
        return cube_of(self.profile)

    @cached_property
    def _index(self) -> tuple[list[int], Timing]:
        """Each frame's stamp, in the order in which they show. It decodes nothing."""
        packets, end = dict[int, tuple[int, bool]](), 0.0
        with self._open() as file:
            stream = _picture_stream(file)
            tick, stated = float(stream.time_base or 1), (file.duration or 0) / av.time_base
            usual = 1 / float(stream.guessed_rate or 30)
            for packet in file.demux():
                if packet.pts is None or packet.is_discard:
                    continue
                if packet.is_corrupt:
                    raise EOFError("its last frames are missing")
                end = max(end, float((packet.pts + (packet.duration or 0)) * (packet.time_base or 0)))
                if packet.stream is stream and packet.pts >= (self._first.pts or 0):
                    packets[packet.pts] = packet.duration or 0, packet.is_keyframe
                    check_parts(len(packets))
        stamps = sorted(packets)
        last = packets[stamps[-1]][0] * tick or usual
        if max(end, stamps[-1] * tick + last) < stated - _MISSING_SECONDS:
            raise EOFError("its last frames are missing")
        starts = [(stamp - stamps[0]) * tick for stamp in stamps]
        keys = tuple(at for at, stamp in enumerate(stamps) if at == 0 or packets[stamp][1])
        return stamps, Timing((*starts[1:], starts[-1] + last), 1, keys, "video")

    def _decoded_from(self, first: int) -> Iterator[av.VideoFrame]:
        """With intra refresh, pictures are whole only some way after a key. An earlier key is then tried."""
        stamps, timing = self._index
        for key in reversed([key for key in timing.keys if key <= first]):
            with self._open() as file:
                if key:
                    file.seek(stamps[key], stream=_picture_stream(file))
                frames = self._decoded(file, threads=0)
                if (frame := next(frames, None)) and (not key or (frame.pts or 0) <= stamps[first]):
                    yield from chain([frame], frames)
                    return

    def _decoded(self, file: InputContainer, threads: int) -> Iterator[av.VideoFrame]:
        decoder = (stream := _picture_stream(file)).codec_context
        tags = {name.lower(): value for name, value in stream.metadata.items()}
        if tags.get("alpha_mode") == "1" and decoder.name in _WITH_ALPHA:
            decoder = cast(av.VideoCodecContext, av.CodecContext.create(_WITH_ALPHA[decoder.name], "r"))
        decoder.options = {**decoder_limits(self._settings)}
        decoder.thread_type, decoder.thread_count = "AUTO", threads
        return chain.from_iterable(map(decoder.decode, file.demux(stream)))

    def _colors(self, frame: av.VideoFrame, is_exact: bool) -> Colors:
        if is_planar_yuv(frame) and not (is_exact and self.is_wide):
            return Colors(from_yuv(frame.reformat(*self.size), self._cube))
        kind = "rgba64le" if self.is_wide else "rgba"
        rgba = VideoReformatter().reformat(
            frame, *self.size, kind, matrix_of(frame), src_color_range=frame.color_range
        )
        return Colors(rgba.to_ndarray(), self.profile)


class Mp4(_Video):
    name, media_type = "MP4", "video/mp4"


class Mov(_Video):
    name, media_type = "MOV", "video/quicktime"


class WebM(_Video):
    name, media_type, format = "WebM", "video/webm", "matroska"


def _picture_stream(file: InputContainer) -> av.VideoStream:
    stream = file.streams.best("video")
    if not isinstance(stream, av.VideoStream) or stream.disposition & av.stream.Disposition.attached_pic:
        raise UnsupportedFile("this file has sound and no picture")
    if (codec := stream.codec_context and stream.codec_context.name) not in PICTURE_CODECS:
        raise UnsupportedFile(f"this video's codec, {codec or 'unknown'}, is not read; save it as H.264")
    return stream
