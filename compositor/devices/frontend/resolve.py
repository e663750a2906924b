"""From syntax to a program: names are looked up, types checked, and every loop and switch put in one form."""

from collections import ChainMap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial, reduce
from importlib.resources import files
from typing import Any

from compositor.devices.frontend import operations as typed
from compositor.devices.frontend import program as p
from compositor.devices.frontend.operations import Mistake
from compositor.devices.frontend.parse import Syntax, line_of, parse
from compositor.devices.frontend.source import CompileError, File

Global = p.Type | p.Expression | p.Buffer | p.Function
BUILT_INS = File("builtins.wgsl", files(__package__).joinpath("builtins.wgsl").read_text("utf-8"))
_INPUTS = "workgroup_id", "local_invocation_id", "global_invocation_id"


class Module:
    """A declaration is resolved when it is first used, so their order is free and an unused one costs nothing."""

    def __init__(self, sources: Sequence[File]) -> None:
        self.declared: dict[str, tuple[File, Syntax]] = {}
        truths = {name: p.Constant(p.BOOL, name == "true") for name in ("true", "false")}
        self._resolved: dict[str, Global | None] = {**typed.SCALARS, **typed.VECTORS, **truths}
        for file in (BUILT_INS, *sources):
            for item in _children(parse(file)):
                parts = _children(item)
                name = parts[-1].children[0] if item.data == "buffer" else parts[item.data == "function"]
                if name in self.declared:
                    raise CompileError(file.name, line_of(item), f"{name} is declared twice")
                self.declared[str(name)] = file, item

    def __contains__(self, name: str) -> bool:
        return name in self._resolved or name in self.declared

    def __getitem__(self, name: str) -> Global:
        if name not in self:
            raise Mistake(f"{name} is not declared")
        if name not in self._resolved:
            self._resolved[name] = None
            file, syntax = self.declared[name]
            self._resolved[name] = _Resolver(self, file).declaration(syntax)
        if (found := self._resolved[name]) is None:
            raise Mistake(f"{name} refers to itself")
        return found


def _children(syntax: Syntax) -> list[Any]:
    return syntax.children


class _Resolver:
    def __init__(self, module: Module, file: File) -> None:
        self._module, self._file = module, file
        self._names = ChainMap[str, p.Expression]()
        self._function = p.Function([], p.VOID)
        self._breakable: list[str] = []

    @contextmanager
    def _at(self, syntax: Syntax) -> Iterator[list[Any]]:
        try:
            yield syntax.children
        except (Mistake, ZeroDivisionError) as mistake:
            raise CompileError(self._file.name, line_of(syntax), str(mistake)) from None

    @contextmanager
    def _scope(self, *breakable: str) -> Iterator[None]:
        outer = self._names, self._breakable
        self._names, self._breakable = self._names.new_child(), [*self._breakable, *breakable]
        yield
        self._names, self._breakable = outer

    def declaration(self, syntax: Syntax) -> Global:
        with self._at(syntax) as parts:
            match syntax.data:
                case "struct":
                    members = (_children(each) for each in parts[1:])
                    return p.struct(str(parts[0]), [(str(name), self._type(of)) for name, of in members])
                case "const":
                    return self._initial(parts[1], parts[2])
                case "buffer":
                    return self._buffer(*parts)
            return self._body(*parts)

    def _attributes(self, syntax: Syntax) -> dict[str, list[Any]]:
        return {name: arguments for name, *arguments in map(_children, _children(syntax))}

    def _whole_number(self, syntax: Syntax) -> int:
        if not isinstance(value := self._expression(syntax), p.Constant):
            raise Mistake("a constant is needed here")
        return int(value.value)

    def _type(self, syntax: Syntax) -> p.Type:
        name, *inner = _children(syntax)
        if inner and name in ("vec2", "vec3", "vec4"):
            return p.vector(self._type(inner[0]).kinds[0], int(name[3]))
        if inner or not isinstance(type := self._module[name], p.Type):
            raise Mistake(f"{name} is not a type of the subset")
        return type

    def _buffer(self, attributes: Syntax, space: str, access: str | None, named: Syntax) -> p.Buffer:
        type, rank = _children(named)[1], 0
        match space, type.children:
            case "private", ["array", element, str(name)] if isinstance(
                length := self._module[name], p.Constant
            ):
                return p.Buffer(-1, self._type(element), 1, True, int(length.value))
        binding = self._attributes(attributes).get("binding")
        if space not in ("storage", "uniform") or not binding:
            raise Mistake("a global variable must be a buffer with a binding, or a private array")
        while type.children[0] in ("array", "binding_array"):
            type, rank = type.children[1], rank + 1
        return p.Buffer(self._whole_number(binding[0]), self._type(type), rank, access == "read_write")

    def _body(
        self, attributes: Syntax, _: str, given: Syntax, result: Syntax | None, body: Syntax
    ) -> p.Function:
        function = self._function = p.Function([], self._type(result) if result else p.VOID)
        for own, named in map(_children, _children(given)):
            name, type = named.children
            self._names[name] = parameter = p.Variable(self._type(type))
            function.parameters.append(parameter)
            function.inputs += (each.children[0] for each in self._attributes(own).get("builtin", ()))
        if unknown := set(function.inputs) - set(_INPUTS):
            raise Mistake(f"{unknown.pop()} is not a built-in value of the subset")
        function.workgroup = tuple(
            map(self._whole_number, self._attributes(attributes).get("workgroup_size", ()))
        )
        function.body = self._statements(body)
        return function

    def _initial(self, type: Syntax | None, value: Syntax | None) -> p.Expression:
        if value is not None:
            initial = self._expression(value)
            return typed.as_type(initial, self._type(type)) if type else initial
        if type is None:
            raise Mistake("it needs a type or a value")
        return typed.construct(self._type(type), [])

    def _statements(self, syntax: Syntax | None) -> p.Block:
        if syntax is None:
            return []
        with self._at(syntax) as parts:
            match syntax.data:
                case "block":
                    with self._scope():
                        return [each for part in parts for each in self._statements(part)]
                case "declare":
                    value = typed.concrete(self._initial(parts[2], parts[3]))
                    self._names[parts[1]] = variable = p.Variable(value.type, parts[0] == "var")
                    return [p.Declare(variable, value)]
                case "assign":
                    return [self._assignment(*parts)]
                case "evaluate":
                    return [p.Evaluate(typed.concrete(self._expression(parts[0])))]
                case "branch":
                    return [
                        p.If(self._test(parts[0]), self._statements(parts[1]), self._statements(parts[2]))
                    ]
                case "switch":
                    return self._switch(parts[0], parts[1:])
                case "counted":
                    return [self._loop(*parts)]
                case "leave":
                    value = self._expression(parts[1]) if parts[1] else p.Join(p.VOID, ())
                    return [p.Jump("return", typed.as_type(value, self._function.result))]
            if "loop" not in self._breakable[-1 if parts[0] == "break" else 0 :]:
                raise Mistake(f"{parts[0]} can only leave a loop")
            return [p.Jump(parts[0])]

    def _assignment(self, place: Syntax, sign: str, given: Syntax | None = None) -> p.Assign:
        target = self._expression(place)
        match p.root_of(target):
            case p.Element(buffer=p.Buffer(writable=True)):
                self._function.writes = True
            case p.Variable(mutable=True):
                pass
            case _:
                raise Mistake("this cannot be assigned to")
        value = self._expression(given) if given else typed.number("1")
        return p.Assign(
            target,
            typed.as_type(value if sign == "=" else typed.apply(sign[:-1], target, value), target.type),
        )

    def _test(self, syntax: Syntax) -> p.Expression:
        return typed.as_type(self._expression(syntax), p.BOOL)

    def _loop(self, start: Syntax | None, test: Syntax | None, update: Syntax | None, body: Syntax) -> p.Loop:
        with self._scope("loop"):
            first = self._statements(start)
            guard = [p.If(typed.apply("!", self._test(test)), [p.Jump("break")], [])] if test else []
            return p.Loop(first, [*guard, *self._statements(body)], self._statements(update))

    def _switch(self, given: Syntax, cases: list[Syntax]) -> p.Block:
        """As a chain of tests. Where all lanes agree, LLVM makes a jump table of it again."""
        value, chain = typed.concrete(self._expression(given)), list[p.Statement]()
        selector = p.Variable(value.type)
        for *labels, body in sorted(map(_children, reversed(cases)), key=lambda case: len(case) > 1):
            with self._scope("switch"):
                block = self._statements(body)
            tests = [typed.apply("==", selector, self._expression(label)) for label in labels]
            chain = [p.If(reduce(partial(typed.apply, "|"), tests), block, chain)] if tests else block
        return [p.Declare(selector, value), *chain]

    def _expression(self, syntax: Syntax) -> p.Expression:
        value = self._partial(syntax)
        if isinstance(value, p.Element) and len(value.indices) < value.buffer.rank:
            raise Mistake("an array can only be indexed")
        return value

    def _partial(self, syntax: Syntax) -> p.Expression:
        """It may be an array that still lacks an index."""
        parts = _children(syntax)
        match syntax.data:
            case "number":
                return typed.number(parts[0])
            case "name":
                found = self._names.get(parts[0]) or self._module[parts[0]]
                if isinstance(found, p.Type | p.Function):
                    raise Mistake(f"{parts[0]} is not a value")
                return p.Element(found.element, found, ()) if isinstance(found, p.Buffer) else found
            case "member":
                return typed.member(self._expression(parts[0]), parts[1])
            case "index":
                array, index = self._partial(parts[0]), typed.concrete(self._expression(parts[1]))
                if not isinstance(array, p.Element) or len(array.indices) == array.buffer.rank:
                    raise Mistake("only the arrays of buffers can be indexed")
                if index.type.name not in ("i32", "u32"):
                    raise Mistake(f"an index cannot be {index.type.name}")
                return p.Element(array.type, array.buffer, (*array.indices, index))
            case "unary":
                return typed.apply("negate" if parts[0] == "-" else str(parts[0]), self._expression(parts[1]))
            case "binary":
                return self._binary(parts[0], str(parts[1]), parts[2])
            case "bitcast":
                return typed.bitcast(self._type(parts[0]), self._expression(parts[1]))
        return self._call(str(parts[0]), [self._expression(each) for each in parts[1:]])

    def _binary(self, left: Syntax, sign: str, right: Syntax) -> p.Expression:
        first, wrote = self._expression(left), self._function.writes
        self._function.writes = False
        second = self._expression(right)
        if sign in ("&&", "||") and self._function.writes:
            raise Mistake(f"both sides of {sign} always run, so the second may not write to a buffer")
        self._function.writes |= wrote
        return typed.apply(sign, first, second)

    def _call(self, name: str, given: list[p.Expression]) -> p.Expression:
        if name not in self._module:
            return typed.built_in(name, given)
        callee = self._module[name]
        if isinstance(callee, p.Type):
            return typed.construct(callee, given)
        if not isinstance(callee, p.Function) or len(given) != len(callee.parameters):
            raise Mistake(f"{name} is not a function of {len(given)} arguments")
        types = [parameter.type for parameter in callee.parameters]
        if self._module.declared[name][0] is BUILT_INS and {callee.result, *types} == {p.vector("f32")}:
            return typed.componentwise(callee, given)
        self._function.writes |= callee.writes
        return p.Call(callee.result, callee, tuple(map(typed.as_type, given, types)))
