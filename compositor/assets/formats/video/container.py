"""Opens a video's bytes with FFmpeg, which may reach nothing else."""

import io
from typing import NoReturn

import av

from compositor.errors import UnsupportedFile
from compositor.settings import Settings

# FFmpeg has hundreds of decoders, most of them seldom looked at. These are what cameras and editors write.
PICTURE_CODECS = "h264", "hevc", "libdav1d", "vp8", "vp9", "prores", "dnxhd", "qtrle", "mpeg4", "mjpeg", "png"
SOUND_CODECS = (
    *("aac", "opus", "libopus", "vorbis", "mp3float", "ac3", "eac3", "flac", "alac"),
    *(f"pcm_{kind}{order}" for kind in ("s16", "s24", "s32", "f32") for order in ("le", "be")),
)


def open_container(data: bytes, format: str, settings: Settings) -> av.container.InputContainer:
    """The format is named, so no playlist can pass for a video."""
    options = {
        "protocol_whitelist": "none",
        "codec_whitelist": ",".join((*PICTURE_CODECS, *SOUND_CODECS)),
        **decoder_limits(settings),
    }
    return av.open(io.BytesIO(data), "r", format=format, options=options, io_open=_refuse)


def decoder_limits(settings: Settings) -> dict[str, str]:
    return {"max_pixels": str(min(settings.max_image_pixels, 2**31 - 1))}


def _refuse(*_: object) -> NoReturn:
    raise UnsupportedFile("the video refers to other files; export it as one file")
