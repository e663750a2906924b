"""A video's sound, held to the times that its file gives."""

from itertools import chain

import av
import numpy as np
from av.container import InputContainer

from compositor.assets.formats.video.container import SOUND_CODECS
from compositor.encode.timeline import SAMPLE_RATE, Sound
from compositor.errors import UnsupportedFile

_SLACK = SAMPLE_RATE // 200  # Files round their times, some to milliseconds.
_LEAD_SECONDS = 1  # A decoder needs some sound before what it is to give.


def has_sound(file: InputContainer) -> bool:
    return _sound_stream(file) is not None


def sound_in(file: InputContainer, start: float) -> Sound:
    """From that second of the file on. A gap in it is silence."""
    stream, given = _sound_stream(file), 0
    assert stream is not None
    if start > _LEAD_SECONDS:
        file.seek(round((start - _LEAD_SECONDS) * av.time_base))
    resampler = av.AudioResampler("fltp", "mono" if stream.channels == 1 else "stereo", SAMPLE_RATE)
    for frame in chain.from_iterable(map(resampler.resample, chain(file.decode(stream), [None]))):
        late = 0 if frame.time is None else round((frame.time - start) * SAMPLE_RATE) - given
        late = late if abs(late) > _SLACK or not given else 0
        for done in range(0, late, SAMPLE_RATE):
            yield np.zeros((1, min(late - done, SAMPLE_RATE)), np.float32)
        yield (samples := frame.to_ndarray()[:, max(-late, 0) :].astype(np.float32))
        given += max(late, 0) + samples.shape[1]


def _sound_stream(file: InputContainer) -> av.AudioStream | None:
    """Phones add a track of spatial sound, in a codec of their own."""
    readable = [
        each for each in file.streams.audio if each.codec_context and each.codec_context.name in SOUND_CODECS
    ]
    if file.streams.audio and not readable:
        raise UnsupportedFile(
            "this video's sound is in a codec that is not read; give its layer a volume of 0"
        )
    return max(
        readable, key=lambda each: bool(each.disposition & av.stream.Disposition.default), default=None
    )
