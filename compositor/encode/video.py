"""MP4 (H.264 and AAC) and WebM (VP9 and Opus) by PyAV."""

import tempfile
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain
from pathlib import Path

import numpy as np

from compositor.encode.profiles import on_white
from compositor.encode.timeline import SAMPLE_RATE, Playback, Shot, Sound, parts_of
from compositor.errors import needing
from compositor.util.pixels import Pixels

with needing("video"):
    import av
    from av.video.reformatter import ColorRange, Colorspace

_TICK = Fraction(1, 90_000)
_BT709, _SRGB = 1, 13  # In H.273.
# On any machine, since their number changes the bytes, and a player may get its ranges from several.
_THREADS = 4
_CODECS = {"mp4": ("libx264", "aac"), "webm": ("libvpx-vp9", "libopus")}
_SOUND_BITS = 160_000


def animate_mp4(
    shots: Iterable[Shot], size: tuple[int, int], quality: int | None, playback: Playback
) -> Iterator[bytes]:
    options = {"crf": str(round(51 - 0.38 * (quality or 80))), "preset": "veryfast"}
    # B-frames make a file smaller, but it states its length in decoding order, which they shift by two frames.
    options["x264-params"] = "cpu-independent=1" + ("" if playback.is_steady else ":bframes=0")
    return _video(shots, size, playback.sound, "mp4", options)


def animate_webm(
    shots: Iterable[Shot], size: tuple[int, int], quality: int | None, playback: Playback
) -> Iterator[bytes]:
    options = {
        "crf": str(round(63 - 0.45 * (quality or 80))),
        "b": "0",
        "deadline": "realtime",
        "cpu-used": "7",
    }
    return _video(shots, size, playback.sound, "webm", options | {"row-mt": "1"})


def _video(
    shots: Iterable[Shot], size: tuple[int, int], sound: Sound | None, format: str, options: dict[str, str]
) -> Iterator[bytes]:
    (codec, sound_codec), rest = _CODECS[format], iter(shots)
    first = next(rest)
    # FFmpeg opens the file again by name, to move an MP4's index to the front so that it plays as it loads.
    with tempfile.TemporaryDirectory(prefix="compositor-") as folder:
        path = Path(folder, "video")
        flags = {"fflags": "+bitexact"} | ({"movflags": "+faststart"} if format == "mp4" else {})
        with av.open(path, "w", format, container_options=flags) as file:
            rate = Fraction(1 / max(first[1], 0.001)).limit_denominator(1001) or Fraction(1)
            stream = file.add_stream(codec, rate, options)
            assert isinstance(stream, av.VideoStream)
            context = stream.codec_context
            context.width, context.height = (side + side % 2 for side in size)
            context.pix_fmt, context.time_base, context.thread_type = "yuv420p", _TICK, "AUTO"
            context.thread_count = _THREADS
            context.colorspace, context.color_primaries, context.color_trc = _BT709, _BT709, _SRGB
            context.color_range = ColorRange.MPEG
            now, lengths = 0.0, dict[int | None, int]()
            track = sound and _SoundTrack(file, sound_codec, sound)

            def write(frame: av.VideoFrame | None) -> None:
                for packet in stream.encode(frame):
                    packet.duration = lengths.pop(packet.pts)
                    file.mux(packet)

            for pixels, seconds in chain([first], rest):
                start, now = round(now / _TICK), now + seconds
                if length := round(now / _TICK) - start:
                    frame = _frame_of(pixels)
                    frame.pts, frame.time_base, lengths[start] = start, _TICK, length
                    write(frame)
                if track:
                    track.write_until(now)
            write(None)
            if track:
                track.end()
        with path.open("rb") as finished:
            yield from parts_of(finished)


class _SoundTrack:
    def __init__(self, file: av.container.OutputContainer, codec: str, sound: Sound) -> None:
        stream = file.add_stream(codec, SAMPLE_RATE, layout="stereo", bit_rate=_SOUND_BITS)
        assert isinstance(stream, av.AudioStream)
        self._file, self._stream, self._sound = file, stream, sound
        self._held, self._written = np.zeros((2, 0), np.float32), 0

    def write_until(self, seconds: float) -> None:
        while (wanted := round(seconds * SAMPLE_RATE) - self._written) > 0:
            held = self._held if self._held.size else next(self._sound)
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(held[:, :wanted]), "fltp", "stereo")
            frame.sample_rate, frame.time_base, frame.pts = (
                SAMPLE_RATE,
                Fraction(1, SAMPLE_RATE),
                self._written,
            )
            self._file.mux(self._stream.encode(frame))
            self._held, self._written = held[:, wanted:], self._written + frame.samples

    def end(self) -> None:
        self._file.mux(self._stream.encode(None))


def _frame_of(pixels: Pixels) -> av.VideoFrame:
    """On white. Players want even sides, so an odd one has its last line repeated."""
    height, width, _ = pixels.shape
    flat = on_white(pixels)
    if width % 2 or height % 2:
        flat = np.pad(flat, ((0, height % 2), (0, width % 2), (0, 0)), "edge")
    frame = av.VideoFrame.from_numpy_buffer(flat, "rgba")
    return frame.reformat(format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG)
