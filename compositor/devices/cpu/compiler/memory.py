"""Loads and stores. An index past the end of its buffer reads or writes the last element, or nothing.

A kernel is given a table with an address and a length in words for each binding. For a binding array, the address is
that of a further such table, and the length that of its entries. Every buffer has at least one element and two words.
"""

from typing import NamedTuple

from compositor.devices.cpu.compiler.vectors import Value, Vectors, constant
from compositor.devices.frontend.program import Buffer, Kind

_INVARIANT = ", !invariant.load !0"
_GATHERING_LANES = 16  # Without AVX-512, a gather is slower than its loads, if there is one at all.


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

    def _place(self, word: Word, width: int) -> tuple[str, Value]:
        """An address, and how many words after it."""
        start, length, index, stride, _ = word.address
        at = self._v.apply("*", self._clamped(index, length, width), constant(stride, "u32"))
        return self._v.pointer(start, constant(word.offset, "u32")), at

    def _pointer(self, word: Word, width: int = 1) -> str:
        start, at = self._place(word, width)
        return f"{self._pointers if at.varying else 'ptr'} {self._v.pointer(start, at)}"

    def _run(self, word: Word, active: Value) -> tuple[str, Value, Value] | None:
        """Where lanes ascend through memory: the first's address, whether all fit, and those that may go ahead."""
        v, (start, length, index, stride, _) = self._v, word.address
        if not index.first or stride != 1:
            return None
        fits = self._has_room(word.address, index.first, v.lanes - 1)
        return v.pointer(start, index.first), fits, v.apply("&", active, v.apply("<", index, length))

    def _has_room(self, address: Address, first: Value, more: int) -> Value:
        """Whether so many more words follow this one."""
        v, spare = self._v, constant(more, "u32")
        return v.apply("<", first, v.apply("-", v.apply("max", address.length, spare), spare))

    def _vector_at(self, pointer: str) -> Value:
        return Value(self._v.emit(f"load {self._words}, ptr {pointer}, align 4", False), "u32", True)

    def load(self, word: Word, active: Value) -> Value:
        v = self._v
        if not word.address.at.varying:
            is_fixed = not word.address.writable
            words = Value(v.emit(f"load i32, {self._pointer(word)}{_INVARIANT * is_fixed}", is_fixed), "u32")
        elif run := self._run(word, active):
            pointer, fits, lanes = run
            slot = v.slot(constant(0, "u32"), True)
            with v.only_if(fits):
                v.put(slot, self._vector_at(pointer))
            with v.only_if(v.apply("!", fits)):
                arguments = f"ptr {pointer}", "i32 4", v.typed(lanes), f"{self._words} zeroinitializer"
                v.put(slot, Value(v.intrinsic("masked.load", self._words, *arguments), "u32", True))
            words = v.get(slot)
        else:
            (words,) = self._gather(word, 1)
        return v.bitcast(words, word.kind)

    def load_pair(self, word: Word) -> list[Value]:
        """A word and the next. Lanes that lie close together, as in an upright image, need no gather."""
        v, (start, _, index, _, _) = self._v, word.address
        first, window, done = v.lane(index, 0), constant(2 * v.lanes, "u32"), v.fresh()
        pair = [v.slot(constant(0, "u32"), True) for _ in range(2)]
        apart = v.apply("-", index, first)
        v.jump(far := v.fresh(), unless=v.apply("!", v.any(v.apply(">=", apart, window))))
        v.jump(far, unless=self._has_room(word.address, first, 2 * v.lanes))
        for n, slot in enumerate(pair):
            pointers = (v.pointer(v.pointer(start, first), constant(n + at, "u32")) for at in (0, v.lanes))
            low, high = (v.permuted(self._vector_at(each), apart) for each in pointers)
            v.put(slot, v.apply("select", low, high, v.apply(">=", apart, constant(v.lanes, "u32"))))
        v.jump(done)
        v.begin(far)
        for slot, half in zip(pair, self._gather(word, 2), strict=True):
            v.put(slot, half)
        v.begin(done)
        return [v.bitcast(v.get(slot), word.kind) for slot in pair]

    def _gather(self, word: Word, width: int) -> list[Value]:
        """So many words in a row for each lane."""
        v, element = self._v, f"i{32 * width}"
        wide, flat = f"<{v.lanes} x {element}>", f"<{width * v.lanes} x i32>"
        order = list(range(v.lanes))
        if v.lanes == _GATHERING_LANES:
            every = v.typed(v.spread(constant(True, "bool")))
            read = v.intrinsic(
                "masked.gather", wide, self._pointer(word, width), "i32 4", every, f"{wide} poison"
            )
        else:
            if width == 2:  # In this order, no word has to change its half of a register.
                order.sort(key=lambda lane: lane & 2)
            start, at = self._place(word, width)
            read, indices = "poison", v.slot(at, True).address
            for place, lane in enumerate(order):
                # Reading the indices back from memory is quicker than taking them out of their vector.
                index = v.emit(f"load volatile i32, ptr {v.pointer(indices, constant(lane, 'u32'))}", False)
                one = v.emit(f"load {element}, ptr {v.pointer(start, Value(index, 'u32'))}, align 4", False)
                read = v.emit(f"insertelement {wide} {read}, {element} {one}, i32 {place}")
        words = v.emit(f"bitcast {wide} {read} to {flat}")
        chosen = (v.numbers(width * order.index(lane) + n for lane in range(v.lanes)) for n in range(width))
        return [
            Value(v.emit(f"shufflevector {flat} {words}, {flat} poison, {each}"), "u32", True)
            for each in chosen
        ]

    def store(self, word: Word, value: Value, active: Value) -> None:
        v, words = self._v, self._v.typed(self._v.spread(self._v.bitcast(value, "u32")))
        if run := self._run(word, active):
            pointer, fits, lanes = run
            # With AVX2 on AMD's cores, a mask costs many times the store.
            with v.only_if(is_whole := v.apply("&", fits, v.apply("!", v.any(v.apply("!", active))))):
                v.lines.append(f"store {words}, ptr {pointer}, align 4")
            with v.only_if(v.apply("!", is_whole)):
                v.intrinsic("masked.store", "void", words, f"ptr {pointer}", "i32 4", v.typed(lanes))
            return
        scattered = word._replace(address=word.address._replace(at=v.spread(word.address.at)))
        v.intrinsic("masked.scatter", "void", words, self._pointer(scattered), "i32 4", v.typed(active))

    def prefetch(self, word: Word) -> None:
        """Into the second level of cache. It cannot fault, so it needs no check."""
        start, _, index, stride, _ = word.address
        if not index.varying:
            pointer = self._v.pointer(start, index, f"[{stride} x i32]")
            self._v.intrinsic("prefetch", "void", f"ptr {pointer}", "i32 0", "i32 2", "i32 1")
