"""Loads and stores. An index past the end of its buffer reads or writes the last element, or nothing.

A kernel is given a table with an address and a length in words for each binding. For a binding array, the address is
that of a further such table, and the length that of its entries. Every buffer has at least one element and two words.
"""

from typing import NamedTuple

from compositor.devices.cpu.compiler.vectors import Value, Vectors, constant
from compositor.devices.frontend.program import Buffer, Kind

_INVARIANT = ", !invariant.load !0"


class Address(NamedTuple):
    start: str
    length: Value
    """In elements."""
    at: Value
    stride: int
    writable: bool


class Word(NamedTuple):
    """One scalar of a buffer."""

    address: Address
    offset: int
    kind: Kind


class Memory:
    def __init__(self, vectors: Vectors) -> None:
        self._v = vectors
        self._words, self._pointers = f"<{vectors.lanes} x i32>", f"<{vectors.lanes} x ptr>"

    def address(self, buffer: Buffer, indices: list[Value]) -> Address:
        v, stride = self._v, buffer.element.stride
        start, length = self._binding("%bindings", constant(buffer.binding, "u32"))
        if buffer.rank == 2:
            if indices[0].varying:
                raise ValueError("the index of a binding array must be the same in all lanes")
            start, length = self._binding(start, self._clamped(v.bitcast(indices[0], "u32"), length))
        index = v.bitcast(indices[-1], "u32") if indices else constant(0, "u32")
        elements = v.apply("/", length, constant(stride, "u32")) if stride > 1 else length
        return Address(start, elements, index, stride, buffer.writable)

    def _binding(self, table: str, index: Value) -> tuple[str, Value]:
        start, length = (
            self._v.emit(f"getelementptr [2 x i64], ptr {table}, i32 {index.name}, i32 {n}") for n in (0, 1)
        )
        address = self._v.emit(f"load ptr, ptr {start}{_INVARIANT}")
        return address, Value(self._v.emit(f"load i32, ptr {length}{_INVARIANT}"), "u32")

    def _clamped(self, index: Value, length: Value, width: int = 1) -> Value:
        return self._v.apply("min", index, self._v.apply("-", length, constant(width, "u32")))

    def _pointer(self, word: Word, width: int = 1) -> str:
        v, (start, length, index, stride, _) = self._v, word.address
        at = v.apply("*", self._clamped(index, length, width), constant(stride, "u32"))
        start = v.emit(f"getelementptr i32, ptr {start}, i32 {word.offset}")
        pointer = v.emit(f"getelementptr i32, ptr {start}, {v.typed(at)}")
        return f"{self._pointers if at.varying else 'ptr'} {pointer}"

    def _run(self, word: Word, active: Value) -> tuple[str, Value] | None:
        """Where lanes ascend through memory: the address of the first, and those that may go ahead."""
        v, (start, length, index, stride, _) = self._v, word.address
        if not index.first or stride != 1:
            return None
        pointer = v.emit(f"getelementptr i32, ptr {start}, i32 {index.first.name}")
        return f"ptr {pointer}", v.apply("&", active, v.apply("<", index, length))

    def load(self, word: Word, active: Value) -> Value:
        v, varying = self._v, word.address.at.varying
        if not varying:
            name = v.emit(f"load i32, {self._pointer(word)}{'' if word.address.writable else _INVARIANT}")
        elif run := self._run(word, active):
            name = self._load_run(word.address, *run).name
        else:
            name = self._gather(self._words, self._pointer(word))
        return v.bitcast(Value(name, "u32", varying), word.kind)

    def _load_run(self, address: Address, pointer: str, lanes: Value) -> Value:
        v = self._v
        assert address.at.first
        fits = self._has_room(address, address.at.first, v.lanes - 1)
        words = v.slot(constant(0, "u32"), True)
        with v.only_if(fits):
            v.put(words, Value(v.emit(f"load {self._words}, {pointer}, align 4"), "u32", True))
        with v.only_if(v.apply("!", fits)):
            arguments = pointer, "i32 4", v.typed(lanes), f"{self._words} zeroinitializer"
            v.put(words, Value(v.intrinsic("masked.load", self._words, *arguments), "u32", True))
        return v.get(words)

    def _has_room(self, address: Address, first: Value, more: int) -> Value:
        """Whether so many more words follow this one."""
        v = self._v
        return v.apply(
            ">", v.apply("-", address.length, v.apply("min", first, address.length)), constant(more, "u32")
        )

    def load_pair(self, word: Word) -> list[Value]:
        """A word and the next. Lanes that lie close together, as in an upright image, need no gather."""
        v, (start, _, index, _, _) = self._v, word.address
        first, window = v.lane(index, 0), constant(2 * v.lanes, "u32")
        apart = v.apply("-", index, first)
        fits = self._has_room(word.address, first, 2 * v.lanes)
        far = v.apply("|", v.any(v.apply(">=", apart, window)), v.apply("!", fits))
        pair = [v.slot(constant(0, "u32"), True) for _ in range(2)]
        with v.only_if(far):
            for slot, half in zip(pair, self._gather_pair(word), strict=True):
                v.put(slot, half)
        with v.only_if(v.apply("!", far)):
            for n, slot in enumerate(pair):
                pointer = v.emit(f"getelementptr i32, ptr {start}, i32 {first.name}")
                low, high = (v.permuted(self._vector_at(pointer, n + at), apart) for at in (0, v.lanes))
                v.put(slot, v.apply("select", low, high, v.apply(">=", apart, constant(v.lanes, "u32"))))
        return [v.bitcast(v.get(slot), word.kind) for slot in pair]

    def _vector_at(self, pointer: str, offset: int) -> Value:
        pointer = self._v.emit(f"getelementptr i32, ptr {pointer}, i32 {offset}")
        return Value(self._v.emit(f"load {self._words}, ptr {pointer}, align 4"), "u32", True)

    def _gather_pair(self, word: Word) -> list[Value]:
        v, wide, both = self._v, f"<{self._v.lanes} x i64>", f"<{2 * self._v.lanes} x i32>"
        words = v.emit(f"bitcast {wide} {self._gather(wide, self._pointer(word, 2))} to {both}")
        halves = (
            v.emit(f"shufflevector {both} {words}, {both} poison, {v.lane_numbers(2, n)}") for n in (0, 1)
        )
        return [Value(half, "u32", True) for half in halves]

    def _gather(self, type: str, pointers: str) -> str:
        every = self._v.typed(self._v.spread(constant(True, "bool")))
        return self._v.intrinsic("masked.gather", type, pointers, "i32 4", every, f"{type} poison")

    def store(self, word: Word, value: Value, active: Value) -> None:
        v, words = self._v, self._v.typed(self._v.spread(self._v.bitcast(value, "u32")))
        if run := self._run(word, active):
            pointer, lanes = run
            with v.only_if(some_idle := v.any(v.apply("!", lanes))):
                v.intrinsic("masked.store", "void", words, pointer, "i32 4", v.typed(lanes))
            # With AVX2 on AMD's cores, a mask costs many times the store.
            with v.only_if(v.apply("!", some_idle)):
                v.lines.append(f"store {words}, {pointer}, align 4")
            return
        scattered = word._replace(address=word.address._replace(at=v.spread(word.address.at)))
        v.intrinsic("masked.scatter", "void", words, self._pointer(scattered), "i32 4", v.typed(active))

    def prefetch(self, word: Word) -> None:
        """Into the second level of cache. It cannot fault, so it needs no check."""
        start, _, index, stride, _ = word.address
        if not index.varying:
            pointer = self._v.emit(f"getelementptr [{stride} x i32], ptr {start}, i32 {index.name}")
            self._v.intrinsic("prefetch", "void", f"ptr {pointer}", "i32 0", "i32 2", "i32 1")
