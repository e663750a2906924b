"""Small videos whose frames tell their number, and whose sound clicks at known times."""

import io
from fractions import Fraction

import av
import numpy as np

SIZE = 96, 64
_KINDS = {
    "mp4": ("libx264", "yuv420p", "aac", {"crf": "8", "g": "12"}),
    "mov": ("prores_ks", "yuva444p10le", "pcm_s16le", {"profile": "4"}),
    "webm": ("libvpx-vp9", "yuva420p", "libopus", {"crf": "4", "b": "0", "g": "12", "deadline": "realtime"}),
}


def numbered_frame(number):
    """Each of eight bars shows a bit."""
    bits = np.uint8([255 * (number >> bit & 1) for bit in range(8)]).repeat(SIZE[0] // 8)
    return np.dstack([np.tile(bits, (SIZE[1], 1))] * 3 + [np.full(SIZE[::-1], 255, np.uint8)])


def number_in(pixels):
    bars = pixels[-8, SIZE[0] // 16 :: SIZE[0] // 8, 1]
    return sum(int(level > 127) << bit for bit, level in enumerate(bars[:8]))


def clip(
    times,
    format="mp4",
    frames=None,
    clicks=None,
    matrix=1,
    full=False,
    sound_from=0.0,
    rate=44_100,
    prepare=None,
    **tags,
):
    """`times` has one more than there are frames: the end."""
    codec, pixel_format, sound_codec, options = _KINDS[format]
    with av.open(data := io.BytesIO(), "w", format) as file:
        video = file.add_stream(codec, 30, options)
        frames = frames or [numbered_frame(number) for number in range(len(times) - 1)]
        video.height, video.width = frames[0].shape[:2]
        video.pix_fmt, video.codec_context.time_base = pixel_format, (tick := Fraction(1, 6000))
        for name, value in ({"colorspace": matrix, "color_range": 1 + full} | tags).items():
            setattr(video.codec_context, name, value)
        rate = 48_000 if format == "webm" else rate
        audio = clicks is not None and file.add_stream(sound_codec, rate, layout="mono")
        if prepare:
            prepare(file, video)
        stamps = [round(time / tick) for time in times]
        lengths, packets = dict(zip(stamps, np.diff(stamps).tolist(), strict=False)), []
        for pixels, stamp in zip(frames, stamps, strict=False):
            frame = av.VideoFrame.from_ndarray(pixels, "rgba").reformat(
                format=video.pix_fmt, dst_colorspace=5 if matrix == 2 else matrix, dst_color_range=1 + full
            )
            frame.pts, frame.time_base = stamp, tick
            packets += video.encode(frame)
        for packet in packets + video.encode(None):
            packet.duration = lengths[packet.pts]
            file.mux(packet)
        if audio:
            samples = np.zeros((1, round((times[-1] - sound_from) * rate)), np.float32)
            for click in clicks:
                at = round((click - sound_from) * rate)
                samples[0, at : at + 400] = 0.4 * np.sin(np.arange(400) * 0.3)
            sound = av.AudioFrame.from_ndarray(samples, "fltp", "mono")
            sound.sample_rate, sound.time_base, sound.pts = rate, Fraction(1, rate), round(sound_from * rate)
            file.mux(audio.encode(sound) + audio.encode(None))
    return data.getvalue()


def steady(count, fps=30):
    return [number / fps for number in range(count + 1)]


def shown_in(data):
    """Each frame's time and number."""
    with av.open(io.BytesIO(data)) as file:
        return [(frame.time, number_in(frame.to_ndarray(format="rgb24"))) for frame in file.decode(video=0)]


def clicks_in(data):
    """Each one's time and loudness, or None for a video with no sound."""
    with av.open(io.BytesIO(data)) as file:
        if not file.streams.audio:
            return None
        frames = list(file.decode(audio=0))
    levels = np.abs(np.hstack([frame.to_ndarray() for frame in frames])).min(0)
    loud = np.flatnonzero(levels > 0.03)
    starts = loud[np.diff(loud, prepend=-9999) > 2000]
    return [
        (
            frames[0].time + at / frames[0].sample_rate,
            float(np.sqrt(2 * (levels[at + 50 : at + 350] ** 2).mean())),
        )
        for at in starts
    ]
