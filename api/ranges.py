"""Videos by byte range. Safari plays none without, and other browsers cannot seek."""

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from compositor.api.parameters import entity_tags
from fastapi import Request, Response

from compositor.settings import MIB
from compositor.util.cache import ByteCache

_RANGE = re.compile(r"bytes=(?:([0-9]{1,18})-([0-9]{0,18})|-([0-9]{1,18}))")
# A player asks for one file many times.
_videos = ByteCache(256 * MIB)


class _Video(NamedTuple):
    content: memoryview
    digest: str

    @property
    def nbytes(self) -> int:
        return len(self.content)


def video_reply(
    request: Request, media_type: str, headers: Mapping[str, str], draw: Callable[[], Iterable[bytes]]
) -> Response:
    """The whole video, or one range. Ranges may be joined only under a strong ETag, so a hash of the bytes is added."""
    asked, (picture,) = request.headers, entity_tags(headers["ETag"])
    wanted = _RANGE.fullmatch(asked.get("range", ""))
    # Not `get`, whose waiting requests would hold the turns that the one that draws needs.
    (video,) = _videos.found([key := (request.scope["path"], picture)])
    if video is None:
        content = memoryview(b"".join(draw()))
        video = _Video(content, hashlib.sha256(content).hexdigest()[:16])
        if wanted:
            _videos.put(key, video)
    tag = f'"{picture}.{video.digest}"'
    headers = {**headers, "ETag": tag, "Accept-Ranges": "bytes"}
    if {tag, "*"}.isdisjoint(map(str.strip, asked.get("if-match", "*").split(","))):
        return Response(None, 412)
    if tag.strip('"') in entity_tags(asked.get("if-none-match", "")):
        return Response(None, 304, headers)
    if not wanted or asked.get("if-range", tag) != tag:
        return Response(video.content, 200, headers, media_type)
    (first, last, from_end), size = wanted.groups(), video.nbytes
    start = max(size - int(from_end), 0) if from_end else int(first)
    stop = min(int(last) + 1, size) if last else size
    if start >= stop:
        return Response(None, 416, {"Content-Range": f"bytes */{size}"})
    headers["Content-Range"] = f"bytes {start}-{stop - 1}/{size}"
    return Response(video.content[start:stop], 206, headers, media_type)
