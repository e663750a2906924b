"""Finds what can differ between the lanes of a vector. All else is worked out once, and branched on for nothing.

A variable varies if it is given a varying value, or is assigned in a varying branch that began after it was declared.
A loop or a function diverges if some lanes can leave it before others. Each finding may cause more, so a function is
walked until there are none.
"""

from functools import cache

from compositor.devices.frontend import program as p

Varies = tuple[bool, ...]
"""For each scalar of a value."""


class Uniformity:
    """Of one function, for one pattern of varying arguments."""

    def __init__(self, function: p.Function, arguments: tuple[Varies, ...]) -> None:
        self.varying: set[p.Variable] = set()
        self.divergent: set[p.Loop | p.Function] = set()
        self.result: Varies = (False,) * len(function.result.kinds)
        self._function = function
        self._values = dict(zip(function.parameters, arguments, strict=True))
        self._depths: dict[p.Variable, int] = {}
        known = None
        while known != (known := (len(self.varying), len(self.divergent), self.result)):
            self._block(function.body, 0, ())

    def _block(self, block: p.Block, depth: int, loops: tuple[tuple[p.Loop, int], ...]) -> None:
        """`depth` counts the varying branches around it. Each loop comes with the depth of its body."""
        for statement in block:
            match statement:
                case p.Declare(variable, value):
                    self._values[variable], self._depths[variable] = self._varies(value), depth
                    if variable.mutable and any(self._values[variable]):
                        self.varying.add(variable)
                case p.Assign(target, value):
                    root = p.root_of(target)
                    if isinstance(root, p.Variable) and (
                        depth > self._depths[root] or any(self._varies(value))
                    ):
                        self.varying.add(root)
                case p.If(test, then, otherwise):
                    self._block(then + otherwise, depth + any(self._varies(test)), loops)
                case p.Loop(start, body, update):
                    diverges = statement in self.divergent
                    self._block(start + update, depth + diverges, loops)
                    self._block(body, depth + 2 * diverges, (*loops, (statement, depth + 2 * diverges)))
                case p.Jump("return", value) if value:
                    if depth or self._function in self.divergent:
                        self.divergent |= {self._function, *(loop for loop, _ in loops)}
                    diverges = self._function in self.divergent
                    self.result = tuple(
                        a or b or diverges for a, b in zip(self.result, self._varies(value), strict=True)
                    )
                case p.Jump() if depth > loops[-1][1]:
                    self.divergent.add(loops[-1][0])

    def _varies(self, value: p.Expression) -> Varies:
        operands: tuple[p.Expression, ...] = ()
        match value:
            case p.Variable(mutable=True):
                return (value in self.varying,) * len(value.type.kinds)
            case p.Variable():
                return self._values[value]
            case p.Part(_, whole, scalars):
                own = self._varies(whole)
                return tuple(own[scalar] for scalar in scalars)
            case p.Join(_, parts):
                return tuple(each for part in parts for each in self._varies(part))
            case p.Call(_, function, arguments):
                return uniformity(function, tuple(map(self._varies, arguments))).result
            case p.Apply(operation="subgroupAll"):
                pass
            case p.Apply(type, _, operands):
                given = list(map(self._varies, operands))
                return tuple(any(each[n % len(each)] for each in given) for n in range(len(type.kinds)))
            case p.Element(buffer=buffer) if buffer.private_length:
                return (True,) * len(value.type.kinds)
            case p.Element(indices=operands):
                pass
            case p.Reduce(operand=operand):
                operands = (operand,)
        return (any(any(self._varies(each)) for each in operands),) * len(value.type.kinds)


uniformity = cache(Uniformity)
