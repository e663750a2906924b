"""Writes LLVM IR for scalars that are either the same in all lanes, or a vector with one for each."""

import re
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import NamedTuple

from compositor.devices.frontend.program import Kind

_NAME = re.compile(r"%v\d+")
_TYPES = {"bool": "i1", "i32": "i32", "u32": "i32", "f32": "float"}
_COMPARISONS = {"<": "lt", ">": "gt", "<=": "le", ">=": "ge", "==": "eq", "!=": "ne"}
_ARITHMETIC = {"+": "add", "-": "sub", "*": "mul", "/": "div", "%": "rem"}
_BITWISE = {"&": "and", "&&": "and", "|": "or", "||": "or", "^": "xor"}
_INTRINSICS = {
    "floor": "floor", "ceil": "ceil", "round": "roundeven", "trunc": "trunc", "sqrt": "sqrt", "abs": "fabs",
    "countOneBits": "ctpop", "countLeadingZeros": "ctlz", "countTrailingZeros": "cttz",
}  # fmt: skip
# The floats nearest to each end of an integer's range, from inside.
_RANGES = {"i32": (-(2**31), 2**31 - 128), "u32": (0, 2**32 - 256)}


class Value(NamedTuple):
    name: str
    kind: Kind
    varying: bool = False
    first: "Value | None" = None
    """Set if lane n holds this plus n. Memory at such an index is one load or store."""


class Slot(NamedTuple):
    """One scalar of a variable."""

    address: str
    kind: Kind
    varying: bool


def constant(value: float, kind: Kind) -> Value:
    if kind == "f32":
        return Value("0x" + struct.pack(">d", *struct.unpack("f", struct.pack("f", value))).hex(), kind)
    return Value(str(bool(value)).lower() if kind == "bool" else str(int(value)), kind)


def _mangled(type: str) -> str:
    """`<8 x float>` is `v8f32`."""
    return re.sub(r"<(\d+) x (\w+)>", r"v\1\2", type).replace("float", "f32").replace("ptr", "p0")


class Vectors:
    """The body of one function."""

    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        self.declarations: set[str] = set()
        self.prologue: list[str] = []
        self.lines: list[str] = []
        self._runs = [self.lines]
        self._before_loops: list[list[str]] = []
        self._nesting: dict[str, int] = {}
        """How many loops are around each value."""
        self._numbers = count()

    def text(self) -> list[str]:
        return [line for run in self._runs for line in run]

    def gap(self) -> list[str]:
        """For lines that belong here, but are written later."""
        gap, self.lines = self.lines, []
        self._runs.append(self.lines)
        return gap

    def type_of(self, value: Value | Slot) -> str:
        return f"<{self.lanes} x {_TYPES[value.kind]}>" if value.varying else _TYPES[value.kind]

    def typed(self, value: Value) -> str:
        return f"{self.type_of(value)} {value.name}"

    def emit(self, instruction: str, is_pure: bool = True) -> str:
        """A pure one goes outside each loop that it does not depend on. LLVM dares not move a load out of a branch."""
        name, nesting = self.fresh(), len(self._before_loops)
        if is_pure:
            nesting = max((self._nesting.get(each, 0) for each in _NAME.findall(instruction)), default=0)
        self._nesting[name] = nesting
        [*self._before_loops, self.lines][nesting].append(f"{name} = {instruction}")
        return name

    def fresh(self) -> str:
        return f"%v{next(self._numbers)}"

    def intrinsic(self, name: str, result: str, *arguments: str) -> str:
        """Each of ours is overloaded on its data and its pointer. LLVM 20 aborts unless the name says so exactly."""
        types = [argument.rsplit(" ", 1)[0] for argument in arguments]
        overloads = types[0] if result == "void" else result, *(type for type in types if "ptr" in type)
        name = ".".join(["@llvm", name, *map(_mangled, dict.fromkeys(overloads))])
        self.declarations.add(f"declare {result} {name}({', '.join(types)})")
        call = f"call {result} {name}({', '.join(arguments)})"
        if result == "void":
            self.lines.append(call)
        return result if result == "void" else self.emit(call, "ptr" not in call)

    def spread(self, value: Value) -> Value:
        if value.varying:
            return value
        type = f"<{self.lanes} x {_TYPES[value.kind]}>"
        one = self.emit(f"insertelement {type} poison, {self.typed(value)}, i32 0")
        every = f"shufflevector {type} {one}, {type} poison, <{self.lanes} x i32> zeroinitializer"
        return Value(self.emit(every), value.kind, True)

    def numbers(self, each: Iterable[int]) -> str:
        return f"<{self.lanes} x i32> <{', '.join(f'i32 {n}' for n in each)}>"

    def ascending(self, first: Value) -> Value:
        sum = self.emit(f"add {self.numbers(range(self.lanes))}, {self.spread(first).name}")
        return Value(sum, first.kind, True, first)

    def lane(self, value: Value, number: int | str) -> Value:
        return Value(self.emit(f"extractelement {self.typed(value)}, i32 {number}"), value.kind)

    def permuted(self, value: Value, numbers: Value) -> Value:
        """Each lane takes the one that it numbers, modulo their count. LLVM makes one instruction of this."""
        numbers, result = self.apply("&", numbers, constant(self.lanes - 1, "u32")), value
        for n in range(self.lanes):
            taken = self.typed(self.lane(value, self.lane(numbers, n).name))
            name = self.emit(f"insertelement {self.typed(result)}, {taken}, i32 {n}")
            result = Value(name, value.kind, True)
        return result

    def any(self, tests: Value) -> Value:
        bits = self.emit(f"bitcast {self.typed(tests)} to i{self.lanes}")
        return Value(self.emit(f"icmp ne i{self.lanes} {bits}, 0"), "bool")

    def apply(self, operation: str, *operands: Value) -> Value:
        a, b = operands[0], operands[-1]
        kind = a.kind
        match operation:
            case "+" | "-" if a.first and not b.varying:
                return self.ascending(self.apply(operation, a.first, b))
            case "+" if b.first and not a.varying:
                return self.apply("+", b, a)
            case "min" | "max":  # In this order a NaN gives the second, so clamping one gives a bound.
                return self.apply("select", b, a, self.apply("<" if operation == "min" else ">", a, b))
            case "clamp":
                return self.apply("min", self.apply("max", a, operands[1]), b)
            case "square":
                return self.apply("*", a, a)
            case "negate":
                return self.apply("-", constant(0, kind), a)
            case "!" | "~":
                return self.apply("^", a, constant(-1, kind))
            case "abs" if kind != "f32":
                return a if kind == "u32" else self.apply("max", a, self.apply("negate", a))
            case "<<" | ">>":
                operands = a, self.apply("&", b, constant(31, "u32"))
            case "/" | "%" if kind != "f32":
                operands = a, self.apply("select", b, constant(1, kind), self._traps(a, b))
        return self._instruction(operation, operands)

    def _traps(self, dividend: Value, divisor: Value) -> Value:
        zero = self.apply("==", divisor, constant(0, divisor.kind))
        if divisor.kind == "u32":
            return zero
        least = self.apply("==", dividend, constant(-(2**31), "i32"))
        overflows = self.apply("&", least, self.apply("==", divisor, constant(-1, "i32")))
        return self.apply("|", zero, overflows)

    def _instruction(self, operation: str, operands: tuple[Value, ...]) -> Value:
        if varying := any(each.varying for each in operands):
            operands = tuple(map(self.spread, operands))
        a, b, kind = self.typed(operands[0]), operands[-1].name, operands[0].kind
        sign = {"f32": "f", "i32": "s"}.get(kind, "u")
        if operation == "select":
            text = f"select {self.typed(operands[2])}, {self.typed(operands[1])}, {a}"
        elif operation in _INTRINSICS:
            flags = ["i1 false"] * operation.endswith("Zeros")
            return Value(
                self.intrinsic(_INTRINSICS[operation], self.type_of(operands[0]), a, *flags), kind, varying
            )
        elif test := _COMPARISONS.get(operation):
            if kind == "f32":
                text = f"fcmp {'u' if test == 'ne' else 'o'}{test} {a}, {b}"
            else:
                text = f"icmp {'' if test in ('eq', 'ne') else sign}{test} {a}, {b}"
            kind = "bool"
        elif name := _ARITHMETIC.get(operation):
            name = f"f{name} contract nsz" if kind == "f32" else sign * (operation in "/%") + name
            text = f"{name} {a}, {b}"
        else:
            name = _BITWISE.get(operation) or (
                "shl" if operation == "<<" else "ashr" if sign == "s" else "lshr"
            )
            text = f"{name} {a}, {b}"
        return Value(self.emit(text), kind, varying)

    def convert(self, value: Value, kind: Kind) -> Value:
        if kind == "bool":
            return self.apply("!=", value, constant(0, value.kind))
        if value.kind == "bool":
            return self.apply("select", constant(0, kind), constant(1, kind), value)
        if (value.kind == "f32") == (kind == "f32"):
            return self.bitcast(value, kind)
        if kind == "f32":
            return self._cast("sitofp" if value.kind == "i32" else "uitofp", value, kind)
        bounded = self.apply("clamp", value, *(constant(end, "f32") for end in _RANGES[kind]))
        return self._cast("fptosi" if kind == "i32" else "fptoui", bounded, kind)

    def bitcast(self, value: Value, kind: Kind) -> Value:
        if _TYPES[value.kind] == _TYPES[kind]:
            return value._replace(kind=kind, first=value.first and value.first._replace(kind=kind))
        return self._cast("bitcast", value, kind)

    def _cast(self, name: str, value: Value, kind: Kind) -> Value:
        result = Value("", kind, value.varying)
        return result._replace(name=self.emit(f"{name} {self.typed(value)} to {self.type_of(result)}"))

    def pointer(self, start: str, index: Value, element: str = "i32") -> str:
        return self.emit(f"getelementptr {element}, ptr {start}, {self.typed(index)}")

    def slots(self, kind: Kind, varying: bool, count: int) -> Slot:
        """The first of so many."""
        first = Slot(self.fresh(), kind, varying)
        self.prologue.append(f"{first.address} = alloca {self.type_of(first)}, i32 {count}")
        return first

    def slot(self, value: Value, varying: bool) -> Slot:
        self.put(slot := self.slots(value.kind, varying, 1), value)
        return slot

    def get(self, slot: Slot) -> Value:
        name = self.emit(f"load {self.type_of(slot)}, ptr {slot.address}", is_pure=False)
        return Value(name, slot.kind, slot.varying)

    def put(self, slot: Slot, value: Value) -> None:
        value = self.spread(value) if slot.varying else value
        self.lines.append(f"store {self.typed(value)}, ptr {slot.address}")

    def begin(self, label: str) -> None:
        """The block so far runs on into this one."""
        self.lines += f"br label {label}", f"{label[1:]}:"

    def open_loop(self, head: str) -> None:
        self._before_loops.append(self.gap())
        self.begin(head)

    def close_loop(self, head: str) -> None:
        self.jump(head)
        self._before_loops.pop()

    def jump(self, label: str, unless: Value | None = None) -> None:
        onward = self.fresh()
        self.lines.append(
            f"br i1 {unless.name}, label {onward}, label {label}" if unless else f"br label {label}"
        )
        self.lines.append(f"{onward[1:]}:")

    @contextmanager
    def only_if(self, test: Value) -> Iterator[None]:
        self.jump(end := self.fresh(), unless=test)
        yield
        self.begin(end)

    @contextmanager
    def counting(self, end: Value, step: int = 1) -> Iterator[Value]:
        counter, head, done = self.slot(constant(0, "u32"), False), self.fresh(), self.fresh()
        self.open_loop(head)
        self.jump(done, unless=self.apply("<", at := self.get(counter), end))
        yield at
        self.put(counter, self.apply("+", at, constant(step, "u32")))
        self.close_loop(head)
        self.begin(done)
