"""Animations: frames go to the encoder one at a time, so memory does not grow with their number."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from compositor.encode.formats import (
    ANIMATIONS,
    Format,
    check_encodable,
    check_quality,
    encoder,
    format_named,
)
from compositor.encode.timeline import Playback, Shot
from compositor.errors import InvalidInput
from compositor.util.watch import checkpoint


def encode_animation(
    frames: Iterable[Shot], format: Format, quality: int | None = None, playback: Playback | None = None
) -> Iterator[bytes]:
    """The file, in parts. A frame must not be changed once it is given."""
    if (format := format_named(format)) not in ANIMATIONS:
        raise InvalidInput(f"an animation needs one of {', '.join(ANIMATIONS)}, not {format}", field="format")
    check_quality(quality)
    rest = iter(frames)
    if (first := next(rest, None)) is None:
        raise InvalidInput("an animation needs at least one frame")
    shape = first[0].shape
    check_encodable(format, (shape[1], shape[0]), color=len(shape) == 3)

    def checked(shots: Iterable[Shot]) -> Iterator[Shot]:
        for pixels, seconds in shots:
            checkpoint()
            if pixels.shape != shape:
                raise InvalidInput("an animation's frames must all be of one size")
            yield np.ascontiguousarray(pixels), seconds

    parts: Iterator[bytes] = encoder("animate", format)(
        checked(chain([first], rest)), shape[1::-1], quality, playback or Playback()
    )
    return parts
