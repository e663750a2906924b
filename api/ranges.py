"""Byte ranges. Without them a zip cannot be resumed, Safari plays no video, and other browsers cannot seek."""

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


def part_wanted(request: Request, tag: str, size: int) -> tuple[int, dict[str, str], range | None]:
    """The status, the headers and the bytes, if any, for a GET of a file that has this strong ETag."""
    asked, headers = request.headers, {"ETag": tag, "Accept-Ranges": "bytes"}
    if {tag, "*"}.isdisjoint(map(str.strip, asked.get("if-match", "*").split(","))):
        return 412, {}, None
    if tag.strip('"') in entity_tags(asked.get("if-none-match", "")):
        return 304, headers, None
    if not (wanted := _RANGE.fullmatch(asked.get("range", ""))) or asked.get("if-range", tag) != tag:
        return 200, headers, range(size)
    first, last, from_end = wanted.groups()
    start = max(size - int(from_end), 0) if from_end else int(first)
    stop = min(int(last) + 1, size) if last else size
    if start >= stop:
        return 416, {"Content-Range": f"bytes */{size}"}, None
    return 206, headers | {"Content-Range": f"bytes {start}-{stop - 1}/{size}"}, range(start, stop)


def video_reply(
    request: Request, media_type: str, headers: Mapping[str, str], draw: Callable[[], Iterable[bytes]]
) -> Response:
    """The whole video, or one range. Ranges may be joined only under a strong ETag, so a hash of the bytes is added."""
    (picture,) = entity_tags(headers["ETag"])
    # Not `get`, whose waiting requests would hold the turns that the one that draws needs.
    (video,) = _videos.found([key := (request.scope["path"], picture)])
    if video is None:
        content = memoryview(b"".join(draw()))
        video = _Video(content, hashlib.sha256(content).hexdigest()[:16])
        if "range" in request.headers:
            _videos.put(key, video)
    status, more, span = part_wanted(request, f'"{picture}.{video.digest}"', video.nbytes)
    if span is None:
        return Response(None, status, {**headers, **more} if status == 304 else more)
    return Response(video.content[span.start : span.stop], status, {**headers, **more}, media_type)
