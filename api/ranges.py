"""Videos by byte range. Safari plays none without, and other browsers cannot seek."""

import re
from collections.abc import Callable, Iterable, Mapping

from fastapi import Request, Response

from compositor.assets.cache import ByteCache
from compositor.encode import MEDIA_TYPES, Format
from compositor.settings import MIB

_RANGE = re.compile(r"bytes=(?:([0-9]{1,18})-([0-9]{0,18})|-([0-9]{1,18}))")
# A player asks for one file many times.
_videos = ByteCache(256 * MIB)


def range_reply(
    request: Request, format: Format, headers: Mapping[str, str], draw: Callable[[], Iterable[bytes]]
) -> Response | None:
    """None unless one range of a video is asked for. `headers` has the ETag. The whole video is drawn first."""
    wanted, tag = _RANGE.fullmatch(request.headers.get("range", "")), headers["ETag"]
    if (
        not (wanted and MEDIA_TYPES[format].startswith("video/"))
        or request.headers.get("if-range", tag) != tag
    ):
        return None
    # Not `get`, whose waiting requests would hold the turns that the one that draws needs.
    (video,) = _videos.found([key := (request.url.path, tag)])
    if video is None:
        _videos.put(key, video := memoryview(b"".join(draw())))
    (first, last, from_end), size = wanted.groups(), len(video)
    start = max(size - int(from_end), 0) if from_end else int(first)
    stop = min(int(last) + 1, size) if last else size
    if start >= stop:
        return Response(None, 416, {"Content-Range": f"bytes */{size}"})
    more = {"Accept-Ranges": "bytes", "Content-Range": f"bytes {start}-{stop - 1}/{size}"}
    return Response(video[start:stop], 206, {**headers, **more}, MEDIA_TYPES[format])
