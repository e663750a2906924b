"""Sends only the part of a picture that differs from one that the caller already has."""

from secrets import token_hex

import numpy as np

from compositor.frame import Frame
from compositor.settings import MIB
from compositor.util.cache import ByteCache
from compositor.util.rects import Rect, in_blocks, of_blocks, window

_BLOCK = 16  # JPEG's, so that a part comes out as it would in the whole.
_sent = ByteCache(32 * MIB)


def delta(frame: Frame, since: str) -> tuple[Frame, dict[str, str]]:
    """With its headers. All of the frame, if the picture called `since` is not known or has another size."""
    before, name = _sent.take(since), token_hex(8)
    _sent.put(name, frame.array)
    headers = {"Compositor-Picture": name}
    if before is None or (before.shape, before.dtype) != (frame.array.shape, frame.array.dtype):
        return frame, headers
    as_words = (each.view(np.uint32).reshape(frame.height, frame.width, -1) for each in (before, frame.array))
    differs = np.not_equal(*as_words)
    columns, rows = (np.flatnonzero(differs.any(axis).any(1)).tolist() or [0] for axis in (0, 1))
    rect: Rect = columns[0], rows[0], columns[-1] + 1, rows[-1] + 1
    rect = of_blocks(in_blocks(rect, _BLOCK, _BLOCK), _BLOCK, _BLOCK)
    part = np.ascontiguousarray(frame.array[window(rect, (0, 0, frame.width, frame.height))])
    return Frame(part, frame.dpi), headers | {"Compositor-Offset": f"{rect[0]},{rect[1]}"}
