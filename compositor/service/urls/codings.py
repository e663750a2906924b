"""Undoes a `Content-Encoding`. Buckets send a file as it was stored, whatever is asked for.

httpx would do it too, but without a limit.
"""

import gzip
import io
import zlib
from collections.abc import Callable

import brotli

from compositor.errors import UnreachableFile


def _gunzip(data: bytes, most: int) -> bytes:
    return gzip.GzipFile(fileobj=io.BytesIO(data)).read(most)


def _inflate(data: bytes, most: int) -> bytes:
    """Some servers leave out zlib's header (RFC 9110, 8.4.1.2)."""
    has_header = data[0] & 15 == zlib.DEFLATED and int.from_bytes(data[:2]) % 31 == 0
    stream = zlib.decompressobj(zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)
    return _whole(stream.decompress(data, most), stream.eof, most)


def _unbrotli(data: bytes, most: int) -> bytes:
    stream = brotli.Decompressor()
    return _whole(stream.process(data, output_buffer_limit=most), stream.is_finished(), most)


def _whole(data: bytes, has_ended: bool, most: int) -> bytes:
    if not has_ended and len(data) < most:
        raise EOFError("it is cut short")
    return data


_DECODERS: dict[str, Callable[[bytes, int], bytes]] = {
    "gzip": _gunzip,
    "x-gzip": _gunzip,
    "deflate": _inflate,
    "br": _unbrotli,
}
_UNREAD = "compress", "zstd"


def codings_in(header: str) -> list[str]:
    """Words that name no compression, such as `aws-chunked` or `utf-8`, are passed over, as browsers do."""
    words = (word.strip().lower() for word in header.split(","))
    return [word for word in words if word in _DECODERS or word in _UNREAD]


def decoded(data: bytes, codings: list[str], limit: int) -> bytes:
    """It stops once it has more than `limit` bytes."""
    for coding in reversed(codings):
        if coding in _UNREAD:
            raise UnreachableFile(f"it is compressed as {coding}; gzip, deflate and br are read")
        try:
            data = _DECODERS[coding](data, limit + 1) if 0 < len(data) <= limit else data
        except (OSError, EOFError, zlib.error, brotli.error) as error:
            raise UnreachableFile(f"its {coding} compression is damaged: {error}") from None
    return data
