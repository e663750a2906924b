"""Huffman codes for filtered rows, as wgsl/filters/deflate.wgsl takes them.

Making a code takes longer than using it. So there is a small family, for differences of every spread, and the one that
suits some rows best is chosen. On photographs and drawings that costs about 2% in size.
"""

import heapq
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from compositor.devices.cpu.filters import as_texels
from compositor.devices.protocol import Texels

Bits = tuple[int, int]
"""A value, with the first bit lowest, and how many bits it has."""

LONGEST_CODE = 13  # So that two fit an entry.
_BLOCK_END = 256
_SYMBOLS = 285
_RUNS = range(8, 257, 8)
_SHORTEST_RUNS = 0.015  # Their share of the symbols, where there are runs. Longer ones are rarer.
# The order in which a header gives the lengths of the code that its lengths are in: RFC 1951, 3.2.7.
_HEADER_ORDER = 16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15
_LONGEST_HEADER_CODE = 7
_ENTRY_BITS = 26


def code_for(sample: NDArray[np.uint64]) -> Texels:
    """For bytes like these, which are taken eight at a time as the kernel takes them."""
    literals = sample[sample != 0]
    counts = np.bincount(literals.view(np.uint8), minlength=256)
    return _code(int((_family()[1] @ counts).argmin()), has_runs=len(literals) < 0.9 * len(sample))


@cache
def _family() -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """How often each member expects each byte, and the bits that it spends on it. Extra zeros stand for flat alpha."""
    apart = np.arange(256, dtype=np.uint8).view(np.int8)
    bells = [(1 + (apart / spread) ** 2) ** -1.5 for spread in 2 ** np.arange(0, 7, 0.5)]
    shares = np.array(
        [(1 - zeros) * bell / bell.sum() + zeros * (apart == 0) for bell, zeros in product(bells, (0, 0.3))]
    )
    return shares, -np.log2(shares).clip(-LONGEST_CODE, -1)


@cache
def _code(member: int, has_runs: bool) -> Texels:
    runs = list(map(_symbol_of, _RUNS))
    shares = dict(enumerate(_family()[0][member].tolist())) | {_BLOCK_END: 0.0}
    shares |= {symbol: has_runs * _SHORTEST_RUNS / n for n, (symbol, _) in enumerate(runs, 1)}
    codes = _canonical(_lengths(shares, LONGEST_CODE))
    values, lengths = np.array([codes[byte] for byte in range(256)], np.uint32).T
    pairs = (values | values[:, None] << lengths) << 5 | lengths + lengths[:, None]
    # A run's distance, of one byte, has the code 0.
    others = [*(_joined(codes[symbol], extra, (0, 1)) for symbol, extra in runs), codes[_BLOCK_END]]
    header, bits = _header([codes.get(symbol, (0, 0))[1] for symbol in range(_SYMBOLS)])
    others += [
        (header >> at & (1 << _ENTRY_BITS) - 1, min(bits - at, _ENTRY_BITS))
        for at in range(0, bits, _ENTRY_BITS)
    ]
    return as_texels(np.append(pairs, np.array([value << 5 | n for value, n in others], np.uint32))[None])


def _symbol_of(length: int) -> tuple[int, Bits]:
    """Of a match of that length, with its extra bits: RFC 1951, 3.2.5."""
    extra = max((length - 3).bit_length() - 3, 0)
    step, rest = divmod(length - 3, 1 << extra)
    return _BLOCK_END + 1 + 4 * extra + step, (rest, extra)


def _header(lengths: list[int]) -> Bits:
    """Of a block that is not the last, with these lengths for its symbols, and two distances of one bit each."""
    lengths = [*lengths, 1, 1]
    codes = _canonical(_lengths({n: lengths.count(n) / len(lengths) for n in lengths}, _LONGEST_HEADER_CODE))
    counts = (_SYMBOLS - 257, 5), (1, 5), (len(_HEADER_ORDER) - 4, 4)
    own = ((codes.get(length, (0, 0))[1], 3) for length in _HEADER_ORDER)
    return _joined((0b100, 3), *counts, *own, *(codes[length] for length in lengths))


def _lengths(shares: dict[int, float], longest: int) -> dict[int, int]:
    """Huffman's, with the rarest symbols taken for commoner until no code is too long."""
    least = 2.0**-longest
    while True:
        lengths = dict.fromkeys(shares, 0)
        trees = sorted((max(share, least), [symbol]) for symbol, share in shares.items())
        while len(trees) > 1:
            (one, some), (other, more) = heapq.heappop(trees), heapq.heappop(trees)
            heapq.heappush(trees, (one + other, some + more))
            for symbol in some + more:
                lengths[symbol] += 1
        if max(lengths.values()) <= longest:
            return lengths
        least *= 1.25


def _canonical(lengths: dict[int, int]) -> dict[int, Bits]:
    """Codes count upwards, by length and then by symbol, and are written with their highest bit first."""
    codes, code, last = {}, 0, 0
    for length, symbol in sorted((length, symbol) for symbol, length in lengths.items()):
        code <<= length - last
        codes[symbol] = int(f"{code:0{length}b}"[::-1], 2), length
        code, last = code + 1, length
    return codes


def _joined(*parts: Bits) -> Bits:
    whole = count = 0
    for value, bits in parts:
        whole, count = whole | value << count, count + bits
    return whole, count
