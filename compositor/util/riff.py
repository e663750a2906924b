"""The container of WebP."""

import struct
from collections.abc import Iterator

HAS_PROFILE, HAS_ALPHA, IS_ANIMATED = 0x20, 0x10, 0x02


def chunks(content: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    """The kind and body of each one that is whole."""
    start = 0
    while start + 8 <= len(content):
        kind, length = struct.unpack_from("<4sI", content, start)
        if start + 8 + length > len(content):
            return
        yield kind, content[start + 8 : start + 8 + length]
        start += 8 + length + length % 2


def chunk(kind: bytes, *parts: bytes | memoryview) -> bytes:
    length = sum(map(len, parts))
    return b"".join([struct.pack("<4sI", kind, length), *parts, bytes(length % 2)])


def riff(*parts: bytes) -> bytes:
    return chunk(b"RIFF", b"WEBP", *parts)


def extended_header(flags: int, size: tuple[int, int]) -> bytes:
    return chunk(b"VP8X", struct.pack("<I", flags), three_bytes_each(size[0] - 1, size[1] - 1))


def three_bytes_each(*numbers: int) -> bytes:
    return b"".join(number.to_bytes(3, "little") for number in numbers)
