"""A resolved program. Every value is a flat run of scalars, so a member and a swizzle are the same thing."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

# A literal with no suffix is an "int" or a "float" until it meets a type.
Kind = Literal["bool", "i32", "u32", "f32", "int", "float"]


@dataclass(frozen=True)
class Type:
    name: str
    kinds: tuple[Kind, ...] = field(compare=False)
    offsets: tuple[int, ...] = field(compare=False)
    """Where each scalar lies in a buffer. This, `size` and `alignment` are in words."""
    size: int = field(compare=False)
    alignment: int = field(compare=False)
    members: Mapping[str, tuple["Type", int]] = field(default_factory=dict, compare=False)
    """Each with the number of its first scalar."""

    @property
    def stride(self) -> int:
        return _rounded_up(self.size, self.alignment)


def vector(kind: Kind, count: int = 1) -> Type:
    name = kind if count == 1 else f"vec{count}<{kind}>"
    return Type(name, (kind,) * count, tuple(range(count)), count, count + (count == 3))


def struct(name: str, members: Iterable[tuple[str, Type]]) -> Type:
    kinds: list[Kind] = []
    offsets: list[int] = []
    placed, end, alignment = {}, 0, 1
    for member, type in members:
        start = _rounded_up(end, type.alignment)
        placed[member] = type, len(kinds)
        kinds += type.kinds
        offsets += (start + offset for offset in type.offsets)
        end, alignment = start + type.size, max(alignment, type.alignment)
    return Type(name, tuple(kinds), tuple(offsets), _rounded_up(end, alignment), alignment, placed)


def _rounded_up(words: int, multiple: int) -> int:
    return -(-words // multiple) * multiple


BOOL, VOID = vector("bool"), struct("nothing", [])


@dataclass(frozen=True, eq=False)
class Buffer:
    binding: int
    element: Type
    rank: int
    """How many indices reach an element: 1 in an array, and 2 in a binding array of arrays."""
    writable: bool
    private_length: int = 0
    """Of an array that has no binding, since each invocation has its own."""


@dataclass(frozen=True)
class Expression:
    type: Type


@dataclass(frozen=True)
class Constant(Expression):
    value: float


@dataclass(frozen=True, eq=False)
class Variable(Expression):
    mutable: bool = False
    __eq__, __hash__ = object.__eq__, object.__hash__


@dataclass(frozen=True)
class Element(Expression):
    buffer: Buffer
    indices: tuple[Expression, ...]


@dataclass(frozen=True)
class Part(Expression):
    whole: Expression
    scalars: tuple[int, ...]


@dataclass(frozen=True)
class Join(Expression):
    parts: tuple[Expression, ...]


@dataclass(frozen=True)
class Apply(Expression):
    """Component by component. A scalar operand serves them all."""

    operation: "str | Function"
    operands: tuple[Expression, ...]


@dataclass(frozen=True)
class Reduce(Expression):
    operation: str
    operand: Expression


@dataclass(frozen=True)
class Call(Expression):
    function: "Function"
    arguments: tuple[Expression, ...]


@dataclass(eq=False)
class Declare:
    variable: Variable
    value: Expression


@dataclass(eq=False)
class Assign:
    target: Expression
    value: Expression


@dataclass(eq=False)
class Evaluate:
    value: Expression


@dataclass(eq=False)
class If:
    test: Expression
    then: "Block"
    otherwise: "Block"


@dataclass(eq=False)
class Loop:
    start: "Block"
    body: "Block"
    update: "Block"


@dataclass(eq=False)
class Jump:
    kind: Literal["break", "continue", "return"]
    value: Expression | None = None


Statement = Declare | Assign | Evaluate | If | Loop | Jump
Block = list[Statement]


@dataclass(eq=False)
class Function:
    parameters: list[Variable]
    result: Type
    body: Block = field(default_factory=list)
    writes: bool = False
    """Whether it stores to a buffer."""
    inputs: list[str] = field(default_factory=list)
    """An entry point's built-in values, one for each parameter."""
    workgroup: tuple[int, ...] = ()


def root_of(place: Expression) -> Expression:
    return root_of(place.whole) if isinstance(place, Part) else place
