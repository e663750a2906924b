"""Deflate for filtered rows.

A photograph has few repeats to find, so a kernel that looks for none is several times as quick as ISA-L, and its
output is smaller. ISA-L takes the rows that do repeat themselves, as those of text and patterns do.
"""

import struct

import numpy as np
from isal import isal_zlib

from compositor.devices.cpu.filters import as_texels, run_filter
from compositor.devices.declarations import WGSL
from compositor.devices.protocol import Texels
from compositor.encode.huffman import LONGEST_CODE, code_for
from compositor.util.pixels import Pixels

_FEWEST_BYTES = 1 << 16  # With fewer, a header for each of the kernel's blocks would count.
_HEADER_WORDS = 80  # At the most, with the block's end.
_SAMPLE_STEP = 61
_LEAST_DETAIL = 0.2  # ISA-L is the quicker on rows that are flatter.
_WORTH_A_SEARCH = 0.8  # If it shrinks the largest block to less than this.


def deflated(data: Pixels) -> list[bytes | memoryview]:
    """Blocks that end on a whole byte and refer to nothing before them, so they can go anywhere in a stream."""
    end = len(data) - len(data) % (8 * WGSL.TILE)
    sample = data[:end].view(np.uint64)[::_SAMPLE_STEP]
    if end < _FEWEST_BYTES or np.count_nonzero(sample) < _LEAST_DETAIL * len(sample):
        return [_searched(data)]
    parts, rest = data[:end].reshape(WGSL.TILE, -1), data[end:]
    blocks = _coded(parts, code_for(sample))
    largest = max(range(len(parts)), key=lambda part: len(blocks[part]))
    if len(_searched(parts[largest])) < _WORTH_A_SEARCH * len(blocks[largest]):
        return [_searched(data)]
    return [*blocks, _stored(rest)]


def _coded(parts: Pixels, code: Texels) -> list[memoryview]:
    words = parts.view(np.uint32)
    output = Texels.empty((0, 0, words.shape[1] * LONGEST_CODE // 8 + _HEADER_WORDS, len(parts)))
    run_filter("deflate", (0, 0, len(parts), 1), output, as_texels(words), code)
    counts, rows = output.words[0, :, 0].tolist(), output.words[0, :, 1:].view(np.uint8)
    return [row[:count].data for row, count in zip(rows, counts, strict=True)]


def _searched(data: Pixels) -> bytes:
    """With no history, ISA-L hashes an address of its own, and so now and then gives other bytes for the same data."""
    deflater = isal_zlib.compressobj(1, wbits=-15, zdict=data[:1].tobytes())
    return b"".join(
        (_stored(data[:1]), deflater.compress(data[1:].data), deflater.flush(isal_zlib.Z_SYNC_FLUSH))
    )


def _stored(data: Pixels) -> bytes:
    return struct.pack("<xHH", len(data), len(data) ^ 0xFFFF) + data.tobytes()
