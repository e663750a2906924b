"""From a program to LLVM IR, with every call inlined.

A branch on which all lanes agree is a real branch. Under any other, both sides run with a mask of the active lanes,
and a side is skipped if none is active. Lanes that break, continue or return are masked off until their target.
"""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial, reduce

from compositor.devices.cpu.compiler.memory import Memory, Word
from compositor.devices.cpu.compiler.uniformity import Uniformity, uniformity
from compositor.devices.cpu.compiler.vectors import Slot, Value, Vectors, constant
from compositor.devices.frontend import program as p

# The code calls nothing, not even Windows' `__chkstk`. So there its caller must have touched the stack.
_ATTRIBUTES = 'nounwind "no-builtins" "no-stack-arg-probe"'
Scalar = Value | Slot | Word
_NO_LANE, _EVERY_LANE = constant(False, "bool"), constant(True, "bool")


@dataclass(eq=False)
class _Target:
    """Where a jump goes. If lanes arrive at different times, `waiting` collects them."""

    label: str
    waiting: Slot | None
    entered: Value
    """The lanes that set out for it."""
    pending: int


@dataclass
class _Call:
    """One that is being inlined."""

    uniformity: Uniformity
    names: dict[p.Variable, Sequence[Scalar]]
    targets: dict[str, _Target] = field(default_factory=dict)
    result: list[Slot] = field(default_factory=list)


def lower(entry: p.Function, name: str, lanes: int) -> str:
    """A function of (the bindings, the workgroups across, one row of them)."""
    width, height, *_ = *entry.workgroup, 1, 1
    if width % lanes or len(entry.workgroup) not in (1, 2):
        raise ValueError(f"the workgroups of {name} must be flat, and a multiple of {lanes} wide")
    v = Vectors(lanes)
    size = [constant(side, "u32") for side in (width, height)]
    zero, row = constant(0, "u32"), Value("%row", "u32")
    with (
        v.counting(Value("%across", "u32")) as column,
        v.counting(size[1]) as y,
        v.counting(size[0], lanes) as x,
    ):
        group, local = [column, row, zero], [v.ascending(x), y, zero]
        whole = [v.apply("+", v.apply("*", group[n], size[n]), local[n]) for n in (0, 1)]
        inputs = {"workgroup_id": group, "local_invocation_id": local, "global_invocation_id": [*whole, zero]}
        _Lowering(v).call(entry, [inputs[each] for each in entry.inputs])
    head = f"define void @{name}(ptr %bindings, i32 %across, i32 %row) {_ATTRIBUTES} {{"
    return "\n".join([*sorted(v.declarations), head, *v.prologue, *v.text(), "ret void", "}", "!0 = !{}"])


class _Lowering:
    def __init__(self, vectors: Vectors) -> None:
        self._v, self._memory = vectors, Memory(vectors)
        self._calls: list[_Call] = []
        self._active = vectors.slot(_EVERY_LANE, True)
        self._depth = 0
        self._depths: dict[Slot, int] = {}
        """How many varying branches were open when each was declared."""
        self._pending: list[_Target] = []
        """The targets that masked lanes are waiting for."""
        self._privates: dict[p.Buffer, list[Slot]] = {}

    def call(self, function: p.Function, arguments: Sequence[Sequence[Scalar]]) -> Sequence[Scalar]:
        varies = tuple(
            tuple(isinstance(each, Value) and each.varying for each in given) for given in arguments
        )
        call = _Call(uniformity(function, varies), dict(zip(function.parameters, arguments, strict=True)))
        self._calls.append(call)
        *body, last = function.body or [p.Evaluate(p.Join(p.VOID, ()))]
        if isinstance(last, p.Jump) and last.value and not any(map(_returns, body)):
            self._block(body)
            result = self._bound(last.value)
        else:
            kinds = zip(function.result.kinds, call.uniformity.result, strict=True)
            call.result = [self._v.slot(constant(0, kind), varying) for kind, varying in kinds]
            call.targets["return"] = end = self._target(function)
            self._depths |= dict.fromkeys(() if end.waiting else call.result, self._depth)
            self._block(function.body)
            self._arrive(end)
            result = list(map(self._v.get, call.result))
        self._calls.pop()
        return result

    def _target(self, construct: p.Loop | p.Function) -> _Target:
        diverges = construct in self._calls[-1].uniformity.divergent
        waiting = self._v.slot(_NO_LANE, True) if diverges else None
        return _Target(self._v.fresh(), waiting, self._v.get(self._active), len(self._pending))

    def _arrive(self, target: _Target) -> None:
        v = self._v
        v.begin(target.label)
        self._pending = [each for each in self._pending if each is not target]
        if target.waiting:  # If no lane has gone further, all are back, which LLVM could not work out.
            arrived = v.apply("|", v.get(self._active), v.get(target.waiting))
            v.put(self._active, target.entered if len(self._pending) == target.pending else arrived)

    def _block(self, block: p.Block) -> None:
        with ExitStack() as rest:
            for statement in block:
                before = len(self._pending)
                self._statement(statement)
                if len(self._pending) > before and statement is not block[-1]:
                    rest.enter_context(self._v.only_if(self._v.any(self._v.get(self._active))))

    def _statement(self, statement: p.Statement) -> None:
        call = self._calls[-1]
        match statement:
            case p.Declare(variable, value) if variable.mutable:
                slots = [
                    self._v.slot(each, variable in call.uniformity.varying) for each in self._values(value)
                ]
                call.names[variable] = slots
                self._depths |= dict.fromkeys(slots, self._depth)
            case p.Declare(variable, value):
                call.names[variable] = self._bound(value)
            case p.Assign(target, value):
                self._assign(self._scalars(target), self._values(value))
            case p.Evaluate(value):
                if isinstance(word := next(iter(self._scalars(value)), None), Word):
                    self._memory.prefetch(word)  # A read that is thrown away can only be meant as one.
            case p.If(test, then, otherwise):
                self._branch(self._values(test)[0], then, otherwise)
            case p.Loop():
                self._loop(statement)
            case p.Jump(kind, value):
                self._assign(call.result if value else [], self._values(value) if value else [])
                self._jump(call.targets[kind])

    def _assign(self, places: Iterable[Scalar], values: Iterable[Value]) -> None:
        v = self._v
        for place, value in zip(places, values, strict=True):
            if isinstance(place, Word):
                self._memory.store(place, value, v.get(self._active))
            elif isinstance(place, Slot):
                masked = place.varying and self._depths.get(place) != self._depth
                v.put(place, v.apply("select", v.get(place), value, v.get(self._active)) if masked else value)

    def _branch(self, test: Value, then: p.Block, otherwise: p.Block) -> None:
        v = self._v
        if not test.varying:
            end = v.fresh()
            with v.only_if(test):
                self._block(then)
                v.jump(end)
            self._block(otherwise)
            v.begin(end)
            return
        before, pending, remaining = v.get(self._active), len(self._pending), []
        self._depth += 1
        for taken, block in (test, then), (v.apply("!", test), otherwise):
            v.put(self._active, lanes := v.apply("&", before, taken))
            if block:
                with v.only_if(v.any(lanes)):
                    self._block(block)
            remaining.append(v.get(self._active))
        self._depth -= 1
        v.put(self._active, before if len(self._pending) == pending else v.apply("|", *remaining))

    def _loop(self, loop: p.Loop) -> None:
        v, call = self._v, self._calls[-1]
        outer, head, end = call.targets, v.fresh(), self._target(loop)
        self._depth += bool(end.waiting)
        self._block(loop.start)
        v.open_loop(head)
        call.targets = outer | {"break": end, "continue": (update := self._target(loop))}
        self._depth += bool(end.waiting)
        self._block(loop.body)
        self._depth -= bool(end.waiting)
        self._arrive(update)
        if end.waiting:
            v.jump(end.label, unless=v.any(v.get(self._active)))
        self._block(loop.update)
        v.close_loop(head)
        self._depth -= bool(end.waiting)
        self._arrive(end)
        call.targets = outer

    def _jump(self, target: _Target) -> None:
        v = self._v
        if target.waiting:
            v.put(target.waiting, v.apply("|", v.get(target.waiting), v.get(self._active)))
            v.put(self._active, _NO_LANE)
            self._pending.append(target)
        else:
            v.jump(target.label)

    def _bound(self, value: p.Expression) -> Sequence[Scalar]:
        """What cannot change is read only where it is used, so naming a large struct costs nothing."""
        return [
            each
            if isinstance(each, Word) and not (each.address.writable or each.address.at.varying)
            else self._read(each)
            for each in self._scalars(value)
        ]

    def _values(self, value: p.Expression) -> list[Value]:
        return list(map(self._read, self._scalars(value)))

    def _read(self, scalar: Scalar) -> Value:
        if isinstance(scalar, Word):
            return self._memory.load(
                scalar, self._v.get(self._active) if scalar.address.at.first else _EVERY_LANE
            )
        return self._v.get(scalar) if isinstance(scalar, Slot) else scalar

    def _scalars(self, value: p.Expression) -> Sequence[Scalar]:
        match value:
            case p.Variable():
                return self._calls[-1].names[value]
            case p.Constant(type, number):
                return [constant(number, type.kinds[0])]
            case p.Part(_, whole, chosen):
                scalars = self._scalars(whole)
                return [scalars[each] for each in chosen]
            case p.Apply(type, operation, operands):
                given = [self._values(each) for each in operands]
                return [
                    self._apply(operation, kind, [each[n % len(each)] for each in given])
                    for n, kind in enumerate(type.kinds)
                ]
            case p.Element(_, array, [index]) if array.private_length:
                return self._private(array, self._values(index)[0])
            case p.Element(type, buffer, indices):
                address = self._memory.address(buffer, [self._values(each)[0] for each in indices])
                return list(map(partial(Word, address), type.offsets, type.kinds))
            case p.Join(_, parts):
                if _are_neighbours(parts):
                    (word,) = self._scalars(parts[0])
                    if isinstance(word, Word) and word.address.at.varying and not word.address.at.first:
                        return self._memory.load_pair(word)
                return [each for part in parts for each in self._bound(part)]
            case p.Reduce(_, operation, operand):
                return [reduce(partial(self._v.apply, operation), self._values(operand))]
            case p.Call(_, function, arguments):
                return self.call(function, list(map(self._bound, arguments)))
        raise AssertionError(value)

    def _private(self, array: p.Buffer, index: Value) -> list[Slot]:
        if index.varying:
            raise ValueError("the index of a private array must be the same in all lanes")
        v, length = self._v, array.private_length
        if array not in self._privates:
            self._privates[array] = [v.slots(kind, True, length) for kind in array.element.kinds]
        at = v.apply("min", v.bitcast(index, "u32"), constant(length - 1, "u32"))
        return [
            first._replace(address=v.pointer(first.address, at, v.type_of(first)))
            for first in self._privates[array]
        ]

    def _apply(self, operation: str | p.Function, kind: p.Kind, operands: list[Value]) -> Scalar:
        if isinstance(operation, p.Function):
            return self.call(operation, [[each] for each in operands])[0]
        if operation == "subgroupAll":
            v = self._v
            return v.apply("!", v.any(v.apply("&", v.get(self._active), v.apply("!", operands[0]))))
        if operation in ("convert", "bitcast"):
            return (self._v.convert if operation == "convert" else self._v.bitcast)(operands[0], kind)
        return self._v.apply(operation, *operands)


def _returns(statement: p.Statement) -> bool:
    match statement:
        case p.If(_, then, otherwise):
            return any(map(_returns, then + otherwise))
        case p.Loop(body=body):
            return any(map(_returns, body))
    return isinstance(statement, p.Jump) and statement.kind == "return"


def _are_neighbours(parts: Sequence[p.Expression]) -> bool:
    """Whether they are `words[at]` and `words[at + 1]`."""
    match parts:
        case [
            p.Element(type, buffer, [*outer, at]),
            p.Element(_, other, [*same, p.Apply(_, "+", [base, p.Constant(_, 1)])]),
        ]:
            return type.stride == 1 and (buffer, outer, at) == (other, same, base)
    return False
