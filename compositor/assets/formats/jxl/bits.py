"""JPEG XL's fields, and the part of its entropy coding that libjxl writes profiles with: prefix codes and LZ77."""

from collections import deque
from typing import NamedTuple

Choice = int | tuple[int, int]
"""A constant, or an offset and the number of bits to add to it."""
Code = dict[int, int]
"""Symbols by their bits, after a leading 1."""

_LENGTH_ORDER = (1, 2, 3, 4, 0, 5, 17, 6, 16, *range(7, 16))
_LENGTH_CODE = {0b100: 0, 0b110: 4, 0b101: 3, 0b1110: 2, 0b11110: 1, 0b11111: 5}
_SIMPLE_LENGTHS = (0,), (1, 1), (1, 2, 2), (2, 2, 2, 2), (1, 2, 3, 3)
_LONGEST_CODE = 15


class Bits:
    def __init__(self, data: bytes) -> None:
        self._data, self.position = data, 0

    def take(self, count: int) -> int:
        start, self.position = self.position, self.position + count
        if self.position > 8 * len(self._data):
            raise EOFError("its header stops early")
        value = int.from_bytes(self._data[start // 8 : self.position // 8 + 1], "little")
        return value >> start % 8 & (1 << count) - 1

    def one_of(self, *choices: Choice) -> int:
        choice = choices[self.take(2)]
        return choice if isinstance(choice, int) else choice[0] + self.take(choice[1])

    def enum(self) -> int:
        return self.one_of(0, 1, (2, 4), (18, 6))

    def long(self) -> int:
        if (kind := self.take(2)) < 3:
            return (0, 1, 17)[kind] + self.take(4 * kind)
        value, shift = self.take(12), 12
        while shift < 64 and self.take(1):
            value, shift = value | self.take(min(8, 64 - shift)) << shift, shift + 8
        return value

    def symbol(self, code: Code) -> int:
        path = 1
        while path not in code:
            if path >> _LONGEST_CODE:
                raise ValueError("its profile has a broken code")
            path = path << 1 | self.take(1)
        return code[path]


class _Split(NamedTuple):
    """How a number is divided between a symbol and the plain bits after it."""

    exponent: int
    high: int
    low: int

    def number(self, symbol: int, bits: Bits) -> int:
        if (past := symbol - (1 << self.exponent)) < 0:
            return symbol
        count = (self.exponent - self.high - self.low + (past >> self.high + self.low)) & 31
        top = symbol >> self.low & (1 << self.high) - 1 | 1 << self.high
        return (top << count | bits.take(count)) << self.low | symbol & (1 << self.low) - 1


class Numbers:
    """A stream of them, each coded by its context."""

    def __init__(self, bits: Bits, contexts: int) -> None:
        self._bits, self._history, self._to_copy, self._distance = bits, list[int](), 0, 0
        self._first_copy: int | None = None
        if bits.take(1):
            self._first_copy, self._shortest = (
                bits.one_of(224, 512, 4096, (8, 15)),
                bits.one_of(3, 4, (5, 2), (9, 8)),
            )
            self._length_split, contexts = _read_split(bits, 8), contexts + 1
        self._clusters = _read_clusters(bits, contexts)
        if not bits.take(1):
            raise NotImplementedError
        self._splits = [_read_split(bits, _LONGEST_CODE) for _ in range(max(self._clusters) + 1)]
        sizes = [
            1 + (bits.take(1) and (1 << (count := bits.take(4))) + bits.take(count)) for _ in self._splits
        ]
        self._codes = [_read_code(bits, size) for size in sizes]

    def take(self, context: int) -> int:
        bits, cluster = self._bits, self._clusters[context]
        if not self._to_copy:
            symbol = bits.symbol(self._codes[cluster])
            if self._first_copy is None or symbol < self._first_copy:
                self._history.append(self._splits[cluster].number(symbol, bits))
                return self._history[-1]
            self._to_copy = self._shortest + self._length_split.number(symbol - self._first_copy, bits)
            last = self._clusters[-1]
            self._distance = min(
                1 + self._splits[last].number(bits.symbol(self._codes[last]), bits), len(self._history)
            )
        self._to_copy -= 1
        self._history.append(self._history[-self._distance] if self._distance else 0)
        return self._history[-1]


def _read_split(bits: Bits, most: int) -> _Split:
    if (exponent := bits.take(most.bit_length())) == most:
        return _Split(exponent, 0, 0)
    high = bits.take(exponent.bit_length())
    return _Split(exponent, high, bits.take((exponent - high).bit_length()))


def _read_clusters(bits: Bits, contexts: int) -> list[int]:
    if contexts == 1:
        return [0]
    if bits.take(1):
        width = bits.take(2)
        return [bits.take(width) for _ in range(contexts)]
    moves_to_front, numbers, recent, clusters = bits.take(1), Numbers(bits, 1), deque(range(contexts)), []
    for _ in range(contexts):
        clusters.append(recent[numbers.take(0)])
        if moves_to_front:
            recent.remove(clusters[-1])
            recent.appendleft(clusters[-1])
    return clusters


def _read_code(bits: Bits, size: int) -> Code:
    """As in Brotli (RFC 7932, section 3)."""
    if size == 1:
        return {1: 0}
    if (skipped := bits.take(2)) == 1:
        symbols = [bits.take((size - 1).bit_length()) for _ in range(1 + bits.take(2))]
        shape = _SIMPLE_LENGTHS[len(symbols) - 1 + (len(symbols) == 4 and bits.take(1))]
        return _canonical(dict(zip(symbols, shape, strict=True)))
    of_lengths, room = {}, 32
    for symbol in _LENGTH_ORDER[skipped:]:
        if room > 0 and (length := bits.symbol(_LENGTH_CODE)):
            of_lengths[symbol], room = length, room - (32 >> length)
    code, lengths, room, last, run, repeated = (
        _canonical(of_lengths),
        list[int](),
        1 << _LONGEST_CODE,
        8,
        0,
        0,
    )
    while room > 0 and len(lengths) < size:
        if (symbol := bits.symbol(code)) < 16:
            length, count, last, run = symbol, 1, symbol or last, 0
        else:  # Repeats in a row make up the digits of one longer run.
            length, width = (last, 2) if symbol == 16 else (0, 3)
            before = run if symbol == repeated else 0
            run, repeated = (max(before - 2, 0) << width) + 3 + bits.take(width), symbol
            count = run - before
        lengths += [length] * count
        room -= length and count << _LONGEST_CODE - length
    return _canonical({symbol: length for symbol, length in enumerate(lengths) if length})


def _canonical(lengths: dict[int, int]) -> Code:
    if len(lengths) == 1:
        return {1: next(iter(lengths))}
    code, path, depth = {}, 1, 0
    for length, symbol in sorted((length, symbol) for symbol, length in lengths.items()):
        path, depth = path << length - depth, length
        code[path], path = symbol, path + 1
    return code
